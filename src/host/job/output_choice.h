// The name under which a job writes.
#pragma once

#include <optional>
#include <string>

#include "host/job/render_job.h"

namespace cutrace {

struct OutputChoice {
  OutputName name;
  std::string warning;  ///< It is empty unless the name may surprise the user.
};

/// The name for `-o pattern`. Where there are no frames to number, a lone # is only a letter.
OutputChoice named_output(const std::string& pattern, const RenderJob& job, const Scene& scene);

/// The name when none is given: `stem`.png, or else the first of `stem`.render.png, `stem`.render2.png and so on under
/// which the job replaces only files that cutrace wrote.
OutputChoice default_output(const std::string& stem, RenderJob job, const Scene& scene);

}  // namespace cutrace
