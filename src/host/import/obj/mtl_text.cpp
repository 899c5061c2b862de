#include "host/import/obj/mtl.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "host/import/statements.h"
#include "host/import/words.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

struct MtlKeyword {
  std::string spelling;
  int numbers = 0;  ///< How many numbers it takes, or 0 if it names a texture.
};

const MtlKeyword* find_mtl_keyword(std::string_view word) {
  static const std::map<std::string, MtlKeyword> keywords{
      {"kd", {"Kd", 3}},      {"ks", {"Ks", 3}},       {"ke", {"Ke", 3}},          {"tf", {"Tf", 3}},
      {"kt", {"Tf", 3}},      {"ns", {"Ns", 1}},       {"ni", {"Ni", 1}},          {"d", {"d", 1}},
      {"tr", {"Tr", 1}},      {"illum", {"illum", 1}}, {"pr", {"Pr", 1}},          {"pm", {"Pm", 1}},
      {"pc", {"Pc", 1}},      {"pcr", {"Pcr", 1}},     {"aniso", {"aniso", 1}},    {"anisor", {"anisor", 1}},
      {"map_kd", {"map_Kd"}}, {"map_ks", {"map_Ks"}},  {"map_ke", {"map_Ke"}},     {"map_ns", {"map_Ns"}},
      {"map_d", {"map_d"}},   {"map_pr", {"map_Pr"}},  {"map_pm", {"map_Pm"}},     {"map_refl", {"map_Pm"}},
      {"bump", {"bump"}},     {"map_bump", {"bump"}},  {"map_opacity", {"map_d"}}, {"norm", {"norm"}},
      {"map_kn", {"norm"}},   {"map_normal", {"norm"}}};
  const auto entry = keywords.find(lower_case(word));
  return entry == keywords.end() ? nullptr : &entry->second;
}

/// Moves up to `most` finite numbers from the start of the text to `numbers`, and returns how many there were.
int take_numbers(std::string_view& text, double* numbers, int most) {
  int count = 0;
  for (std::string_view rest = text; count < most; text = rest) {
    const std::optional<double> number = parse_number(take_word(rest));
    if (!number || !std::isfinite(*number)) break;
    numbers[count++] = round_like_tinyobjloader(fmt::format("{}", std::clamp(*number, -1e9, 1e9)));
  }
  return count;
}

/// One number may stand for three. Returns false if the numbers cannot be read.
bool read_mtl_value(std::string_view text, const MtlKeyword& keyword, MtlEntry& entry) {
  if (text.starts_with("-halo")) take_word(text);
  glm::dvec3 value(0);
  const int count = take_numbers(text, &value.x, keyword.numbers);
  if (count != keyword.numbers && (count != 1 || !trimmed(text).empty())) return false;
  entry.values[keyword.spelling] = count == 1 ? glm::dvec3(value.x) : value;
  return true;
}

/// The name is all that is not an option. Returns false if there is none.
bool read_mtl_map(std::string_view text, const MtlKeyword& keyword, MtlEntry& entry) {
  static const std::set<std::string_view> skipped{"-blendu", "-blendv", "-type", "-texres", "-colorspace", "-cc"};
  MtlMap map = entry.has(keyword.spelling) ? entry.maps[keyword.spelling] : MtlMap();
  const auto numbers = [&](int most, glm::dvec3 defaults) {
    take_numbers(text, &defaults.x, most);
    return defaults;
  };
  std::string_view name;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    if (word == "-s" || word == "-o" || word == "-t") {
      const glm::dvec3 value = numbers(3, glm::dvec3(word == "-s" ? 1 : 0));
      if (word != "-t") (word == "-s" ? map.scale : map.offset) = value;
    } else if (word == "-mm") {
      map.base_and_gain = numbers(2, {0, 1, 0});
    } else if (word == "-bm" || word == "-boost") {
      const double value = numbers(1, glm::dvec3(1)).x;
      if (word == "-bm") map.bump_multiplier = value;
    } else if (word == "-clamp" || word == "-imfchan" || skipped.contains(word)) {
      const std::string_view value = take_word(text);
      if (word == "-clamp") map.clamp = !value.starts_with("off");
      if (word == "-imfchan" && value.size() == 1) map.channel = value[0];
    } else {
      name = {name.empty() ? word.data() : name.data(), word.data() + word.size()};
    }
  }
  map.name = name;
  if (!name.empty()) entry.maps[keyword.spelling] = map;
  return !name.empty();
}

}  // namespace

std::vector<MtlEntry> parse_mtl(const std::filesystem::path& file, Import& import) {
  constexpr int most_warnings = 10;
  const StatementText text(read_file(file), file);
  std::vector<MtlEntry> entries;
  int warnings = 0;
  for (Statements statement(text.whole()); statement.advance();) {
    const std::string_view arguments = statement.arguments();
    if (lower_case(statement.keyword()) == "newmtl") {
      entries.push_back({.name = std::string(arguments), .folder = file.parent_path()});
    }
    const MtlKeyword* keyword = find_mtl_keyword(statement.keyword());
    if (keyword == nullptr || entries.empty() || arguments.empty()) continue;
    const bool understood = (keyword->numbers > 0 ? read_mtl_value : read_mtl_map)(arguments, *keyword, entries.back());
    if (!understood && ++warnings <= most_warnings) {
      import.scene.warnings.push_back(fmt::format("{}: cannot read '{} {}', so it is left out",
                                                  text.place(statement.start()), keyword->spelling,
                                                  printable(arguments)));
    }
  }
  return entries;
}

}  // namespace cutrace
