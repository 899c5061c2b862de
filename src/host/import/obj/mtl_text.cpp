#include "host/import/obj/mtl.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "host/import/statements.h"
#include "host/import/words.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

struct MtlKeyword {
  std::string_view spelling;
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

/// Removes up to `most` finite numbers from the start of the text.
std::vector<double> take_numbers(std::string_view& text, std::size_t most) {
  std::vector<double> numbers;
  for (std::string_view rest = text; numbers.size() < most; text = rest) {
    const std::optional<double> number = parse_number(take_word(rest));
    if (!number || !std::isfinite(*number)) break;
    numbers.push_back(std::clamp(*number, -1e9, 1e9));
  }
  return numbers;
}

/// Writes out all `count` numbers, for which a single one may stand. Returns nothing if they cannot be read.
std::string clean_numbers(std::string_view text, std::size_t count) {
  if (text.starts_with("-halo")) take_word(text);
  std::vector<double> numbers = take_numbers(text, count);
  if (numbers.size() == 1 && trimmed(text).empty()) numbers.assign(count, double{numbers[0]});
  return numbers.size() == count ? fmt::format("{}", fmt::join(numbers, " ")) : "";
}

/// Gives each option all of its numbers, for tinyobjloader would take the file's name for one.
std::string clean_texture(std::string_view text) {
  static const std::map<std::string_view, std::vector<double>> defaults{
      {"-s", {1, 1, 1}}, {"-o", {0, 0, 0}}, {"-t", {0, 0, 0}}, {"-mm", {0, 1}}, {"-bm", {1}}, {"-boost", {1}}};
  static const std::set<std::string_view> with_word{"-blendu", "-blendv", "-clamp",      "-imfchan",
                                                    "-type",   "-texres", "-colorspace", "-cc"};
  std::string options;
  std::string_view name;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    if (const auto option = defaults.find(word); option != defaults.end()) {
      std::vector<double> numbers = option->second;
      std::ranges::copy(take_numbers(text, numbers.size()), numbers.begin());
      options += fmt::format("{} {} ", word, fmt::join(numbers, " "));
    } else if (with_word.contains(word)) {
      const std::string_view value = take_word(text);
      if (word == "-clamp" || word == "-imfchan") options += fmt::format("{} {} ", word, value);
    } else {
      name = {name.empty() ? word.data() : name.data(), word.data() + word.size()};
    }
  }
  return name.empty() ? "" : options + std::string(name);
}

}  // namespace

std::vector<MtlEntry> parse_mtl(const std::filesystem::path& file, Import& import) {
  constexpr int most_warnings = 10;
  const StatementText text(read_file(file), file);
  std::vector<MtlEntry> entries;
  std::vector<std::string> clean_texts;
  int warnings = 0;
  for (Statements statement(text.whole()); statement.advance();) {
    const std::string_view arguments = statement.arguments();
    if (lower_case(statement.keyword()) == "newmtl") {
      entries.push_back({.name = std::string(arguments), .folder = file.parent_path()});
      clean_texts.emplace_back("newmtl entry\n");
    }
    const MtlKeyword* keyword = find_mtl_keyword(statement.keyword());
    if (keyword == nullptr || entries.empty() || arguments.empty()) continue;
    const std::string clean =
        keyword->numbers > 0 ? clean_numbers(arguments, keyword->numbers) : clean_texture(arguments);
    if (!clean.empty()) {
      clean_texts.back() += fmt::format("{} {}\n", keyword->spelling, clean);
      entries.back().stated.insert(keyword->spelling);
    } else if (++warnings <= most_warnings) {
      import.scene.warnings.push_back(fmt::format("{}: cannot read '{} {}', so it is left out",
                                                  text.place(statement.start()), keyword->spelling,
                                                  printable(arguments)));
    }
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    std::istringstream stream(clean_texts[i]);
    std::map<std::string, int> names;
    std::vector<tinyobj::material_t> parsed;
    tinyobj::LoadMtl(&names, &parsed, &stream, nullptr, nullptr);
    entries[i].values = std::move(parsed.at(0));
  }
  return entries;
}

}  // namespace cutrace
