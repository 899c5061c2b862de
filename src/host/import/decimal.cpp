#include "host/import/words.h"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace cutrace {
namespace {

constexpr std::array tenths{1e0,  1e-1, 1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,
                            1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15};

struct Decimal {
  explicit Decimal(std::string_view word) : sign(word.starts_with('-') ? -1 : 1) {
    const auto take_digits = [&](char mark, char other_mark) {
      if (word.starts_with(mark) || word.starts_with(other_mark)) word.remove_prefix(1);
      std::size_t count = 0;
      while (count < word.size() && word[count] >= '0' && word[count] <= '9') ++count;
      return std::exchange(word, word.substr(count)).substr(0, count);
    };
    whole = take_digits('-', '+');
    fraction = take_digits('.', ',');
    if (word.size() > 1) std::from_chars(&word[word[1] == '+' ? 2 : 1], word.end(), exponent);
  }

  int sign;
  std::string_view whole;
  std::string_view fraction;
  int exponent = 0;
};

template <class Number>
Number value_of(std::string_view digits) {
  Number value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

}  // namespace

double round_like_tinyobjloader(std::string_view word) {
  const auto [sign, whole, fraction, exponent] = Decimal(word);
  auto value = value_of<double>(whole);
  for (std::size_t place = 1; place <= fraction.size(); ++place) {
    // A statement of its own keeps the product from being fused with the sum.
    const double term = (fraction[place - 1] - '0') *
                        (place < tenths.size() ? tenths[place] : std::pow(10.0, -static_cast<double>(place)));
    value += term;
  }
  return sign * (exponent != 0 ? std::ldexp(value * std::pow(5.0, exponent), exponent) : value);
}

template <class Real>
Real round_like_assimp(std::string_view word) {
  const auto [sign, whole, fraction, exponent] = Decimal(word);
  const std::string_view kept = fraction.substr(0, tenths.size() - 1);
  const auto part = static_cast<Real>(value_of<double>(kept) * tenths[kept.size()]);
  const Real value = static_cast<Real>(value_of<double>(whole)) + part;
  return sign * (exponent != 0 ? value * std::pow(Real{10}, static_cast<Real>(exponent)) : value);
}

template float round_like_assimp(std::string_view);
template double round_like_assimp(std::string_view);

}  // namespace cutrace
