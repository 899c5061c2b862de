#include "host/import/words.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace cutrace {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const std::string_view rest(end, word.data() + word.size());
  if (error == std::errc{} && rest.empty()) return value;
  if (error == std::errc{} && rest.starts_with('#')) return std::numeric_limits<double>::quiet_NaN();  // -1.#IND
  if (rest.size() < 2 || !rest.starts_with(',') || std::ranges::count(word, ',') > 1) return std::nullopt;
  std::string pointed(word);
  std::ranges::replace(pointed, ',', '.');
  return parse_number(pointed);
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' ' || letter == 127; }, '?');
  return text.size() > longest ? shown + "..." : shown;
}

std::string path_from_uri(std::string_view uri) {
  if (uri.starts_with("file://")) uri.remove_prefix(7);
  std::string path;
  for (; !uri.empty(); uri.remove_prefix(1)) {
    unsigned char byte = 0;
    const bool escaped =
        uri.size() >= 3 && uri[0] == '%' && std::from_chars(&uri[1], &uri[2] + 1, byte, 16).ptr == &uri[2] + 1;
    path.push_back(escaped ? static_cast<char>(byte) : uri[0]);
    if (escaped) uri.remove_prefix(2);
  }
  return path;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

}  // namespace cutrace
