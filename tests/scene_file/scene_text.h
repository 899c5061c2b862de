#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "cutrace/error.h"
#include "host/import/scene_file/scene_file.h"

namespace cutrace {

/// The message with which `work` fails, or "accepted".
template <class Work>
std::string message_of(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string refusal_of(std::string_view text) {
  return message_of([&] { parse_scene(text); });
}

inline std::string with_objects(const std::string& objects) { return R"({"objects": [)" + objects + "]}"; }

}  // namespace cutrace
