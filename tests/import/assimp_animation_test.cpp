// What moves in FBX and COLLADA.
#include <fmt/ranges.h>

#include "fbx_writer.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

/// The corner of the seeds' card that starts at (1, 0, 2) in its node, and the one that starts at (1, 0, 0).
glm::dvec3 top_corner(const std::vector<Face>& faces) { return faces.at(0).corners[2]; }
glm::dvec3 low_corner(const std::vector<Face>& faces) { return faces.at(0).corners[1]; }

/// The seed's card, whose geometry is object 1 and whose node, 3 metres along x, is object 2.
class FbxAnimated : public FbxObjects {
 public:
  static constexpr double second = 46186158000;

  static std::string array(const char* name, const std::vector<double>& values) {
    return fmt::format("{}: *{} {{\na: {}\n}}\n", name, values.size(), fmt::join(values, ","));
  }

  /// Starts a clip with one layer.
  void add_clip(double start = 0, double stop = 0) {
    const std::string range = properties(
        {{"LocalStart", fmt::format("{}", start * second)}, {"LocalStop", fmt::format("{}", stop * second)}});
    stack = add("AnimationStack", "", range, 0);
    layer = add("AnimationLayer", "", "", stack);
  }

  /// Gives each of the keys the same flags and numbers.
  static std::string style(double flags, const glm::vec3& numbers = glm::vec3(0)) {
    const glm::dvec3 bits = glm::floatBitsToInt(numbers);
    return array("KeyAttrFlags", {flags}) + array("KeyAttrRefCount", {9}) +
           array("KeyAttrDataFloat", {bits.x, bits.y, bits.z, 0});
  }

  void animate(int object, const std::string& property, const std::string& component, const std::vector<double>& values,
               const std::string& more = "") {
    std::vector<double> times(values.size());
    for (std::size_t i = 0; i < times.size(); ++i) times[i] = key_spacing * second * static_cast<double>(i);
    const int group = add("AnimationCurveNode", "", "", layer);
    connect(group, object, property);
    add("AnimationCurve", "", array("KeyTime", times) + array("KeyValueFloat", values) + more, group, "d|" + component);
  }

