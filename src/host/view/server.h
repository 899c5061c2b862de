#pragma once

#include <functional>
#include <string>

#include "host/view/session.h"

namespace cutrace::view {

/// Serves the page on the loopback interface until the program ends. Port 0 takes any free one. Once requests can
/// come, `ready` gets the port and the page's URL, which holds a token that every request must have. Throws Error.
void serve(Session& session, int port, const std::function<void(int port, const std::string& url)>& ready);

}  // namespace cutrace::view
