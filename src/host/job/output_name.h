#pragma once

#include <filesystem>
#include <string>

namespace cutrace {

/// A file's name, with or without a place for a frame's number.
class OutputName {
 public:
  OutputName() = default;
  explicit OutputName(std::string before, int digits = 0, std::string after = "")
      : before_(std::move(before)), digits_(digits), after_(std::move(after)) {}

  /// The last run of # in the file's own name stands for the number. One in a folder's name is only a letter.
  static OutputName parse(const std::string& pattern);

  [[nodiscard]] int digits() const { return digits_; }
  [[nodiscard]] bool numbered() const { return digits_ > 0; }
  [[nodiscard]] std::filesystem::path at(int frame) const;
  [[nodiscard]] std::filesystem::path pattern() const { return before_ + std::string(digits_, '#') + after_; }

 private:
  std::string before_;
  int digits_ = 0;
  std::string after_;
};

}  // namespace cutrace
