#include <glm/gtc/matrix_transform.hpp>

#include "host/scene/pose.h"
#include "host/scene/validate.h"
#include "scene_file/scene_text.h"

namespace cutrace {
namespace {

using glm::dvec3;

Material material_from(const std::string& text) {
  return parse_scene(R"({"materials": {"m": )" + text + "}}").materials.at(0);
}

TEST(SceneFile, AnEmptyOneIsBlackAndStill) {
  const Scene scene = parse_scene("{}");
  EXPECT_EQ(std::get<ConstantSky>(scene.environment).color.at(0), dvec3(0));
  EXPECT_EQ(frame_count(scene.animation), 1);
  EXPECT_NO_THROW(validate(scene));
}

TEST(SceneFile, ReadsFilmCameraAndAnimation) {
  const Scene scene = parse_scene(R"({
    "$schema": "scene.schema.json",
    "film": {"width": 64, "height": 3.2e1, "spp": 7, "max_bounces": 0, "filter": "gaussian", "exposure": -1.5,
             "tonemap": "aces"},
    "camera": {"position": [1, 2, 3], "look_at": [4, 5, 7], "up": [1, 0, 0], "height": 2, "aperture": 0.1,
               "focus_distance": 9},
    "animation": {"duration": 0.28, "fps": 25, "shutter": 0.5}})");
  const FilmSettings& film = scene.film;
  EXPECT_EQ(std::tie(film.width, film.height, film.spp, film.max_bounces, film.filter, film.exposure, film.tonemap),
            std::tuple(64, 32, 7, 0, Filter::gaussian, -1.5, Tonemap::aces));
  EXPECT_EQ(scene.camera.position.at(0), dvec3(1, 2, 3));
  EXPECT_EQ(scene.camera.look_at.at(0), dvec3(4, 5, 7));
  EXPECT_EQ(scene.camera.up.at(0), dvec3(1, 0, 0));
  EXPECT_EQ(scene.camera.height.value().at(0), 2);
  EXPECT_EQ(scene.camera.aperture.at(0), 0.1);
  EXPECT_EQ(scene.camera.focus_distance.value().at(0), 9);
  EXPECT_EQ(frame_count(scene.animation), 7);
  EXPECT_EQ(scene.animation.shutter, 0.5);
}

TEST(SceneFile, ReadsEnvironments) {
  const auto sky = [](const std::string& text) { return parse_scene(R"({"environment": )" + text + "}").environment; };
  EXPECT_EQ(std::get<ConstantSky>(sky(R"({"type": "constant", "color": 3})")).color.at(0), dvec3(3));
  const auto gradient = std::get<GradientSky>(sky(R"({"type": "gradient", "bottom": 0.1, "top": [1, 2, 3]})"));
  EXPECT_EQ(gradient.bottom.at(0), dvec3(0.1));
  EXPECT_EQ(gradient.top.at(0), dvec3(1, 2, 3));
  const auto palette = std::get<PaletteSky>(sky(R"({"type": "palette", "contrast": -1, "frequency": 2, "shift": 4})"));
  EXPECT_EQ(palette.brightness.at(0), dvec3(0.3, 0.4, 1));
  EXPECT_EQ(palette.contrast.at(0), dvec3(-1));
  EXPECT_EQ(palette.frequency.at(0), dvec3(2));
  EXPECT_EQ(palette.shift.at(0), 4);
}

TEST(SceneFile, GlassAndMirrorsAreUntintedByDefault) {
  EXPECT_EQ(material_from(R"({"type": "glass"})").color.at(0), dvec3(1));
  EXPECT_EQ(material_from(R"({"type": "mirror"})").color.at(0), dvec3(1));
}

TEST(SceneFile, ReadsSimpleMaterials) {
  const Material glass = material_from(R"({"type": "glass", "ior": 1.33, "roughness": 0.2})");
  EXPECT_EQ(std::tuple(glass.name, glass.type, glass.ior.at(0), glass.roughness.at(0)),
            std::tuple("m", MaterialType::glass, 1.33, 0.2));
  EXPECT_EQ(material_from(R"({"type": "brushed", "spread": 0.2})").spread.at(0), glm::dvec2(0.2));
  const Material brushed = material_from(R"({"type": "brushed", "spread": [0, 0.3], "axis": [1, 0, 0]})");
  EXPECT_EQ(brushed.spread.at(0), glm::dvec2(0, 0.3));
  EXPECT_EQ(brushed.axis.at(0), dvec3(1, 0, 0));
  const Material lamp = material_from(R"({"type": "diffuse", "emission": [17, 12, 4], "emission_sides": "front"})");
  EXPECT_EQ(lamp.emission.at(0), dvec3(17, 12, 4));
  EXPECT_FALSE(lamp.emits_from_back);
  EXPECT_TRUE(material_from(R"({"type": "diffuse", "emission_sides": "both"})").emits_from_back);
}

TEST(SceneFile, ReadsPrincipled) {
  const Material own = material_from(R"({"type": "principled", "metallic": 0.01, "roughness": 0.02, "specular": 0.03,
    "transmission": 0.04, "attenuation_distance": 0.05, "clearcoat": 0.06, "clearcoat_roughness": 0.07,
    "anisotropy": 0.08, "anisotropy_rotation": 9, "opacity": 0.1, "alpha_cutoff": 0.11, "ior": 1.2,
    "specular_color": 0.13, "attenuation_color": 0.14, "thin": true, "unlit": true, "one_sided": true})");
  EXPECT_THAT((std::array{own.metallic.at(0), own.roughness.at(0), own.specular.at(0), own.transmission.at(0),
                          own.attenuation_distance.at(0), own.clearcoat.at(0), own.clearcoat_roughness.at(0),
                          own.anisotropy.at(0), own.anisotropy_rotation.at(0), own.opacity.at(0), own.alpha_cutoff,
                          own.ior.at(0), own.specular_color.at(0).g, own.attenuation_color.at(0).b}),
              testing::ElementsAre(0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 9, 0.1, 0.11, 1.2, 0.13, 0.14));
  EXPECT_TRUE(own.thin && own.unlit && own.one_sided);
}

