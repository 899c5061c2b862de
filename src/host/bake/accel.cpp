#include "host/bake/accel.h"

#include <tbb/parallel_for.h>

#include "host/accel/encode.h"
#include "host/accel/mesh_box.h"
#include "host/accel/triangle_refs.h"
#include "host/bake/coplanar.h"
#include "host/bake/geometry.h"

namespace cutrace {
namespace {

using device::PrimitiveKind;

/// Counts the objects' primitives. It gives 0 if any needs an alpha test, which only BVH traversal makes.
std::uint32_t brute_force_count(std::span<const ObjectPrimitives> parts, const MaterialBaker& materials) {
  const bool cut_out =
      std::ranges::any_of(parts, [&](const ObjectPrimitives& entry) { return materials.may_cut_out(entry.material); });
  return cut_out ? 0 : range_of(parts).count;
}

/// Returns how many of the first `count` quads have one order from both sides, as the loop over them needs. Two
/// coplanar lamps of which each shows on one side have not, so the BVH takes the second, and the quads after it.
std::uint32_t ordered_quads(std::span<const Face> faces, std::uint32_t count, const MaterialBaker& materials,
                            std::span<const std::uint32_t> primitive_materials) {
  const auto emits = [&](std::uint32_t i) { return materials.may_emit(primitive_materials[i]); };
  const auto shining_side = [&](std::uint32_t i) {
    return materials.emits_only_forward(primitive_materials[i]) ? faces[i].front() : glm::dvec3(0);
  };
  for (std::uint32_t i = 0; i < count; ++i) {
    for (std::uint32_t j = 0; j < i && emits(i); ++j) {
      const bool alike = shining_side(i) == shining_side(j) || glm::dot(shining_side(i), shining_side(j)) > 0;
      if (emits(j) && !alike && are_coplanar(faces[i], faces[j])) return i;
    }
  }
  return count;
}

Aabb instance_box(const PosedInstances& instances, const device::Instance& instance, std::span<const Aabb> hull) {
  Aabb box;
  for (const Aabb& part : hull) box.add(instances.sweep(instance, part));
  return box;
}

}  // namespace

AccelBaker::AccelBaker(const Scene& scene, const Plan& plan, const BakeOptions& options, std::span<const Face> faces,
                       const MaterialBaker& materials, SceneBuffer& buffer, SceneView& view)
    : scene_(scene),
      plan_(plan),
      options_(options),
      blas_(plan.instanced_meshes.size()),
      blas_boxes_(plan.instanced_meshes.size()) {
  const std::size_t start = buffer.size();
  view.accel.type = options.accel;
  tbb::parallel_for(std::size_t{0}, plan.rigid_meshes(), [&](std::size_t i) {
    for (const glm::vec3& position : plan.instanced_meshes[i].mesh->positions) blas_boxes_[i].add(position);
  });
  if (options.accel == Accel::wide) {
    build_bvhs(plan, faces, materials, buffer, view);
    prepare_deforming_bvhs();
  } else {
    write_mesh_boxes(false, buffer, view);
  }
  summary_.bytes = buffer.size() - start;
  fixed_summary_ = summary_;
}

std::uint32_t AccelBaker::encode(const WideBvh& bvh, PrimitiveKind kind, SceneBuffer& buffer, const SceneView& view) {
  summary_.nodes += bvh.nodes.size();
  return (options_.layout == BvhLayout::floats ? encode_floats : encode_compressed)(bvh, kind, {buffer, view}, buffer);
}

void AccelBaker::add_root(const WideBvh& bvh, PrimitiveKind kind, SceneBuffer& buffer, SceneView& view) {
  if (bvh.nodes.empty()) return;
  device::AccelView& accel = view.accel;
  Aabb box = bvh.box;
  if (accel.root_count > 0) box.add({to_lanes(accel.min), to_lanes(accel.max)});
  accel.min = from_lanes(box.low);
  accel.max = from_lanes(box.high);
  accel.roots[accel.root_count++] = encode(bvh, kind, buffer, view);
  view.features |= device::feature::bvh;
}

void AccelBaker::build_bvhs(const Plan& plan, std::span<const Face> faces, const MaterialBaker& materials,
                            SceneBuffer& buffer, SceneView& view) {
  const std::uint32_t sphere_count = view.spheres.size - 1;
  const std::uint32_t few_quads = brute_force_count(std::span(plan.quads).first(plan.brute_force_quads), materials);
  view.accel.brute_force_quads = ordered_quads(faces, few_quads, materials, buffer[view.primitive_materials]);
  view.accel.brute_force_spheres =
      brute_force_count(std::span(plan.spheres).first(plan.brute_force_spheres), materials);

  // There is a BVH for the world's triangles, spheres and quads, and then one for each rigid instanced mesh.
  constexpr std::size_t world_bvhs = 3;
  const auto kind_of = [](std::size_t job) {
    return job < world_bvhs ? static_cast<PrimitiveKind>(job) : PrimitiveKind::triangle;
  };
  std::vector<WideBvh> bvhs(world_bvhs + plan.rigid_meshes());
  tbb::parallel_for(std::size_t{0}, bvhs.size(), [&](std::size_t job) {
    const LeafRule rule = leaf_rule(options_.layout, kind_of(job));
    std::vector<PrimitiveRef> items;
    if (kind_of(job) == PrimitiveKind::triangle) {
      const PrimitiveRange world = range_of(std::span(plan.meshes).first(plan.still_meshes));
      items =
          triangle_refs({buffer, view}, job < world_bvhs ? world : plan.instanced_meshes[job - world_bvhs].range, rule);
    } else if (kind_of(job) == PrimitiveKind::sphere) {
      for (std::uint32_t i = view.accel.brute_force_spheres; i < sphere_count; ++i)
        items.emplace_back(box_around(buffer[view.spheres][i]), view.quads.size + i);
    } else {
      for (std::uint32_t i = view.accel.brute_force_quads; i < faces.size(); ++i)
        items.emplace_back(box_around(faces[i]), i);
    }
    if (!items.empty()) bvhs[job] = build_wide_bvh(std::move(items), rule);
  });
  for (std::size_t job = 0; job < bvhs.size(); ++job) {
    const WideBvh bvh = std::move(bvhs[job]);
    if (job < world_bvhs) {
      add_root(bvh, kind_of(job), buffer, view);
    } else {
      Blas& instanced_mesh = blas_[job - world_bvhs];
      instanced_mesh.root = encode(bvh, PrimitiveKind::triangle, buffer, view);
      for (const WideChild& child : bvh.nodes[0].children()) instanced_mesh.hull.push_back(child.box);
    }
  }
}

void AccelBaker::prepare_deforming_bvhs() {
  using Parts = std::vector<DeformingBvh::Part>;
  const LeafRule rule = leaf_rule(options_.layout, PrimitiveKind::triangle);
  Parts in_world;
  in_world.reserve(plan_.deforming_in_world().size());
  for (const ObjectPrimitives& entry : plan_.deforming_in_world())
    in_world.push_back({&mesh_of(scene_, entry), entry.object});
  if (!in_world.empty()) deforming_world_.emplace(scene_, plan_, std::move(in_world), rule);
  deforming_.reserve(plan_.deforming_meshes.size());
  for (const DeformingMesh& entry : plan_.deforming_meshes)
    deforming_.emplace_back(scene_, plan_, Parts{{entry.mesh}}, rule);
}

/// Writes the boxes and the entries that the view has once more, with those of the meshes that deform, or of the
/// others.
void AccelBaker::write_mesh_boxes(bool deforming, SceneBuffer& buffer, SceneView& view) {
  std::vector boxes(buffer[view.accel.meshes].begin(), buffer[view.accel.meshes].end());
  std::vector entries(buffer[view.accel.octant_entries].begin(), buffer[view.accel.octant_entries].end());
  const auto world = static_cast<std::uint32_t>(plan_.meshes.size());
  boxes.resize(world + blas_.size());
  const auto write = [&](std::size_t index, const Mesh& mesh, const PrimitiveRange& range) {
    const device::MeshBox& box = boxes[index] = make_mesh_box({buffer, view}, range, options_.accel, entries);
    summary_.meshes.push_back({mesh.name, range.count, box.boxed != 0, box.octants[8] - box.octants[0]});
  };
  for (std::uint32_t i = 0; i < world; ++i) {
    if ((i >= plan_.still_meshes) == deforming) write(i, mesh_of(scene_, plan_.meshes[i]), plan_.meshes[i].range);
  }
  for (std::uint32_t i = 0; i < blas_.size(); ++i) {
    const auto& [mesh, range, material_offset] = plan_.instanced_meshes[i];
    blas_[i].root = world + i;
    if ((i >= plan_.rigid_meshes()) == deforming) write(world + i, *mesh, range);
  }
  view.accel.world_meshes = world;
  view.accel.meshes = buffer.append(boxes);
  view.accel.octant_entries = buffer.append(entries);
  view.features |= device::feature::mesh_boxes;
}

void AccelBaker::set_deformed_boxes(std::span<const Aabb> boxes) {
  // An instance knows its mesh by the first step, so that step's box must hold them all.
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    Aabb& all = blas_boxes_[plan_.deforming_meshes[i / plan_.deformation_steps].first_step];
    if (i % plan_.deformation_steps == 0) all = {};
    all.add(boxes[i]);
  }
}

