#include "host/import/obj/mtl.h"

#include <algorithm>
#include <map>
#include <set>

#include "host/import/file_search.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// Returns the name in lower case, with one space after each word.
std::string loose_name(std::string_view name) {
  std::string loose;
  for (std::string_view word = take_word(name); !word.empty(); word = take_word(name)) loose += lower_case(word) + ' ';
  return loose;
}

class MtlLibraries {
 public:
  MtlLibraries(const std::vector<std::string>& lines, bool has_usemtl, Import& import) : import_(import) {
    for (const std::string& line : lines) add_line(line);
    // A model that was renamed along with its library still names the old one.
    if (files_.empty() && (has_usemtl || !lines.empty())) {
      const std::string namesake = import.file.stem().string() + ".mtl";
      if (add_file(namesake)) import.note_repair("took the materials from '{}'", namesake);
    }
    for (const MtlEntry& entry : entries_) by_name_.emplace(entry.name, &entry);
    for (const MtlEntry& entry : entries_) by_name_.emplace(loose_name(entry.name), &entry);
  }

  [[nodiscard]] const MtlEntry* only_entry() const { return entries_.size() == 1 ? entries_.data() : nullptr; }

  const MtlEntry* find(const std::string& name) {
    if (name.empty()) return nullptr;
    for (const std::string& key : {name, loose_name(name)}) {
      if (const auto found = by_name_.find(key); found != by_name_.end()) return found->second;
    }
    const bool means_none = name == "(null)" || name == "None" || name == "default";
    if (complete_ && !means_none) import_.warn("no library defines the material '{}', so it is grey", printable(name));
    return nullptr;
  }

 private:
  /// The line is one name with blanks in it, or else several names.
  void add_line(const std::string& line) {
    if (line.empty() || add_file(line)) return;
    std::string_view rest = line;
    std::string_view start = line;
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
      const std::string_view name = trimmed(start.substr(0, start.size() - rest.size()));
      if (name != line && add_file(name)) {
        start = rest;
      } else if (rest.empty() || lower_case(word).ends_with(".mtl")) {
        import_.warn("{}", import_.search.why_missing("material library", name));
        import_.note_repair("left out the missing material library '{}'", printable(name));
        complete_ = false;
        start = rest;
      }
    }
  }

  bool add_file(std::string_view name) {
    const std::optional<std::filesystem::path> file = find_named_file(name, import_.file.parent_path(), import_);
    if (file && files_.insert(*file).second) std::ranges::move(parse_mtl(*file, import_), std::back_inserter(entries_));
    return file.has_value();
  }

  Import& import_;
  std::set<std::filesystem::path> files_;
  std::vector<MtlEntry> entries_;
  std::map<std::string, const MtlEntry*> by_name_;
  bool complete_ = true;
};

}  // namespace

void read_obj_materials(const std::vector<std::string>& libraries, const std::vector<std::string>& names,
                        bool has_usemtl, bool vertex_colors, Import& import) {
  MtlLibraries library(libraries, has_usemtl, import);
  TextureSet textures(import);
  std::vector<const MtlEntry*> entries;
  for (const std::string& name : names) {
    entries.push_back(has_usemtl ? library.find(name) : library.only_entry());
    if (entries.back() != nullptr) add_mtl_textures(*entries.back(), textures);
  }
  textures.decode();
  for (const MtlEntry* entry : entries) {
    import.scene.materials.push_back(entry != nullptr ? mtl_material(*entry, textures, import)
                                                      : default_material(vertex_colors));
  }
}

}  // namespace cutrace
