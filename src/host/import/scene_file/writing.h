// Parts of a scene as the text of a scene file.
#pragma once

#include <string>
#include <string_view>

#include "cutrace/load.h"

namespace cutrace::scene_file {

// Numbers are rounded to a millionth of `scale`, so that they are short, yet right for a small model far away.
std::string to_text(double number, double scale = 1);
std::string to_text(const glm::dvec2& vector, double scale = 1);
std::string to_text(const glm::dvec3& vector, double scale = 1);
std::string to_text(const Number& number, double scale = 1);
std::string to_text(const Vector& vector, double scale = 1);

/// Throws Error unless the string is UTF-8.
std::string to_text(const std::string& string);

std::string to_text(Studio studio);
std::string to_text(const FilmSettings& film);

/// A scene file gives a camera's parent by name. With an empty name the text has none.
std::string to_text(const Camera& camera, const std::string& parent_name = {});

}  // namespace cutrace::scene_file