TEST(SceneFile, ReadsLights) {
  const Scene scene = parse_scene(with_objects(R"(
    {"type": "point_light", "position": [1, 2, 3], "intensity": 4, "radius": 5},
    {"type": "spot_light", "intensity": [1, 2, 3], "direction": [1, 0, 0], "angle": 30, "inner_angle": 20},
    {"type": "sun", "direction": [0, 0, 1], "irradiance": 6, "angle": 0})"));
  const auto& point = std::get<PointLight>(scene.objects.at(0).shape);
  EXPECT_EQ(std::tuple(point.position.at(0), point.intensity.at(0), point.radius.at(0)),
            std::tuple(dvec3(1, 2, 3), dvec3(4), 5));
  const auto& spot = std::get<SpotLight>(scene.objects.at(1).shape);
  EXPECT_EQ(std::tuple(spot.bulb.intensity.at(0), spot.direction.at(0), spot.angle.at(0), spot.inner_angle.at(0)),
            std::tuple(dvec3(1, 2, 3), dvec3(1, 0, 0), 30, 20));
  const auto& sun = std::get<Sun>(scene.objects.at(2).shape);
  EXPECT_EQ(std::tuple(sun.direction.at(0), sun.irradiance.at(0), sun.angle.at(0)),
            std::tuple(dvec3(0, 0, 1), dvec3(6), 0));
}

TEST(SceneFile, GroupsHandDownMaterialsAndAreNotCounted) {
  const Scene scene = parse_scene(R"({"objects": [
    {"type": "sphere"},
    {"type": "group", "material": "a", "objects": [
      {"type": "box"}, {"type": "group", "name": "rig", "objects": [{"type": "quad", "material": "b"}]}]},
    {"type": "sphere", "material": {"type": "metal"}}],
    "materials": {"a": {"type": "diffuse"}, "b": {"type": "mirror"}},
    "camera": {"parent": "rig"}})");
  std::vector<std::array<int, 3>> rows;
  for (const Object& object : scene.objects) {
    if (!std::holds_alternative<Group>(object.shape)) rows.push_back({int(object.id), object.parent, object.material});
  }
  EXPECT_EQ(rows, (std::vector<std::array<int, 3>>{{1, -1, -1}, {2, 1, 0}, {3, 3, 1}, {4, -1, 2}}));
  EXPECT_EQ(scene.camera.parent, 3);
}