  /// Binds the card's top to a bone at its own origin. The lower corners have no weight.
  int add_bone(const std::string& translation) {
    const int bone = add("Model", "LimbNode", properties({{"Lcl Translation", translation}}), 0);
    const std::string weights = array("Indexes", {2, 3}) + array("Weights", {1, 0.5}) +
                                array("Transform", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
    connect(bone, add("Deformer", "Cluster", weights, add("Deformer", "Skin", "", 1)));
    return bone;
  }

  [[nodiscard]] std::string text() const {
    return replaced(seed_file("card.fbx"), "}\nConnections: {\n", objects + "}\nConnections: {\n" + connections);
  }
  std::vector<Face> faces(double time) { return load("a.fbx", text(), time); }

  int stack = 0;
  int layer = 0;
  double key_spacing = 2;  ///< In seconds.
};

TEST_F(FbxAnimated, ANodeTurnsTheWholeWayBetweenTwoKeys) {
  add_clip();
  animate(2, "Lcl Rotation", "Z", {0, 360});
  EXPECT_THAT(low_corner(faces(0.5)), near(3, 1, 0));
  EXPECT_THAT(low_corner(faces(1.5)), near(3, -1, 0));
  EXPECT_EQ(model.duration, 2);
}

TEST_F(FbxAnimated, AMeshComesAndGoesWithItsVisibility) {
  add_clip();
  animate(2, "Visibility", "Visibility", {0, 1, 0});
  EXPECT_EQ(glm::length(faces(0).at(0).area()), 0);
  EXPECT_NEAR(glm::length(faces(3).at(0).area()), 1, 1e-6);
  EXPECT_EQ(glm::length(faces(4).at(0).area()), 0);
}

TEST_F(FbxAnimated, CurvesKeepTheirShapes) {
  const auto x_at = [&](double time, const std::string& more) {
    objects = connections = "";
    add_clip(0, 9);
    animate(2, "Lcl Translation", "X", {0, 800}, more);
    return faces(time).at(0).corners[0].x;
  };
  EXPECT_NEAR(x_at(1.99, style(0x2)), 0, 1e-6);
  EXPECT_NEAR(x_at(2, style(0x2)), 8, 1e-6);
  EXPECT_NEAR(x_at(0.01, style(0x102)), 8, 1e-6);
  EXPECT_NEAR(x_at(0.5, style(0x408, {0, 1200, 0})), 0.125, 1e-6);  // This is the cube of the time.
  EXPECT_NEAR(x_at(0.5, style(0x6108)), 1.25, 1e-6);                // Automatic slopes are level at the ends.
  for (const auto& [type, x] : {std::pair('C', 8), {'K', 10}, {'R', 2}, {'M', 6}, {'A', 10}})
    EXPECT_NEAR(x_at(2.5, fmt::format("Post-Extrapolation: {{\nType: {}\nRepetition: -1\n}}\n", type)), x, 1e-6)
        << type;
  // A key that goes back in time is dropped.
  EXPECT_THAT(load("a.fbx", replaced(text(), "a: 0,92372316000", "a: 0,-5"), 1).at(0).corners[0], near(0, 0, 0));
  EXPECT_THAT(refusal("a.fbx", replaced(text(), "a: 0,800", "a: 0,1e33")), HasSubstr("out of range"));
}

TEST_F(FbxAnimated, EachKindOfTangentHasItsSlope) {
  // Midway between two keys, a curve lies above its chord by a quarter of the slope that it loses between them.
  const auto slope_lost = [&](const std::vector<double>& values, const std::string& more) {
    objects = connections = "";
    add_clip();
    animate(2, "Lcl Translation", "X", values, more);
    return 4 * (100 * faces(3).at(0).corners[0].x - (values[1] + values[2]) / 2);
  };
  const std::vector<double> values{0, 20, 100, 500};  // The chords have the slopes 10, 40 and 200.
  EXPECT_NEAR(slope_lost(values, style(0x108)), 25 - 120, 1e-3);
  EXPECT_NEAR(slope_lost(values, style(0x108, {100, 100, 0})), 40 - 40, 1e-3);  // The biases choose one chord.
  EXPECT_NEAR(slope_lost(values, style(0x108, {600, 0, 0})), 25 + 6 * 15 + 40 - 120, 1e-3);
  EXPECT_NEAR(slope_lost(values, style(0x2108, {100, 100, 0})), 25 - 120, 1e-3);  // These have no bias.
  EXPECT_NEAR(slope_lost(values, style(0x208, {0.5, 0, 0})), 12.5 - 60, 1e-3);    // This is a tension.
  EXPECT_NEAR(slope_lost(values, style(0x208, {0, 1, 0})), 10 - 200, 1e-3);       // This is a continuity.
  EXPECT_NEAR(slope_lost(values, style(0x208, {0, 0, 1})), 10 - 40, 1e-3);        // This is a bias.
  EXPECT_NEAR(slope_lost({20, 20, 100, 500}, style(0x3108)), 0 - 120, 1e-3);      // It is level beside an equal key.
  EXPECT_NEAR(slope_lost({18, 20, 100, 104}, style(0x6108)), 3 - 6, 1e-3);        // No handle passes a neighbour.
}

TEST_F(FbxAnimated, BakedKeysBendButAnAngleThatFlipsTakesTheShortWay) {
  key_spacing = 1.0 / 30;
  add_clip();
  animate(2, "Lcl Translation", "X", {0, 800}, style(0x6108));
  EXPECT_THAT(low_corner(faces(key_spacing / 4)), near(2.25, 0, 0));
  animate(2, "Lcl Rotation", "Z", {180, -180}, style(0x6108));
  EXPECT_THAT(low_corner(faces(key_spacing / 2)), near(3, 0, 0));
}

TEST_F(FbxAnimated, LayersCombineRotationsAsWholesOrByAngle) {
  const auto corner_with = [&](const FbxValues& values) {
    objects = connections = "";
    add_clip();
    animate(2, "Lcl Rotation", "X", {90});
    layer = add("AnimationLayer", "", properties(values), stack);
    animate(2, "Lcl Rotation", "Z", {90});
    return low_corner(faces(0));
  };
  EXPECT_THAT(corner_with({}), near(3, 0, 1));
  EXPECT_THAT(corner_with({{"Weight", "50"}}), near(3 + std::sqrt(0.5), 0, std::sqrt(0.5)));
  EXPECT_THAT(corner_with({{"RotationAccumulationMode", "1"}}), near(3, 1, 0));
}

TEST_F(FbxAnimated, ALayersWeightMovesAndItsScaleMultiplies) {
  add_clip();
  connect(add("AnimationCurveNode", "", properties({{"d|X", "500"}}), layer), 2, "Lcl Translation");
  layer = add("AnimationLayer", "", "", stack);
  animate(2, "Lcl Scaling", "X", {9});
  animate(layer, "Weight", "Weight", {0, 100});
  connect(add("AnimationCurveNode", "", properties({{"d|Y", "400"}}), layer), 2, "Lcl Translation");
  EXPECT_THAT(low_corner(faces(1)), near(8, 2, 0));
}

TEST_F(FbxAnimated, AClipWithNoRangeHasThatOfItsTake) {
  add_clip();
  animate(2, "Lcl Translation", "Y", {0, 400});
  const std::string takes = "Takes: {\nTake: \"part\" {\nLocalTime: 46186158000,92372316000\n}\n}\n";
  EXPECT_THAT(low_corner(load("a.fbx", text() + takes)), near(4, 2, 0));
  EXPECT_EQ(model.duration, 1);
}

TEST_F(FbxAnimated, ANewHeaderNamesTheUnitOfTime) {
  add_clip();
  animate(2, "Lcl Translation", "Y", {0, 400});
  const auto duration_with = [&](int version, int unit) {
    const std::string flags =
        fmt::format("FBXHeaderVersion: {}\nOtherFlags: {{\nTCDefinition: {}\n}}\n", version, unit);
    load("a.fbx", replaced(text(), "FBXHeaderExtension: {\n", "FBXHeaderExtension: {\n" + flags));
    return model.duration;
  };
  EXPECT_EQ(duration_with(1003, 0), 2);
  EXPECT_EQ(duration_with(1004, 127), 2);
  EXPECT_DOUBLE_EQ(duration_with(1004, 64), 2 * second / 141120000);
}

TEST_F(FbxAnimated, AMaterialHasTheColourAndGlowOfItsKeys) {
  const int material = add(
      "Material", "", properties({{"DiffuseColor", "0,1,0"}, {"DiffuseFactor", "0.5"}, {"EmissiveColor", "0,0,1"}}), 2);
  add_clip();
  animate(material, "DiffuseColor", "X", {0.5, 1});
  animate(material, "EmissiveFactor", "EmissiveFactor", {3, 6});
  const Material& drawn = *load("a.fbx", replaced(text(), "C: \"OO\",3,2", "")).at(0).material;
  EXPECT_THAT(drawn.color.at(0), near(0.25, 0.5, 0));
  EXPECT_THAT(drawn.emission.at(0), near(0, 0, 3));
  EXPECT_THAT(drawn.color.at(9), near(0.5, 0.5, 0));
  EXPECT_THAT(drawn.emission.at(9), near(0, 0, 6));
}

TEST_F(FbxAnimated, AClipStartsAtItsOwnStartAndSumsItsLayers) {
  add_clip();
  animate(2, "Lcl Translation", "Y", {0, -100});
  add_clip(1, 1.5);
  animate(2, "Lcl Translation", "Y", {0, 400});
  layer = add("AnimationLayer", "", properties({{"Weight", "50"}}), stack);
  animate(2, "Lcl Translation", "Y", {20});
  EXPECT_THAT(low_corner(faces(1)), near(4, -0.5, 0));
  options.clip = "1";
  EXPECT_THAT(low_corner(faces(0)), near(4, 2.1, 0));
  EXPECT_THAT(low_corner(faces(3)), near(4, 3.1, 0));
  EXPECT_THAT(scene.clips, ElementsAre(FieldsAre("part", 0, 2, false), FieldsAre("part", 1, 0.5, true)));
}

TEST_F(FbxAnimated, ASkinFollowsItsBoneAndStandsInItsPose) {
  const int bone = add_bone("300,100,0");
  EXPECT_THAT(top_corner(faces(0)), near(4, 1, 2));
  add_clip();
  animate(bone, "Lcl Rotation", "Z", {0, 180});
  const std::vector<Face> turned = faces(1);
  EXPECT_THAT(top_corner(turned), near(3, 2, 2));
  EXPECT_THAT(low_corner(turned), near(4, 0, 0));
  options.posed = false;
  EXPECT_THAT(top_corner(faces(1)), near(4, 0, 2));
}

TEST_F(FbxAnimated, ASkinAtRestAndAClipThatHoldsStillChangeNothing) {
  faces(0);
  const Mesh plain = scene.meshes.at(0);
  add_clip(0, 5);
  animate(add_bone("300,0,0"), "Lcl Translation", "X", {300, 300});
  faces(0);
  EXPECT_EQ(scene.meshes.at(0).positions, plain.positions);
  EXPECT_EQ(model.duration, 0);
}

TEST_F(FbxAnimated, ABlendShapeGoesThroughItsInBetweensAndTurnsItsNormals) {
  const int channel =
      add("Deformer", "BlendShapeChannel", array("FullWeights", {50, 100}), add("Deformer", "BlendShape", "", 1));
  add("Geometry", "Shape", array("Indexes", {2, 3}) + array("Vertices", {0, 200, 0, 0, 200, 0}), channel);
  add("Geometry", "Shape", array("Indexes", {2}) + array("Vertices", {100, 0, 0}), channel);
  add_clip();
  animate(channel, "DeformPercent", "DeformPercent", {0, 100});
  EXPECT_THAT(top_corner(faces(0.5)), near(4, 1, 2));
  EXPECT_THAT(top_corner(faces(1.5)), near(4.5, 1, 2));
  const std::string normals =
      "LayerElementNormal: 0 {\nMappingInformationType: \"ByVertice\"\nReferenceInformationType: \"Direct\"\n" +
      array("Normals", {0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0}) +
      "}\nLayer: 0 {\nLayerElement: {\nType: \"LayerElementNormal\"\nTypedIndex: 0\n}\n";
  load("a.fbx", replaced(text(), "Layer: 0 {\n", normals));
  freeze_meshes(scene, 1);
  EXPECT_THAT(scene.meshes.at(0).normals.at(0), near(0, -std::sqrt(0.5), std::sqrt(0.5)));
}

TEST_F(FbxAnimated, ABlendShapeOf2011LiesInItsGeometry) {
  const std::string shape = "Shape: \"Smile\" {\n" + array("Indexes", {2}) + array("Vertices", {0, 200, 0}) + "}\n";
  add_clip();
  animate(1, "Smile", "Smile", {0, 100});
  EXPECT_THAT(top_corner(load("a.fbx", replaced(text(), "Layer: 0 {", shape + "Layer: 0 {"), 1)), near(4, 1, 2));
}

TEST_F(FbxAnimated, ABlendShapeHasItsStoredWeightAndBlendersMask) {
  const std::string values = "DeformPercent: 50\n" + array("FullWeights", {100, 25});
  const int channel = add("Deformer", "BlendShapeChannel", values, add("Deformer", "BlendShape", "", 1));
  add("Geometry", "Shape", array("Indexes", {1, 2}) + array("Vertices", {0, 800, 0, 0, 800, 0}), channel);
  EXPECT_THAT(faces(0).at(0).corners, ElementsAre(near(3, 0, 0), near(4, 4, 0), near(4, 1, 2)));
}

/// The seed's card, shown once by the node `right`, which is 3 metres along x. Beside it stands the joint `hip`.
class ColladaAnimated : public Importing {
 public:
  static std::string source(const std::string& id, const char* kind, int stride, const std::string& values) {
    return fmt::format(R"(<source id="{0}"><{1}_array>{2}</{1}_array><technique_common><accessor stride="{3}"/>)"
                       "</technique_common></source>",
                       id, kind, values, stride);
  }
  static std::string input(const char* semantic, const std::string& id, int offset = 0) {
    return fmt::format(R"(<input semantic="{}" source="#{}" offset="{}"/>)", semantic, id, offset);
  }

  /// The keys are at 0 and 2 seconds. With `handles`, the curve is a Bezier.
  void animate(const std::string& id, const char* target, int stride, const std::string& values,
               const std::string& handles = "") {
    animations += fmt::format(
        R"(<animation id="{0}">{1}<sampler id="{0}-s">{2}</sampler><channel source="#{0}-s" target="{3}"/></animation>)",
        id,
        source(id + "-t", "float", 1, "0 2") + source(id + "-v", "float", stride, values) +
            source(id + "-h", "float", 2, handles) +
            source(id + "-k", "Name", 1, handles.empty() ? "LINEAR" : "BEZIER"),
        input("INPUT", id + "-t") + input("OUTPUT", id + "-v") + input("INTERPOLATION", id + "-k") +
            input("IN_TANGENT", id + "-h") + input("OUT_TANGENT", id + "-h"),
        target);
  }

  /// A morph moves the top corner along y. A skin then binds the top to the joint, after a bind shape along z.
  void add_controllers() {
    geometries = R"(<geometry id="bent"><mesh><source id="bent-points"><float_array id="bent-numbers" count="12">
        0 0 0 100 0 0 100 100 200 0 0 200</float_array><technique_common><accessor source="#bent-numbers" count="4" stride="3"/>
        </technique_common></source><vertices id="v">)" +
                 input("POSITION", "bent-points") + "</vertices></mesh></geometry>";
    libraries += fmt::format(
        R"(<library_controllers><controller id="face"><morph source="#card">{}<targets>{}</targets></morph></controller>
        <controller id="body"><skin source="#face"><bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 500 0 0 0 1</bind_shape_matrix>
        {}<joints>{}</joints><vertex_weights>{}<vcount>0 0 1 1</vcount><v>0 0 0 0</v></vertex_weights></skin></controller>
        </library_controllers>)",
        source("shapes", "IDREF", 1, "bent") + source("mix", "float", 1, "0.5"),
        input("MORPH_TARGET", "shapes") + input("MORPH_WEIGHT", "mix"),
        source("names", "Name", 1, "pelvis") + source("ones", "float", 1, "1") +
            source("binds", "float", 16, "1 0 0 -100 0 1 0 0 0 0 1 0 0 0 0 1"),
        input("JOINT", "names") + input("INV_BIND_MATRIX", "binds"),
        input("JOINT", "names") + input("WEIGHT", "ones", 1));
    shown = R"(<instance_controller url="#body"><skeleton>#hip</skeleton></instance_controller>)";
  }

