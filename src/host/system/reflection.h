// Lets generic code, such as a hash or a serialiser, walk through the members of a struct.
#pragma once

#include <concepts>
#include <optional>
#include <tuple>
#include <type_traits>
#include <variant>

/// Defines `members(value)`, a tuple of references to all the members of a `Type`, in the order of their declaration.
/// It is a structured binding, so it stops compiling when the struct gains a member that is not listed.
#define CUTRACE_MEMBERS(Type, ...)            \
  auto members(MaybeConst<Type> auto& self) { \
    auto& [__VA_ARGS__] = self;               \
    return std::tie(__VA_ARGS__);             \
  }

namespace cutrace {

template <class T, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

template <class T>
concept HasMembers = requires(T& value) { members(value); };

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

/// Calls `visit` with each value inside `value` that is not itself a struct with `members`, an optional or a variant.
template <class T, class Visitor>
void for_each_leaf(const T& value, const Visitor& visit) {
  if constexpr (HasMembers<T>) {
    std::apply([&](const auto&... member) { (for_each_leaf(member, visit), ...); }, members(value));
  } else if constexpr (is_instance<T, std::variant>) {
    std::visit([&](const auto& held) { for_each_leaf(held, visit); }, value);
  } else if constexpr (is_instance<T, std::optional>) {
    if (value) for_each_leaf(*value, visit);
  } else {
    visit(value);
  }
}

}  // namespace cutrace
