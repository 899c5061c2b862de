#include "host/import/words.h"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace cutrace {
namespace {

constexpr std::array tenths{1e0,  1e-1, 1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,
                            1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15};

/// Removes a leading mark, if it is one of the two, and the digits that follow. Returns the digits.
std::string_view take_digits(std::string_view& word, char mark, char other_mark) {
  if (word.starts_with(mark) || word.starts_with(other_mark)) word.remove_prefix(1);
  std::size_t count = 0;
  while (count < word.size() && word[count] >= '0' && word[count] <= '9') ++count;
  return std::exchange(word, word.substr(count)).substr(0, count);
}

double value_of(std::string_view digits) {
  double value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

}  // namespace

template <class Real>
Real round_like_assimp(std::string_view word) {
  const Real sign = word.starts_with('-') ? -1 : 1;
  const auto whole = static_cast<Real>(value_of(take_digits(word, '-', '+')));
  const std::string_view fraction = take_digits(word, '.', ',').substr(0, tenths.size() - 1);
  const auto part = static_cast<Real>(value_of(fraction) * tenths[fraction.size()]);
  int exponent = 0;
  if (word.size() > 1) std::from_chars(&word[word[1] == '+' ? 2 : 1], word.end(), exponent);
  return sign * (exponent != 0 ? (whole + part) * std::pow(Real{10}, static_cast<Real>(exponent)) : whole + part);
}

template float round_like_assimp(std::string_view);
template double round_like_assimp(std::string_view);

}  // namespace cutrace
