#include "host/assimp/collada/sources.h"

#include <algorithm>

#include "host/import/words.h"

namespace cutrace {
namespace {

std::vector<std::string_view> words_in(const pugi::xml_node& element) {
  std::vector<std::string_view> words;
  std::string_view text = element.child_value();
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) words.push_back(word);
  return words;
}

}  // namespace

std::vector<double> numbers_in(const pugi::xml_node& element) {
  const std::vector<std::string_view> words = words_in(element);
  std::vector<double> numbers(words.size());
  std::ranges::transform(words, numbers.begin(), [](std::string_view word) { return parse_number(word).value_or(0); });
  return numbers;
}

ColladaIds::ColladaIds(const pugi::xml_node& root) {
  pugi::xpath_node_set all = root.select_nodes(".//*[@id]");
  all.sort();
  for (const pugi::xpath_node& found : all) elements_.try_emplace(found.node().attribute("id").value(), found.node());
}

pugi::xml_node ColladaIds::find(std::string_view id) const {
  const auto entry = elements_.find(id.substr(id.starts_with('#') ? 1 : 0));
  return entry != elements_.end() ? entry->second : pugi::xml_node();
}

pugi::xml_node ColladaIds::input(const pugi::xml_node& owner, const char* semantic) const {
  return find(owner.find_child_by_attribute("input", "semantic", semantic).attribute("source").value());
}

ColladaSource ColladaIds::read(const pugi::xml_node& owner, const char* semantic) const {
  const pugi::xml_node source = input(owner, semantic);
  const pugi::xml_node accessor = source.child("technique_common").child("accessor");
  const pugi::xml_node names = source.child("Name_array");
  ColladaSource content{numbers_in(source.child("float_array")), std::max(accessor.attribute("stride").as_uint(), 1U),
                        words_in(names ? names : source.child("IDREF_array"))};
  const std::size_t offset = std::min<std::size_t>(accessor.attribute("offset").as_uint(), content.numbers.size());
  content.numbers.erase(content.numbers.begin(), content.numbers.begin() + static_cast<std::ptrdiff_t>(offset));
  return content;
}

}  // namespace cutrace
