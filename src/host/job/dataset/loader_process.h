#pragma once

namespace cutrace {

/// Whether a Loader started this program. Its main() must then return serve_as_loader(), and do nothing else.
bool is_loader_call(int argc, const char* const* argv);

int serve_as_loader();

}  // namespace cutrace
