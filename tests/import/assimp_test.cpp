#include "host/system/worker.h"
#include "imported.h"

namespace cutrace {
namespace {

using Fbx = Importing;
using Collada = Importing;

/// A record of a binary FBX file.
struct FbxNode {
  std::string name;
  std::vector<std::string> values;
  std::vector<FbxNode> children;
};

template <class T>
std::string fbx_number(char type, T value) {
  return type + packed<T>({value});
}

std::string fbx_text(const std::string& text) { return fbx_number<std::uint32_t>('S', text.size()) + text; }

template <class T>
std::string fbx_array(char type, const std::vector<T>& values) {
  const auto count = static_cast<std::uint32_t>(values.size());
  return type + packed<std::uint32_t>({count, 0, count * std::uint32_t{sizeof(T)}}) + packed(values);
}

/// Spells a value with the high byte of each number first.
std::string big_endian_value(std::string value) {
  const char type = value[0];
  const std::size_t end = type == 'S' || type == 'R' ? 5 : value.size();
  for (std::size_t at = 1; at < end;) {
    const std::size_t size = type == 'D' || type == 'L' || (type == 'd' && at > 12) ? 8 : 4;
    std::ranges::reverse(std::span(value).subspan(at, size));
    at += size;
  }
  return value;
}

/// `width` is the number of bytes in each of a record's three sizes.
void append_fbx(const std::vector<FbxNode>& nodes, std::size_t width, bool big_endian, std::string& file) {
  for (const FbxNode& node : nodes) {
    const std::size_t start = file.size();
    std::string values;
    for (const std::string& value : node.values) values += big_endian ? big_endian_value(value) : value;
    const auto size = [&](std::uint64_t number) {
      const std::string bytes = packed<std::uint64_t>({number}).substr(0, width);
      return big_endian ? std::string(bytes.rbegin(), bytes.rend()) : bytes;
    };
    file += size(0) + size(node.values.size()) + size(values.size()) + static_cast<char>(node.name.size());
    file += node.name + values;
    if (!node.children.empty()) append_fbx(node.children, width, big_endian, file);
    file.replace(start, width, size(file.size()));
  }
  file.append(3 * width + 1, '\0');
}

/// The card of the seed file, with an embedded texture, and with properties at which Assimp would abort.
std::string binary_fbx_card(std::uint32_t version, bool big_endian) {
  const auto id = [](std::int64_t number) { return fbx_number('L', number); };
  const auto object = [&](int number, const std::string& kind, const char* type, std::vector<FbxNode> children) {
    return FbxNode{
        kind, {id(number), fbx_text(std::string("card\0\1", 6) + kind), fbx_text(type)}, std::move(children)};
  };
  const auto property = [](const char* name, const char* type, std::vector<std::string> values) {
    values.insert(values.begin(), {fbx_text(name), fbx_text(type), fbx_text(""), fbx_text("A")});
    return FbxNode{"P", values};
  };
  const auto link = [&](int child, int parent) { return FbxNode{"C", {fbx_text("OO"), id(child), id(parent)}}; };
  const std::string zero = fbx_number('D', 0.0);
  const FbxNode image_name{"RelativeFilename", {fbx_text("inside.tga")}};
  const FbxNode geometry = object(
      1, "Geometry", "Mesh",
      {{"Vertices", {fbx_array<double>('d', {0, 0, 0, 100, 0, 0, 100, 0, 200, 0, 0, 200})}},
       {"PolygonVertexIndex", {fbx_array<std::int32_t>('i', {0, 1, 2, -4})}},
       {"LayerElementMaterial",
        {fbx_number('I', 0)},
        {{"MappingInformationType", {fbx_text("AllSame")}},
         {"ReferenceInformationType", {fbx_text("IndexToDirect")}},
         {"Materials", {fbx_array<std::int32_t>('i', {0})}}}},
       {"Layer",
        {fbx_number('I', 0)},
        {{"LayerElement", {}, {{"Type", {fbx_text("LayerElementMaterial")}}, {"TypedIndex", {fbx_number('I', 0)}}}}}}});
  const FbxNode properties{
      "Properties70",
      {},
      {property("Lcl Translation", "Lcl Translation", {fbx_number('D', 300.0), zero, zero}),
       property("born", "KTime", {id(7)}), property("tint", "ColorAndAlpha", {zero, zero, zero, zero})}};
  const FbxNode content{"Content", {fbx_number<std::uint32_t>('R', red_image.size()) + red_image}};
  std::string file = std::string("Kaydara FBX Binary  \0\x1a", 22) + static_cast<char>(big_endian);
  file += (big_endian ? big_endian_value(fbx_number('I', version)) : fbx_number('I', version)).substr(1);
  append_fbx({{"FBXHeaderExtension", {}, {{"FBXVersion", {fbx_number('I', version)}}}},
              {"GlobalSettings", {}, {{"Properties70", {}, {property("UpAxis", "int", {fbx_number('I', 2)})}}}},
              {"Objects",
               {},
               {geometry, object(2, "Model", "Mesh", {properties}),
                object(3, "Material", "", {{"ShadingModel", {fbx_text("lambert")}}}),
                object(4, "Texture", "", {image_name}), object(5, "Video", "Clip", {image_name, content})}},
              {"Connections",
               {},
               {link(2, 0),
                link(1, 2),
                link(3, 2),
                link(5, 4),
                {"C", {fbx_text("OP"), id(4), id(3), fbx_text("DiffuseColor")}}}}},
             version >= 7500 ? 8 : 4, big_endian, file);
  return file;
}

TEST_F(Collada, NodesAreInstancedInMetresAndNotTurned) {
  folder.write("image.tga", red_image);
  const std::vector<Face> faces = load("a.dae", seed_file("card.dae"));
  ASSERT_EQ(faces.size(), 4);
  EXPECT_EQ(scene.meshes.size(), 1);
  EXPECT_EQ(model.up, UpAxis::z);
  EXPECT_THAT(scene_bounds(scene, 0).max, near(4, 0, 2));
  EXPECT_EQ(texel(*faces[0].material).x, 255);
  EXPECT_EQ(faces[0].material->specular.at(0), 0);
}

TEST_F(Collada, ASkinStandsInItsBindPose) {
  std::string text =
      replaced(replaced(seed_file("card.dae"), "instance_geometry", "instance_controller"), "#card", "#body");
  text = replaced(text, "<library_nodes>", R"(<library_controllers><controller id="body"><skin source="#card">
      <bind_shape_matrix>1 0 0 0 0 1 0 700 0 0 1 0 0 0 0 1</bind_shape_matrix></skin></controller></library_controllers>
      <library_nodes>)");
  EXPECT_EQ(load("a.dae", text).at(0).material->name, "paint");
  EXPECT_THAT(scene_bounds(scene, 0).max, near(4, 7, 2));
}

TEST_F(Collada, AnImageWithNoPathCostsAWarning) {
  EXPECT_EQ(load("a.dae", replaced(seed_file("card.dae"), "image.tga", "")).size(), 4);
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("no path")));
}

