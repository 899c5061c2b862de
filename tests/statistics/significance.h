// What the statistical tests share: how hard they look, and how unlikely a result must be to fail.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <string>

namespace cutrace::statistics {

/// Scales every sample count: CUTRACE_TEST_EFFORT, or 1. With a quarter, tests see faults only if twice as large.
inline double effort() {
  static const char* const text = std::getenv("CUTRACE_TEST_EFFORT");
  return text != nullptr ? std::stod(text) : 1;
}

/// The chance that a right renderer fails any test at all, were all seeds drawn anew. It is split evenly among at
/// most `most_verdicts` comparisons of pictures and of distributions.
inline constexpr double suite_significance = 0.01;
inline constexpr int most_verdicts = 4000;
inline constexpr double verdict_significance = suite_significance / most_verdicts;

/// Fails once the suite has made more than `most_verdicts`. Under ctest each test is a process, so each keeps a file in
/// the folder CUTRACE_VERDICTS with a byte for each of its verdicts. Each of the two programs that runs alone gets
/// half.
inline void count_verdict() {
  static int own = 0;
  ++own;
  const char* const folder = std::getenv("CUTRACE_VERDICTS");
  if (folder == nullptr) {
    EXPECT_LE(own, most_verdicts / 2);
    return;
  }
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::string name = std::string(test.test_suite_name()) + "." + test.name();
  std::ranges::replace(name, '/', '.');
  std::filesystem::create_directories(folder);
  EXPECT_TRUE(std::ofstream(std::filesystem::path(folder) / name) << std::string(own, '.') << std::flush);
  std::uintmax_t verdicts = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) verdicts += file.file_size();
  EXPECT_LE(verdicts, most_verdicts);
}

/// The chance that a standard normal value exceeds `z`.
inline double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

/// The chance that Student's t lies farther from zero, by the approximation of Wallace (1959).
inline double student_tails(double t, double freedom) {
  return 2 * normal_tail((8 * freedom + 1) / (8 * freedom + 3) * std::sqrt(freedom * std::log1p(t * t / freedom)));
}

/// The chance of a larger chi-square, by the approximation of Wilson and Hilferty (1931).
inline double chi_square_tail(double chi_square, double freedom) {
  const double variance = 2 / (9 * freedom);
  return normal_tail((std::cbrt(chi_square / freedom) - 1 + variance) / std::sqrt(variance));
}

}  // namespace cutrace::statistics
