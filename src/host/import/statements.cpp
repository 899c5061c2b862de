#include "host/import/statements.h"

#include "host/import/words.h"
#include "host/system/fail.h"

namespace cutrace {

StatementText::StatementText(std::string bytes, std::filesystem::path file)
    : bytes_(std::move(bytes)), file_(std::move(file)) {
  if (bytes_.starts_with("\xff\xfe") || bytes_.starts_with("\xfe\xff")) {
    fail("{}: the text is UTF-16; save it as UTF-8", file_.string());
  }
  // An interrupted download may leave zeros up to the full length, and DOS programs end with a Ctrl-Z.
  bytes_.erase(bytes_.find_last_not_of(std::string_view("\0\x1a", 2)) + 1);
  // Text that was copied from a web page has no-break spaces.
  for (std::size_t at = bytes_.find("\xc2\xa0"); at != std::string::npos; at = bytes_.find("\xc2\xa0", at)) {
    bytes_[at] = bytes_[at + 1] = ' ';
  }
}

std::vector<std::string_view> StatementText::parts(std::size_t size) const {
  std::vector<std::string_view> parts;
  for (std::string_view rest = bytes_; !rest.empty();) {
    std::size_t end = rest.find('\n', size);
    while (end != std::string_view::npos && trimmed(rest.substr(0, end)).ends_with('\\')) {
      end = rest.find('\n', rest.find_first_not_of(" \t\r\n", end));
    }
    parts.push_back(rest.substr(0, end == std::string_view::npos ? end : end + 1));
    rest.remove_prefix(parts.back().size());
  }
  return parts;
}

std::string StatementText::place(const char* letter) const {
  std::size_t line = 1;
  for (const char* at = bytes_.data(); at < letter; ++at) {
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) ++line;
  }
  return fmt::format("{}:{}", file_.string(), line);
}

// A part ends with a line feed or with its string's zero, so the searches stay inside it.
std::string_view Statements::take_line() {
  const char* const begin = next_;
  const char* stop = begin + std::strcspn(begin, "\n\r#");
  while (*stop == '#' && stop > begin && !is_blank(stop[-1])) stop += 1 + std::strcspn(stop + 1, "\n\r#");
  const char* const line_end = *stop == '#' ? stop + std::strcspn(stop, "\n\r") : stop;
  next_ = line_end + (line_end[0] == '\r' && line_end[1] == '\n' ? 2 : 1);
  return trimmed({begin, stop});
}

bool Statements::advance() {
  while (next_ < end_) {
    start_ = next_;
    // Files that were joined hold a mark at the start of each.
    next_ = without_byte_order_mark({next_, end_}).data();
    std::string_view line = take_line();
    if (line.ends_with('\\')) {
      joined_ = line;
      while (joined_.ends_with('\\')) {
        joined_.back() = ' ';
        if (next_ < end_) joined_ += take_line();
      }
      line = joined_;
    }
    keyword_ = take_word(line);
    arguments_ = trimmed(line);
    if (!keyword_.empty()) return true;
  }
  return false;
}

}  // namespace cutrace
