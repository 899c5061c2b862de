#include "host/job/output_name.h"

#include <fmt/core.h>

namespace cutrace {

OutputName OutputName::parse(const std::string& pattern) {
  const std::size_t last = pattern.find_last_of("#/");
  if (last == std::string::npos || pattern[last] == '/') return OutputName(pattern);
  const std::size_t first = pattern.find_last_not_of('#', last) + 1;
  return OutputName(pattern.substr(0, first), static_cast<int>(last + 1 - first), pattern.substr(last + 1));
}

std::filesystem::path OutputName::at(int frame) const {
  return numbered() ? fmt::format("{}{:0{}}{}", before_, frame, digits_, after_) : before_;
}

}  // namespace cutrace