void AccelBaker::refit_bvhs(double time, SceneBuffer& buffer, SceneView& view) {
  if (deforming_world_) {
    deforming_world_->start_frame(time, {buffer, view}, range_of(plan_.deforming_in_world()));
    add_root(deforming_world_->bvh(), PrimitiveKind::triangle, buffer, view);
  }
  for (std::size_t step = 0; step < plan_.deformation_steps; ++step) {
    tbb::parallel_for(std::size_t{0}, deforming_.size(), [&](std::size_t i) {
      const PrimitiveRange& range = plan_.instanced_meshes[plan_.deforming_meshes[i].first_step + step].range;
      if (step == 0) return deforming_[i].start_frame(time, {buffer, view}, range);
      deforming_[i].refit({buffer, view}, range);
    });
    for (std::size_t i = 0; i < deforming_.size(); ++i) {
      const WideBvh& bvh = deforming_[i].bvh();
      const std::size_t first = plan_.deforming_meshes[i].first_step;
      blas_[first + step].root = encode(bvh, PrimitiveKind::triangle, buffer, view);
      std::vector<Aabb>& hull = blas_[first].hull;
      if (step == 0) hull.assign(bvh.nodes[0].count, {});
      for (std::size_t child = 0; child < hull.size(); ++child) hull[child].add(bvh.nodes[0].slots[child].box);
    }
  }
}