TEST_F(Collada, AColourMayBeAReferenceThatItsMaterialSets) {
  std::string text = seed_file("card.dae");
  const std::size_t start = text.find("<diffuse>") + 9;
  text.replace(start, text.find("</diffuse>") - start, R"(<param ref="tint"/>)");
  text = replaced(text, "<profile_COMMON>",
                  R"(<profile_COMMON><newparam sid="tint"><float4>0.1 0.6 0.2 1</float4></newparam>)");
  EXPECT_THAT(load("a.dae", text).at(0).material->color.at(0), near(0.1, 0.6, 0.2));
  text.replace(text.find("/>", text.find("<instance_effect")), 2,
               R"(><setparam ref="tint"><float3>0.7 0.3 0</float3></setparam></instance_effect>)");
  EXPECT_THAT(load("a.dae", text).at(0).material->color.at(0), near(0.7, 0.3, 0));
}

TEST_F(Collada, DamageIsRefusedWithItsCause) {
  const auto with = [&](const std::string& old, const std::string& by) {
    return refusal("a.dae", replaced(seed_file("card.dae"), old, by));
  };
  EXPECT_THAT(with("count=\"12\"", "count=\"11\""), HasSubstr("line 10: <accessor> reads past"));
  EXPECT_THAT(with("</COLLADA>", ""), HasSubstr("cut short"));
  EXPECT_THAT(with("</visual_scene>", repeated("<node>", 300) + repeated("</node>", 300) + "</visual_scene>"),
              HasSubstr("nest deeper"));
}

