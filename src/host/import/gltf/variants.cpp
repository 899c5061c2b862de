#include <fmt/ranges.h>

#include <algorithm>

#include "host/import/gltf/parts.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// A list of the extension KHR_materials_variants. It is empty if it is missing or of another type.
const tinygltf::Value::Array& variants_list(const tinygltf::ExtensionMap& extensions, const std::string& key) {
  return member(extension(extensions, "KHR_materials_variants"), key).Get<tinygltf::Value::Array>();
}

void apply_variant(int variant, tinygltf::Primitive& primitive) {
  for (const tinygltf::Value& mapping : variants_list(primitive.extensions, "mappings")) {
    const int material = index_or_none(member(mapping, "material"));
    const auto& variants = member(mapping, "variants").Get<tinygltf::Value::Array>();
    if (material >= 0 && std::ranges::count(variants, variant, index_or_none) > 0) primitive.material = material;
  }
}

}  // namespace

void choose_gltf_variant(Gltf& gltf) {
  std::vector<std::string>& names = gltf.import.model.variants;
  for (const tinygltf::Value& variant : variants_list(gltf.model.extensions, "variants"))
    names.push_back(member(variant, "name").Get<std::string>());
  const std::optional<std::string>& choice = gltf.import.options.variant;
  if (!choice || names.empty()) return;
  const auto chosen = std::ranges::find(names, *choice);
  if (chosen == names.end()) {
    std::vector<std::string> listed(names.size());
    std::ranges::transform(names, listed.begin(), [](const std::string& name) { return printable(name); });
    gltf.import.refuse("there is no variant '{}'; it has '{}'", printable(*choice), fmt::join(listed, "', '"));
  }
  for (tinygltf::Mesh& mesh : gltf.model.meshes) {
    for (tinygltf::Primitive& primitive : mesh.primitives)
      apply_variant(static_cast<int>(chosen - names.begin()), primitive);
  }
}

}  // namespace cutrace
