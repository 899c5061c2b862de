// The words and numbers of text formats.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cutrace {

inline bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first word and the blanks before it. Empty at the end.
inline std::string_view take_word(std::string_view& text) {
  std::size_t begin = 0;
  while (begin < text.size() && is_blank(text[begin])) ++begin;
  std::size_t end = begin;
  while (end < text.size() && !is_blank(text[end])) ++end;
  const std::string_view word = text.substr(begin, end - begin);
  text.remove_prefix(end);
  return word;
}

/// Only ASCII letters change.
std::string lower_case(std::string_view text);

/// Parses a whole word as exporters write numbers: perhaps with a plus sign, a decimal comma or an old spelling of NaN.
std::optional<double> parse_number(std::string_view word);

/// Rounds a finite number that `parse_number` accepts as Assimp does, which is not always to the nearest value. A
/// stored checkpoint holds a hash of a model's values, so the last bits of a PLY's normals and uvs must not change.
template <class Real>
Real round_like_assimp(std::string_view word);

/// Makes a part of a file fit for a message: short, and with no control characters.
std::string printable(std::string_view text);

/// Undoes the %20 escapes of a URI, and removes a leading `file://`.
std::string path_from_uri(std::string_view uri);

/// Decodes up to the first character that is not base64.
std::string decode_base64(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

}  // namespace cutrace
