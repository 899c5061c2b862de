#include "host/scene/members.h"

#include <gtest/gtest.h>

#include "cutrace/load.h"
#include "host/render/scene_fingerprint.h"
#include "host/scene/validate.h"

namespace cutrace {
namespace {

TEST(Members, ASceneSurvivesSerialisation) {
  for (const std::string name : {"showcase", "solar-system"}) {
    const Scene scene = load_scene(CUTRACE_SOURCE_DIR "/scenes/" + name + ".json");
    Scene copy;
    Serializer::unpack(Serializer::pack(scene), copy);
    EXPECT_EQ(scene_fingerprint(copy, 0), scene_fingerprint(scene, 0)) << name;
    EXPECT_EQ(copy.sources, scene.sources);
  }
}

TEST(Members, KeysAreFoundAtAnyDepth) {
  const Number keyed({{0, 1.0}, {1, 2.0}}, Ease::linear);
  EXPECT_FALSE(is_animated(Shape(SpotLight())));
  EXPECT_TRUE(is_animated(Shape(SpotLight{.bulb = {.radius = keyed}})));
  EXPECT_FALSE(is_animated(Camera()));
  EXPECT_TRUE(is_animated(Camera{.height = keyed}));
  EXPECT_TRUE(is_animated(Environment(ImageSky{.rotate = keyed})));
  EXPECT_FALSE(is_animated(Material()));
  EXPECT_TRUE(is_animated(Material{.clearcoat = keyed}));
}

TEST(Members, EveryMaterialParameterIsHashedAndValidated) {
  const Scene plain{.materials = {Material()}};
  for (const MaterialParameter& parameter : material_parameters) {
    Scene scene = plain;
    visit_member(scene.materials[0], parameter.member, [&]<class Value>(Value& value) {
      if constexpr (std::is_same_v<Value, bool>) {
        value = !value;
      } else {
        value = decltype(Keyed(value).at(0))(HUGE_VAL);
        EXPECT_THROW(validate(scene), Error) << parameter.name;
      }
      EXPECT_NE(scene_fingerprint(scene, 0), scene_fingerprint(plain, 0)) << parameter.name;
    });
  }
}

}  // namespace
}  // namespace cutrace
