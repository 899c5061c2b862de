#include <algorithm>

#include "host/import/assimp/assimp_scene.h"
#include "host/import/assimp/ply_survey.h"
#include "host/import/formats.h"
#include "host/import/geometry/vertices.h"
#include "host/import/texture_set.h"

namespace cutrace {
namespace {

bool varies(const std::vector<glm::vec3>& colors) {
  return std::ranges::adjacent_find(colors, std::not_equal_to{}) != colors.end();
}

/// MeshLab writes both kinds of colour, and leaves the one that is not in use all alike.
bool shows_face_colors(const PlySurvey& survey) {
  if (survey.face_colors.empty() || survey.vertex_colors.empty()) return !survey.face_colors.empty();
  return varies(survey.face_colors) || (!varies(survey.vertex_colors) && survey.face_colors[0] != glm::vec3(1));
}

/// Gives each corner of each face a vertex of its own, to hold what belongs to the face.
void split_corners(aiMesh& source, const PlySurvey& survey, Mesh& mesh) {
  const std::vector<glm::vec4> face_colors =
      shows_face_colors(survey) ? scan_colors(survey.face_colors) : std::vector<glm::vec4>();
  Mesh split{.name = mesh.name, .origin = mesh.origin, .uvs = survey.corner_uvs};
  for (unsigned face = 0; face < source.mNumFaces; ++face) {
    for (unsigned& vertex : std::span(source.mFaces[face].mIndices, source.mFaces[face].mNumIndices)) {
      if (!mesh.normals.empty()) split.normals.push_back(mesh.normals[vertex]);
      if (!mesh.uvs.empty() && survey.corner_uvs.empty()) split.uvs.push_back(mesh.uvs[vertex]);
      if (!face_colors.empty() || !mesh.colors.empty()) {
        split.colors.push_back(face_colors.empty() ? mesh.colors[vertex] : face_colors[face]);
      }
      vertex = append(split.positions, mesh.positions[vertex]);
    }
  }
  if (!split.uvs.empty()) split.uvs.resize(split.positions.size(), glm::vec2(0));
  mesh = std::move(split);
}

/// One material for each of the header's textures, after the default.
void set_ply_materials(const aiMesh& source, const PlySurvey& survey, Mesh& mesh, Import& import) {
  std::vector<Material>& materials = import.scene.materials;
  materials.push_back(default_material(!mesh.colors.empty()));
  const std::filesystem::path folder = import.file.parent_path();
  const std::span<const std::string> names = mesh.uvs.empty() ? std::span<const std::string>() : survey.textures;
  TextureSet textures(import);
  for (const std::string& name : names) textures.add_file(name, folder);
  textures.decode();
  for (const std::string& name : names) {
    const int bitmap = textures.bitmap(name, folder);
    materials.push_back(bitmap < 0 ? Material(materials[0]) : matte(name, glm::dvec3(1)));
    materials.back().texture(Slot::color).bitmap = bitmap;
  }
  for (unsigned face = 0; face < source.mNumFaces; ++face) {
    const double texture = survey.face_textures.empty() ? 0 : survey.face_textures[face];
    const int material =
        texture >= 0 && texture < static_cast<double>(names.size()) ? static_cast<int>(texture) + 1 : 0;
    mesh.materials.insert(mesh.materials.end(), std::max(source.mFaces[face].mNumIndices, 2U) - 2, material);
  }
  prefer_textures_to_colors(mesh, materials);
}

}  // namespace

void read_ply(std::string bytes, Import& import) {
  PlySurvey survey = survey_ply(std::exchange(bytes, {}), import);
  const AssimpScene scene(std::exchange(survey.plain, {}), "ply", import);
  aiMesh& source = *scene->mMeshes[0];
  if (source.mNumVertices != survey.positions.size() || source.mNumFaces != survey.faces) {
    import.refuse("cannot be read: its elements do not match its header");
  }
  Mesh mesh = vertices_of(source);
  mesh.name = import.file.filename().string();
  set_positions(mesh, survey.positions);
  mesh.colors = scan_colors(survey.vertex_colors);
  check_faces(source, import);
  if (shows_face_colors(survey) || !survey.corner_uvs.empty()) split_corners(source, survey, mesh);
  add_faces(source, mesh);
  check_triangle_count(mesh.triangles.size(), import);
  if (import.options.materials) set_ply_materials(source, survey, mesh, import);
  import.model.objects.push_back({.shape = MeshInstance{append(import.scene.meshes, std::move(mesh))}});
}

}  // namespace cutrace
