#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "host/import/scene_file/scene_file.h"
#include "support/message_of.h"

namespace cutrace {

inline std::string refusal_of(std::string_view text) {
  return message_of([&] { parse_scene(text); });
}

inline std::string with_objects(const std::string& objects) { return R"({"objects": [)" + objects + "]}"; }

}  // namespace cutrace
