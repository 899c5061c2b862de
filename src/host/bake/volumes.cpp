#include "host/bake/volumes.h"

#include <glm/gtc/constants.hpp>
#include <map>

#include "device/portable.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {
namespace {

/// Integrals over some triangles. By the divergence theorem, a closed surface has no net normal, and each axis gives
/// the same volume. Unlike a count of edges, that test allows for seams and small holes.
struct SurfaceMoments {
  glm::dvec3 normal{0};
  glm::dmat3 flux{0};  // The integral of the outer product of the normal and the position.
  Bounds box;

  void add(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
    const glm::dvec3 across = glm::cross(b - a, c - a) * 0.5;
    normal += across;
    flux += glm::outerProduct(across, (a + b + c) / 3.0);
    for (const glm::dvec3& corner : {a, b, c}) box.add(corner);
  }

  [[nodiscard]] double volume() const {
    return (flux[0][0] + flux[1][1] + flux[2][2] - glm::dot(normal, box.center())) / 3;
  }

  /// Whether the surface faces outward, and its holes are worth less than that share of its volume.
  [[nodiscard]] bool is_closed(double tolerance) const {
    const glm::dvec3 size = glm::max(box.max - box.min, 1e-30);
    const glm::dmat3 excess = flux - glm::outerProduct(normal, box.center()) - glm::dmat3(volume());
    double error = glm::dot(glm::abs(normal), size);
    for (int axis = 0; axis < 3; ++axis) error += std::abs(excess[axis][axis]);
    return error < tolerance * volume();
  }
};

/// The primitives of one object that have one material, and that may bound a volume.
struct ClosedShape {
  const ObjectPrimitives* entry;
  std::uint32_t instance;
  std::uint32_t material;
  double own_size;  // This one is in the object's own space.
  double scale;
  Bounds box;
  bool ball;
  bool tracked;
};

constexpr double everywhere = 1e30;

class ShapeFinder {
 public:
  ShapeFinder(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
              const MaterialBaker& materials, std::span<const std::uint32_t> primitive_materials)
      : scene_(scene), plan_(plan), matrices_(matrices), primitive_materials_(primitive_materials) {
    for (std::uint32_t i = 0; i < materials.size(); ++i) roles_.push_back(materials.volume_role(i));
  }

  /// With no glass and no medium, the shapes need no look.
  [[nodiscard]] bool is_needed() const {
    return std::ranges::any_of(roles_, [](const VolumeRole& role) { return role.may_bound || role.has_medium; });
  }

  void add(const ObjectPrimitives& entry, std::uint32_t instance, std::vector<ClosedShape>& shapes) {
    if (entry.material != device::none && !matters(entry.material)) return;
    const Shape& shape = scene_.objects[entry.object].shape;
    const bool ball = std::holds_alternative<Sphere>(shape);
    const auto* placed = std::get_if<MeshInstance>(&shape);
    const Mesh& mesh =
        placed != nullptr ? scene_.meshes[placed->mesh] : unit_mesh(!std::holds_alternative<Quad>(shape));
    const glm::dmat4 matrix = unit_shape_to_device(scene_, plan_, entry.object, matrices_[entry.object], 0);
    for (const auto& [material, moments] : measure(entry, mesh)) {
      const VolumeRole& role = roles_[material];
      const bool closed = moments.is_closed(role.has_medium ? 0.25 : 0.03);
      if (role.has_medium && !(closed && role.may_bound)) refuse(entry.object, material, closed);
      if (!closed) continue;
      shapes.push_back(
          {&entry, instance, material, ball ? 4 * glm::pi<double>() / 3 : moments.volume(),
           std::abs(glm::determinant(glm::dmat3(matrix))),
           moves(entry) ? Bounds{glm::dvec3(-everywhere), glm::dvec3(everywhere)} : moved(moments.box, ball, matrix),
           ball && !moves(entry) && is_similarity(matrix), role.has_medium || role.attenuates});
    }
  }

 private:
  using ByMaterial = std::map<std::uint32_t, SurfaceMoments>;

  [[nodiscard]] bool matters(std::uint32_t material) const {
    return roles_[material].may_bound || roles_[material].has_medium;
  }

  [[nodiscard]] bool moves(const ObjectPrimitives& entry) const {
    const auto is_it = [&](const ObjectPrimitives& other) { return &other == &entry; };
    return plan_.moving[entry.object] || std::ranges::any_of(plan_.deforming_in_world(), is_it);
  }

  static Bounds moved(const Bounds& own, bool ball, const glm::dmat4& matrix) {
    const glm::dvec3 center = matrix * glm::dvec4(ball ? glm::dvec3(0) : own.center(), 1);
    glm::dvec3 half(0);
    for (int axis = 0; axis < 3; ++axis) {
      const glm::dvec3 along(matrix[axis]);
      half += ball ? along * along : glm::abs(along) * (own.max[axis] - own.min[axis]) * 0.5;
    }
    if (ball) half = glm::sqrt(half);
    half += 1e-5 * (glm::length(half) + glm::length(center));  // Faces that are this near may tie.
    return {center - half, center + half};
  }

  /// Copies of a mesh share their measures.
  const ByMaterial& measure(const ObjectPrimitives& entry, const Mesh& mesh) {
    const auto [known, is_new] = measured_.try_emplace({&mesh, entry.material, entry.material_offset});
    for (std::uint32_t i = 0; is_new && i < mesh.triangles.size(); ++i) {
      const std::uint32_t material =
          entry.material != device::none ? entry.material : primitive_materials_[entry.range.first + i];
      const glm::uvec3& at = mesh.triangles[i];
      if (matters(material))
        known->second[material].add(mesh.positions[at.x], mesh.positions[at.y], mesh.positions[at.z]);
    }
    return known->second;
  }