  std::vector<Face> faces(double time) {
    std::string text = seed_file("card.dae");
    text = text.substr(0, text.find("</library_geometries>")) + geometries + "</library_geometries>" + libraries +
           "<library_animations>" + animations + R"(</library_animations><library_visual_scenes><visual_scene id="all">
        <node id="right"><translate sid="at">300 0 0</translate><rotate sid="turn">0 0 1 0</rotate>)" +
           shown + R"(</node>
        <node id="hip" sid="pelvis"><matrix sid="m">1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix></node>)" +
           text.substr(text.find("</visual_scene>"));
    return load("a.dae", text, time);
  }

  std::string geometries;
  std::string libraries;
  std::string animations;
  std::string shown = R"(<instance_geometry url="#card"/>)";
};

TEST_F(ColladaAnimated, ChannelsDriveTheElementsOfATransform) {
  animate("spin", "right/turn.ANGLE", 1, "0 360");
  // This is the cube of the time.
  animate("rise", "right/at.Z", 1, "0 800", "0.6666667 0 1.3333333 0");
  EXPECT_THAT(low_corner(faces(0.5)), near(3, 1, 0.125));
  EXPECT_THAT(scene.clips, ElementsAre(FieldsAre("animation", 0, 2, true)));
  libraries = R"(<library_animation_clips><animation_clip name="late" start="1" end="1.5">
      <instance_animation url="#spin"/></animation_clip></library_animation_clips>)";
  options.clip = "late";
  EXPECT_THAT(low_corner(faces(0)), near(2, 0, 0));
  EXPECT_THAT(low_corner(faces(9)), near(3, -1, 0));
}

TEST_F(ColladaAnimated, AMorphAndThenASkinMove) {
  add_controllers();
  EXPECT_THAT(top_corner(faces(0)), near(0, 0.5, 7));
  animate("smile", "mix(0)", 1, "0 4");
  animate("bow", "hip/m", 16, "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1  0 -1 0 0 1 0 0 0 0 0 1 200 0 0 0 1");
  const std::vector<Face> moved = faces(1);
  EXPECT_THAT(top_corner(moved), near(-std::sqrt(2), std::sqrt(2), 8));
  EXPECT_THAT(low_corner(moved), near(4, 0, 5));
  options.posed = false;
  EXPECT_THAT(top_corner(faces(1)), near(4, 0, 7));
}

}  // namespace
}  // namespace cutrace
