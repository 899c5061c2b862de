// Lets generic code, such as a hash or a serialiser, walk through the members of a struct.
#pragma once

#include <concepts>
#include <optional>
#include <tuple>
#include <type_traits>
#include <variant>

/// Defines `for_each_member(value, visit)` for a struct, whose members are listed in the order of their declaration.
/// It uses a structured binding, so it stops compiling when the struct gains a member that is not listed.
#define CUTRACE_MEMBERS(Type, ...)                                                     \
  void for_each_member(MaybeConst<Type> auto& self, auto&& visit) {                    \
    auto& [__VA_ARGS__] = self;                                                        \
    std::apply([&](auto&... member) { (visit(member), ...); }, std::tie(__VA_ARGS__)); \
  }

namespace cutrace {

template <class T, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

template <class T>
concept HasMembers = requires(T& value) { for_each_member(value, [](auto&) {}); };

struct AnyValue {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

/// The number of members of an aggregate, which is the most values that it can be initialised with.
template <class T, class... Values>
constexpr int member_count() {
  if constexpr (requires { T{Values()..., AnyValue()}; }) return member_count<T, Values..., AnyValue>();
  return sizeof...(Values);
}

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

/// A variant that holds the default value of its alternative number `index`.
template <class Variant, std::size_t first = 0>
Variant alternative_at(std::size_t index) {
  if constexpr (first + 1 < std::variant_size_v<Variant>) {
    if (index != first) return alternative_at<Variant, first + 1>(index);
  }
  return Variant(std::in_place_index<first>);
}

/// Calls `visit` with each value inside `value` that is not itself a struct with listed members, an optional or a
/// variant.
template <class T, class Visitor>
void for_each_leaf(const T& value, const Visitor& visit) {
  if constexpr (HasMembers<T>) {
    for_each_member(value, [&](const auto& member) { for_each_leaf(member, visit); });
  } else if constexpr (is_instance<T, std::variant>) {
    std::visit([&](const auto& held) { for_each_leaf(held, visit); }, value);
  } else if constexpr (is_instance<T, std::optional>) {
    if (value) for_each_leaf(*value, visit);
  } else {
    visit(value);
  }
}

}  // namespace cutrace
