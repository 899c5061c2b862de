#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "host/system/descriptor.h"

namespace cutrace {

/// A few runs of bytes that pass between processes as one file in memory, which the receiver maps and never copies.
class Message {
 public:
  using Parts = std::array<std::span<const std::byte>, 4>;

  /// Returns false if the other end of the socket is gone.
  static bool send(const Descriptor& socket, const Parts& parts);

  /// Waits for a message. Returns nothing if the other end is gone.
  static std::optional<Message> receive(const Descriptor& socket);

  /// Each part is aligned to 64 bytes.
  [[nodiscard]] std::span<std::byte> part(std::size_t index) const { return parts_.at(index); }

  [[nodiscard]] std::string_view text(std::size_t index) const {
    return {reinterpret_cast<const char*>(part(index).data()), part(index).size()};
  }

 private:
  std::shared_ptr<void> mapping_;
  std::array<std::span<std::byte>, 4> parts_;
};

}  // namespace cutrace