  [[noreturn]] static void refuse(int object, std::uint32_t material, bool closed) {
    if (!closed) fail("the scene's object {}: a medium needs a closed shape whose faces point outward", object);
    if (material >= device::max_volume_materials)
      fail("the scene's object {}: only the first {} materials may have a medium", object,
           device::max_volume_materials);
    fail(
        "the scene's object {}: every ray must meet a shape that holds a medium, so it cannot have an opacity, be "
        "one-sided or hidden, or cast no shadow",
        object);
  }

  const Scene& scene_;
  const Plan& plan_;
  const std::vector<glm::dmat4>& matrices_;
  std::span<const std::uint32_t> primitive_materials_;
  std::vector<VolumeRole> roles_;
  std::map<std::tuple<const Mesh*, std::uint32_t, std::uint32_t>, ByMaterial> measured_;
};

bool may_touch(const ClosedShape& a, const ClosedShape& b) {
  if (a.ball && b.ball) {
    const double radii = (a.box.max.x - a.box.min.x + b.box.max.x - b.box.min.x) / 2;
    // Spheres that meet in a point only share no face.
    return glm::distance(a.box.center(), b.box.center()) < radii * (1 - 1e-4);
  }
  return glm::all(glm::lessThanEqual(glm::max(a.box.min, b.box.min), glm::min(a.box.max, b.box.max)));
}

/// Marks the shapes that may touch another, and returns whether there are any. If they are too crowded to sort out
/// quickly, all are marked.
bool track_touching(std::vector<ClosedShape>& shapes) {
  std::ranges::sort(shapes, {}, [](const ClosedShape& shape) { return shape.box.min.x; });
  bool touching = false;
  std::size_t tests_left = 200 * shapes.size();
  for (auto shape = shapes.begin(); shape != shapes.end(); ++shape) {
    for (auto other = shape + 1; other != shapes.end() && other->box.min.x <= shape->box.max.x; ++other) {
      if (--tests_left == 0) {
        for (ClosedShape& each : shapes) each.tracked = true;
        return true;
      }
      if (may_touch(*shape, *other)) touching = shape->tracked = other->tracked = true;
    }
  }
  return touching;
}

/// A size whose low bits are the shape's number, so that equal shapes differ.
float numbered_size(double size, std::size_t number) {
  constexpr std::uint32_t low_bits = 0x7fff;
  const auto rounded = static_cast<float>(std::clamp(size, 1e-18, 1e18));
  return device::as_float((device::as_bits(rounded) & ~low_bits) | (number & low_bits));
}

void write_sizes(const Plan& plan, const ClosedShape& shape, std::size_t number, const SceneBuffer& buffer,
                 const SceneView& view) {
  const ObjectPrimitives& entry = *shape.entry;
  const bool instanced = shape.instance != device::none;
  if (instanced) {
    const double size = entry.material != device::none ? shape.own_size * shape.scale : shape.scale;
    buffer[view.volumes.instance_sizes][shape.instance] = numbered_size(size, number);
    if (entry.material != device::none) return;
  }
  const std::span<float> sizes = buffer[view.volumes.primitive_sizes];
  const std::span<const std::uint32_t> materials = buffer[view.primitive_materials];
  const std::size_t steps = instanced && plan.has_steps(entry) ? plan.deformation_steps : 1;
  const float size = numbered_size(shape.own_size * (instanced ? 1 : shape.scale), number);
  for (std::size_t i = entry.range.first; i < entry.range.first + steps * entry.range.count; ++i) {
    if (materials[i] != shape.material) continue;
    if (sizes[i] > 0) return;  // Another copy of the mesh has written them.
    sizes[i] = size;
  }
}

}  // namespace

Bounds bake_volumes(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                    const MaterialBaker& materials, SceneBuffer& buffer, SceneView& view) {
  ShapeFinder finder(scene, plan, matrices, materials, buffer[view.primitive_materials]);
  if (!finder.is_needed()) return {};
  std::vector<ClosedShape> shapes;
  for (const auto* list : {&plan.quads, &plan.spheres, &plan.meshes}) {
    for (const ObjectPrimitives& entry : *list) finder.add(entry, device::none, shapes);
  }
  for (std::uint32_t i = 0; i < plan.instances.size(); ++i) finder.add(plan.instances[i], i, shapes);
  const bool touching = track_touching(shapes);
  std::erase_if(shapes, [](const ClosedShape& shape) { return !shape.tracked; });
  if (shapes.empty()) return {};

  view.volumes.touching = touching || std::ranges::any_of(scene.materials, may_be_pane);
  view.volumes.primitive_sizes = buffer.append<float>(plan.primitive_count);
  view.volumes.instance_sizes = buffer.append<float>(plan.instances.size());
  Bounds media;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    write_sizes(plan, shapes[i], i, buffer, view);
    if (materials.volume_role(shapes[i].material).has_medium) media.add(shapes[i].box);
  }
  return media;
}

void find_lamps_in_media(const Bounds& box, const device::LightNode& root, device::Volumes& volumes) {
  for (std::uint32_t i = 0; i < root.count && volumes.scatter; ++i) {
    const glm::dvec3 center(root.center[0][i], root.center[1][i], root.center[2][i]);
    if (root.finite[i] == 0 || glm::distance(center, glm::clamp(center, box.min, box.max)) > root.radius[i]) continue;
    volumes.lit = true;
    if (volumes.lamp_count < volumes.lamps.size()) volumes.lamps[volumes.lamp_count++] = {center, root.radius[i]};
  }
}

}  // namespace cutrace
