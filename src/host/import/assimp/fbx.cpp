#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "host/import/assimp/assimp_scene.h"
#include "host/import/formats.h"
#include "host/import/nodes.h"
#include "host/import/words.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

/// Checks what Assimp would take on trust: the depth of the records, the sizes of arrays, and the links between models.
class FbxSurvey {
 public:
  FbxSurvey(std::string_view bytes, const Import& import) : bytes_(bytes), import_(import) {
    if (bytes.starts_with("Kaydara FBX Binary")) {
      constexpr int first_wide_version = 7500;
      offset_ = 23;
      width_ = take(4) >= first_wide_version ? 8 : 4;
      while (offset_ < bytes_.size() && read_record(0)) {
      }
    } else {
      read_text();
    }
    for (const auto& [child, parent] : connections_) {
      if (models_.contains(child) && models_.contains(parent))
        links_[models_[parent]].children.push_back(models_[child]);
    }
    check_node_links(links_, import);
  }

  /// Where the names of types stand at which Assimp aborts, if a model has a property of one.
  [[nodiscard]] const std::vector<std::size_t>& fatal_types() const { return fatal_types_; }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { import_.refuse("at byte {}, {}", offset_, cause); }

  std::string_view take_bytes(std::size_t count) {
    if (offset_ > bytes_.size() || count > bytes_.size() - offset_) refuse("the file is cut short");
    offset_ += count;
    return bytes_.substr(offset_ - count, count);
  }

  std::uint64_t take(std::size_t width) {
    std::uint64_t value = 0;
    std::memcpy(&value, take_bytes(width).data(), width);
    return value;
  }

  void check_depth(std::size_t depth) const {
    if (depth > limits::nesting) refuse(fmt::format("records nest deeper than the limit of {}", limits::nesting));
  }

  void check_claim(double count, std::size_t room) const {
    if (count > static_cast<double>(room)) refuse(fmt::format("an array claims {} values that it cannot hold", count));
  }

  /// `ids` are the long integers among the record's values.
  void note_record(std::string_view name, const std::vector<std::string>& ids, std::size_t values) {
    if (name == "Model" && !ids.empty() && !models_.contains(ids[0])) models_[ids[0]] = append(links_, {ids[0]});
    if (name == "Layer" && values == 0) refuse("a layer lacks its number");
    if (name == "C" && ids.size() >= 2) connections_.emplace_back(ids[0], ids[1]);
  }

  void note_string(std::string_view text) {
    if (in_model_ && (text == "KTime" || text == "ColorAndAlpha")) fatal_types_.push_back(text.data() - bytes_.data());
  }

  void read_property(std::vector<std::string>& ids) {
    constexpr std::size_t best_deflation = 1032;
    const char type = take_bytes(1)[0];
    if (type == 'L') {
      ids.push_back(std::to_string(take(8)));
    } else if (type == 'S' || type == 'R') {
      note_string(take_bytes(take(4)));
    } else if (const std::size_t scalar = std::string_view("CYIFD").find(type); scalar != std::string_view::npos) {
      take_bytes(std::array{1, 2, 4, 4, 8}[scalar]);
    } else {
      const std::size_t size = take(4) * (type == 'd' || type == 'l' ? 8 : type == 'f' || type == 'i' ? 4 : 1);
      const bool deflated = take(4) != 0;
      check_claim(static_cast<double>(size), take_bytes(take(4)).size() * (deflated ? best_deflation : 1));
    }
  }

  /// False at the empty record that ends a list.
  bool read_record(std::size_t depth) {
    check_depth(depth);
    const std::uint64_t end = take(width_);
    const std::uint64_t properties = take(width_);
    take(width_);
    const std::string_view name = take_bytes(take(1));
    if (end == 0) return false;
    if (depth <= 1) in_model_ = name == "Model";
    if (end > bytes_.size()) refuse("the file is cut short");
    std::vector<std::string> ids;
    for (std::uint64_t i = 0; i < properties; ++i) read_property(ids);
    note_record(name, ids, properties);
    while (offset_ < end && read_record(depth + 1)) {
    }
    if (offset_ != end) refuse("a record does not end where it says");
    return true;
  }

  void read_text() {
    std::size_t depth = 0;
    std::string_view name;
    std::vector<std::string> ids;
    while (offset_ < bytes_.size()) {
      const char letter = bytes_[offset_];
      const std::string_view stops = letter == ';' ? "\r\n" : letter == '"' ? "\"" : " \t\r\n,:;{}\"";
      const bool single = letter != '"' && stops.find(letter) != std::string_view::npos;
      const std::size_t end = single ? offset_ + 1 : std::min(bytes_.find_first_of(stops, offset_ + 1), bytes_.size());
      const std::string_view word = take_bytes(end - offset_);
      if (letter == '"') {
        note_string(word.substr(1));
        ++offset_;
      }
      if (letter == '{') check_depth(++depth);
      if (letter == '}' && depth > 0) --depth;
      if (letter == '*') check_claim(parse_number(word.substr(1)).value_or(0), bytes_.size());
      if (single || letter == '"' || letter == ';') continue;
      if (trimmed(bytes_.substr(offset_, 16)).starts_with(':')) {
        note_record(std::exchange(name, word), ids, ids.size());
        ids.clear();
        if (depth <= 1) in_model_ = name == "Model";
      } else if (ids.size() < 2) {
        ids.emplace_back(word);
      }
    }
    note_record(name, ids, ids.size());
    if (depth > 0) refuse("the file is cut short");
  }

  std::string_view bytes_;
  const Import& import_;
  std::size_t offset_ = 0;
  std::size_t width_ = 4;
  bool in_model_ = false;
  std::vector<std::size_t> fatal_types_;
  std::vector<NodeLinks> links_;
  std::map<std::string, std::size_t> models_;
  std::vector<std::pair<std::string, std::string>> connections_;  ///< Child and parent.
};

/// Versions of Assimp store a setting in different types.
double fbx_setting(const aiScene& scene, const char* name, double fallback) {
  if (scene.mMetaData == nullptr) return fallback;
  if (std::int32_t whole = 0; scene.mMetaData->Get(name, whole)) return whole;
  if (float single = 0; scene.mMetaData->Get(name, single)) return single;
  scene.mMetaData->Get(name, fallback);
  return fallback;
}

}  // namespace

void read_fbx(std::string bytes, Import& import) {
  bytes.erase(0, bytes.size() - without_byte_order_mark(bytes).size());
  const FbxSurvey survey(bytes, import);
  for (const std::size_t offset : survey.fatal_types()) bytes[offset] = '_';  // It skips a type that it does not know.
  const AssimpScene scene(bytes, "fbx", import);
  const double axis = fbx_setting(*scene, "UpAxis", 1);
  if (axis >= 0 && axis <= 2) {
    import.model.up = static_cast<UpAxis>(static_cast<int>(axis) + (fbx_setting(*scene, "UpAxisSign", 1) < 0 ? 3 : 0));
  }
  const double centimetres = fbx_setting(*scene, "UnitScaleFactor", 1);
  read_assimp_tree(*scene, centimetres > 0 ? centimetres / 100 : 1, import);
}

}  // namespace cutrace