TEST_F(Collada, AFileThatCrashesAssimpFailsAlone) {
  const std::string card = seed_file("card.dae");
  const std::string triangles =
      replaced(replaced(card, "polylist", "triangles"), "<vcount>4</vcount><p>0 1 2 3</p>", "<p>0 1 2</p>");
  EXPECT_THAT(refusal("a.dae", replaced(triangles, "</p>", "</p><p>0 2 3</p>")),
              HasSubstr("the process that read it crashed"));
  EXPECT_THAT(
      refusal("a.dae", replaced(card, "<node id=\"part\">", "<node id=\"part\"><instance_node url=\"#left\"/>")),
      HasSubstr("the process that read it"));
  EXPECT_EQ(load("a.dae", triangles).size(), 2);
}

TEST_F(Collada, AFileThatFillsTheMemoryFailsAlone) {
  // At a letter that is no digit, Assimp adds zeros to the list for ever.
  EXPECT_THAT(refusal("a.dae", replaced(seed_file("card.dae"), "<p>0 1", "<p>0 !")),
              HasSubstr("loading took more than"));
}

TEST_F(Collada, OnlyAssimpsFormatsNeedTheProgram) {
  worker_program = folder.path() / "absent";
  EXPECT_THAT(message_of([&] { load("a.dae", seed_file("card.dae")); }),
              HasSubstr("cannot start " + worker_program.string()));
  EXPECT_EQ(load("a.stl", seed_file("facet.stl")).size(), 1);
  worker_program.clear();
}

TEST_F(Fbx, NodesAreInMetresAndNotTurned) {
  const std::vector<Face> faces = load("a.fbx", seed_file("card.fbx"));
  ASSERT_EQ(faces.size(), 2);
  EXPECT_EQ(model.up, UpAxis::z);
  EXPECT_THAT(scene_bounds(scene, 0).max, near(4, 0, 2));
  EXPECT_THAT(faces[0].material->color.at(0), near(0.25, 0.5, 0.75));
}

TEST_F(Fbx, AModelMayHavePropertiesOfAnyType) {
  const std::string own = R"(P: "tint", "ColorAndAlpha", "", "AU",1,1,1,1
      P: "born", "KTime", "Time", "U",7
      P: "Lcl)";
  EXPECT_EQ(load("a.fbx", replaced(seed_file("card.fbx"), "P: \"Lcl", own)).size(), 2);
}

TEST_F(Fbx, BinaryFilesOfBothWidthsAndByteOrdersAreRead) {
  for (const auto& [version, big_endian] : {std::pair(7400, false), {7500, false}, {7400, true}, {7500, true}}) {
    const std::string file = binary_fbx_card(version, big_endian);
    const std::vector<Face> faces = load("a.fbx", file);
    ASSERT_EQ(faces.size(), 2);
    EXPECT_EQ(model.up, UpAxis::z);
    EXPECT_THAT(scene_bounds(scene, 0).max, near(4, 0, 2));
    EXPECT_EQ(texel(*faces[0].material), glm::ivec4(255, 0, 0, 255));
    EXPECT_THAT(refusal("a.fbx", file.substr(0, file.size() / 2)), HasSubstr("cut short"));
  }
}

TEST_F(Fbx, DamageIsRefused) {
  const std::string text = seed_file("card.fbx");
  EXPECT_THAT(refusal("a.fbx", text.substr(0, text.size() - 3)), HasSubstr("cut short"));
  EXPECT_NE(refusal("a.fbx", replaced(text, "C: \"OO\",1,2", "C: \"OO\",2,2")), "accepted");
  EXPECT_NE(refusal("a.fbx", replaced(text, "Layer: 0", "Layer:")), "accepted");
  EXPECT_NE(refusal("a.fbx", text + repeated("A: {\n", 100'000) + repeated("}\n", 100'000)), "accepted");
}

TEST_F(Collada, TwoListsOfIndicesEndNoProgram) {
  EXPECT_THAT(refusal("a.dae", replaced(seed_file("card.dae"), "</p>", "</p><p>0 1 2</p>")), HasSubstr("a.dae: "));
}

}  // namespace
}  // namespace cutrace