TEST(SceneFile, KeysAreEasedAndHeld) {
  const auto radius = [](const std::string& ease) {
    const Scene scene =
        parse_scene(with_objects(R"({"type": "sphere", "radius": {"keys": [[1, 2], [5, 6]])" + ease + "}}"));
    return std::get<Sphere>(scene.objects.at(0).shape).radius;
  };
  EXPECT_EQ(radius("").at(0), 2);
  EXPECT_EQ(radius("").at(2), 3);
  EXPECT_EQ(radius("").at(9), 6);
  EXPECT_EQ(radius(R"(, "ease": "smooth")").at(2), 2 + 4 * (3.0 / 16 - 2.0 / 64));
  EXPECT_EQ(radius(R"(, "ease": "step")").at(4.9), 2);
  EXPECT_EQ(material_from(R"({"type": "diffuse", "color": {"keys": [[0, 0], [2, [1, 0.5, 0]]]}})").color.at(1),
            dvec3(0.5, 0.25, 0));
}

TEST(SceneFile, AWheelOnATurningCarIsWhereTheMatricesSay) {
  const Scene scene = parse_scene(with_objects(R"(
    {"type": "group", "scale": 2, "rotate": {"keys": [[0, [0, 0, 0]], [4, [0, 360, 0]]]}, "translate": [5, 0, -1],
     "objects": [{"type": "sphere", "scale": [0.3, 0.3, 0.1], "translate": [1, 0.3, 0.6],
                  "rotate": {"keys": [[0, [10, 20, 0]], [4, [10, 20, -1440]]]}}]})"));
  const glm::dmat4 one(1);
  const auto turn = [&](double degrees, dvec3 axis) { return glm::rotate(one, glm::radians(degrees), axis); };
  for (const double time : {0.0, 0.37, 1.0, 2.9}) {
    const glm::dmat4 car = glm::translate(one, {5, 0, -1}) * turn(90 * time, {0, 1, 0}) * glm::scale(one, dvec3(2));
    const glm::dmat4 wheel = glm::translate(one, {1, 0.3, 0.6}) * turn(-360 * time, {0, 0, 1}) * turn(20, {0, 1, 0}) *
                             turn(10, {1, 0, 0}) * glm::scale(one, {0.3, 0.3, 0.1});
    const glm::dvec4 valve(0.6, 0.7, -0.2, 1);
    EXPECT_LT(glm::distance(world_matrix(scene, 1, time) * valve, car * wheel * valve), 1e-12) << time;
  }
  // A quarter turn takes +X to -Z, and +Z to +X.
  EXPECT_LT(glm::distance(dvec3(world_matrix(scene, 1, 1)[3]), dvec3(5 + 1.2, 0.6, -1 - 2)), 1e-12);
}

TEST(SceneFile, TakesAByteOrderMarkCarriageReturnsAndComments) {
  const Scene scene = parse_scene(
      "\xEF\xBB\xBF// a \"note\" in Latin-1: \xE9\r\n{/* two\r\nlines */\"materials\": {\"a//b\": {\"type\": "
      "\"glass\", \"ior\": 2/**/}}} // no newline");
  EXPECT_EQ(scene.materials.at(0).name, "a//b");
  EXPECT_EQ(scene.materials.at(0).ior.at(0), 2);
}

}  // namespace
}  // namespace cutrace
