// A preset is a named set of options, which give the files of one training pipeline.
#pragma once

#include "host/cli/arguments.h"

namespace cutrace {

inline constexpr Option preset_option{"preset", "nerf|trellis|zero123|hunyuan3d",
                                      "The options that give that pipeline's files; any other option overrides them"};

/// Adds the options of the preset that is chosen, if any is, but for those that the user's own replace.
Arguments with_preset(Arguments arguments);

}  // namespace cutrace
