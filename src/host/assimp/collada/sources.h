// The lists of numbers and names in a COLLADA file, and the references to them.
#pragma once

#include <map>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace cutrace {

/// The numbers in an element's text.
std::vector<double> numbers_in(const pugi::xml_node& element);

/// A <source>, as rows of `width` numbers or as words.
struct ColladaSource {
  std::vector<double> numbers;
  std::size_t width = 1;
  std::vector<std::string_view> words;

  [[nodiscard]] std::size_t rows() const { return numbers.size() / width; }
};

/// Finds elements by their ids. Of several with one id, the first counts.
class ColladaIds {
 public:
  explicit ColladaIds(const pugi::xml_node& root);

  /// The id may start with `#`. Returns a null node if there is none.
  [[nodiscard]] pugi::xml_node find(std::string_view id) const;

  /// The <source> that the element's <input> of that semantic names, or a null node.
  [[nodiscard]] pugi::xml_node input(const pugi::xml_node& owner, const char* semantic) const;
  /// Its contents, which are empty if there is none.
  [[nodiscard]] ColladaSource read(const pugi::xml_node& owner, const char* semantic) const;

 private:
  std::map<std::string, pugi::xml_node, std::less<>> elements_;
};

}  // namespace cutrace
