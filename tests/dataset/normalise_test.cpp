#include "host/job/dataset/normalise.h"

#include <gtest/gtest.h>

#include <array>

#include "support/scratch_folder.h"

namespace cutrace {
namespace {

TEST(Normalise, TheAttenuationDistanceShrinksWithTheModel) {
  const ScratchFolder folder;
  const std::array<float, 9> corners{0, 0, 0, 8, 0, 0, 0, 4, 0};
  folder.write("glass.bin", std::string(reinterpret_cast<const char*>(corners.data()), sizeof corners));
  const std::filesystem::path model = folder.write("glass.gltf", R"({
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "glass.bin", "byteLength": 36}],
    "materials": [{"extensions": {
      "KHR_materials_transmission": {"transmissionFactor": 1},
      "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0.2]}}}]})");
  Scene scene;
  EXPECT_DOUBLE_EQ(import_normalised(model, {}, {}, true, scene).fit.scale, 0.125);
  EXPECT_DOUBLE_EQ(scene.materials.at(0).attenuation_distance.at(0), 0.25);
}

}  // namespace
}  // namespace cutrace