void AccelBaker::pose_deforming_meshes(double time, SceneBuffer& buffer, SceneView& view) {
  const std::size_t start = buffer.size();
  if (options_.accel == Accel::wide) {
    refit_bvhs(time, buffer, view);
  } else {
    write_mesh_boxes(true, buffer, view);
  }
  summary_.bytes += buffer.size() - start;
  if (plan_.deformation_steps == 1) return;
  view.features |= device::feature::motion;
  for (const DeformingMesh& entry : plan_.deforming_meshes) {
    const auto roots = buffer.append<std::uint32_t>(plan_.deformation_steps);
    std::ranges::transform(std::span(blas_).subspan(entry.first_step, roots.size), buffer[roots].begin(), &Blas::root);
    blas_[entry.first_step].step_roots = static_cast<std::uint32_t>(roots.offset / sizeof(device::BufferLine));
  }
}

void AccelBaker::pose(const PosedInstances& instances, double time, SceneBuffer& buffer, SceneView& view) {
  summary_ = fixed_summary_;
  if (plan_.anything_deforms()) pose_deforming_meshes(time, buffer, view);
  view.poses = buffer.append(instances.poses);
  view.instances = buffer.append(instances.records);
  if (view.instances.size > 0) view.features |= device::feature::instances;
  if (view.poses.size > 0) view.features |= device::feature::motion;
  std::vector<PrimitiveRef> items(options_.accel == Accel::wide ? view.instances.size : 0);
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, view.instances.size, 1024), [&](const auto& range) {
    for (std::uint32_t i = range.begin(); i < range.end(); ++i) {
      device::Instance& instance = buffer[view.instances][i];
      if (instance.root == device::none) continue;
      const bool sphere = instance.root == device::sphere_root;
      if (!items.empty())
        items[i] = {
            instance_box(instances, instance, sphere ? std::span(&unit_sphere_box, 1) : blas_[instance.root].hull), i};
      if (sphere) continue;
      instance.step_roots = blas_[instance.root].step_roots;
      instance.root = blas_[instance.root].root;
    }
  });
  std::erase_if(items, [](const PrimitiveRef& item) { return item.box.empty(); });
  const std::size_t start = buffer.size();
  if (!items.empty()) add_root(build_wide_bvh(std::move(items), {}), PrimitiveKind::instance, buffer, view);
  summary_.bytes += buffer.size() - start;
}

AccelSummary AccelBaker::summary() const { return summary_; }

}  // namespace cutrace
