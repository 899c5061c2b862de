// Plain values as bytes, for another process of the same build.
#pragma once

#include <cstddef>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "host/system/fail.h"
#include "host/system/reflection.h"

namespace cutrace {

/// Writes or reads values by one description, so that the two cannot disagree. A type that cannot be copied as bytes
/// needs CUTRACE_MEMBERS, or else a function `transfer(Serializer&, Type&)`.
class Serializer {
 public:
  template <class... Values>
  static std::string pack(const Values&... values) {
    Serializer serializer;
    serializer(const_cast<Values&>(values)...);
    return std::move(serializer.written_);
  }

  template <class... Values>
  static void unpack(std::string_view bytes, Values&... values) {
    Serializer serializer;
    serializer.unread_ = bytes;
    serializer(values...);
  }

  template <class... Values>
  void operator()(Values&... values) {
    (move(values), ...);
  }

  [[nodiscard]] bool reading() const { return unread_.has_value(); }

 private:
  void move_bytes(void* data, std::size_t size) {
    if (!unread_) {
      written_.append(static_cast<const char*>(data), size);
    } else if (size > 0) {
      if (size > unread_->size()) fail("a message from another process is cut short");
      std::memcpy(data, unread_->data(), size);
      unread_->remove_prefix(size);
    }
  }

  template <class Value>
  void move(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      move_bytes(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      std::size_t size = value.size();
      move(size);
      if (unread_) value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        move_bytes(value.data(), size * sizeof value[0]);
      } else {
        for (auto& item : value) move(item);
      }
    } else if constexpr (std::is_same_v<Value, std::filesystem::path>) {
      std::string text = value;
      move(text);
      if (unread_) value = text;
    } else if constexpr (is_instance<Value, std::optional>) {
      bool present = value.has_value();
      move(present);
      if (present) move(unread_ ? value.emplace() : *value);
    } else if constexpr (is_instance<Value, std::variant>) {
      std::size_t index = value.index();
      move(index);
      if (unread_) value = alternative_at<Value>(index);
      std::visit([this](auto& held) { this->move(held); }, value);
    } else if constexpr (HasMembers<Value>) {
      for_each_member(value, *this);
    } else {
      transfer(*this, value);
    }
  }

  std::string written_;
  std::optional<std::string_view> unread_;
};

}  // namespace cutrace
