#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace cutrace {

/// A running hash of numbers and bytes.
class Fingerprint {
 public:
  template <class... Numbers>
    requires(std::is_scalar_v<Numbers> && ...)
  Fingerprint& add(Numbers... numbers) {
    (add_bytes({reinterpret_cast<const char*>(&numbers), sizeof numbers}), ...);
    return *this;
  }

  Fingerprint& add_bytes(std::string_view bytes) {
    value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
    return *this;
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace cutrace
