#include "host/import/scene_file/json_tree.h"

#include <algorithm>

#include "host/system/fail.h"

namespace cutrace::scene_file {
namespace {

constexpr std::size_t excerpt_length = 60;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::size_t characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string blanked(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return shown;
}

std::string head_of(std::string_view text) {
  if (text.size() <= excerpt_length) return blanked(text);
  std::size_t end = excerpt_length;
  while (end > 0 && !starts_character(text[end])) --end;
  return blanked(text.substr(0, end)) + "...";
}

std::string tail_of(std::string_view text) {
  if (text.size() <= excerpt_length) return blanked(text);
  std::size_t start = text.size() - excerpt_length;
  while (start < text.size() && !starts_character(text[start])) ++start;
  return "..." + blanked(text.substr(start));
}

}  // namespace

void fail_at(const Source& source, std::size_t offset, std::string_view cause) {
  std::string_view before = source.text.substr(0, offset);
  std::string_view after = source.text.substr(before.size());
  const auto line = std::ranges::count(before, '\n') + 1;
  before = before.substr(before.find_last_of("\r\n") + 1);
  after = after.substr(0, after.find_first_of("\r\n"));
  const std::string lead = tail_of(before);
  fail("{}:{}:{}: {}\n  {}{}\n  {:>{}}", source.name, line, characters(before) + 1, cause, lead, head_of(after), '^',
       characters(lead) + 1);
}

std::string in_quotes(std::string_view text) { return '"' + head_of(text) + '"'; }

}  // namespace cutrace::scene_file
