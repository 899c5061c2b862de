#include "host/bake/indexes.h"

#include <tbb/parallel_for.h>

#include "host/accel/encode.h"
#include "host/accel/mesh_box.h"
#include "host/accel/triangle_items.h"
#include "host/bake/geometry.h"

namespace cutrace {
namespace {

using device::Kind;

/// How many primitives the pieces have, or 0 if any needs the trees' hook for alpha.
std::uint32_t loose_count(std::span<const Piece> pieces, const MaterialBaker& materials) {
  const bool cut_out =
      std::ranges::any_of(pieces, [&](const Piece& piece) { return materials.may_cut_out(piece.material); });
  return cut_out || pieces.empty() ? 0 : pieces.back().range.end() - pieces.front().range.first;
}

Aabb instance_box(const PosedInstances& instances, const device::Instance& instance, std::span<const Aabb> hull) {
  Aabb box;
  for (const Aabb& part : hull) box.add(instances.sweep(instance, part));
  return box;
}

}  // namespace

IndexBaker::IndexBaker(const Scene& scene, const Plan& plan, const BakeOptions& options, std::span<const Face> faces,
                       const MaterialBaker& materials, Block& block, SceneView& view)
    : options_(options), forms_(plan.forms.size()), form_boxes_(plan.forms.size()) {
  const std::size_t start = block.size();
  view.index.accel = options.accel;
  tbb::parallel_for(std::size_t{0}, forms_.size(), [&](std::size_t i) {
    for (const glm::vec3& position : plan.forms[i].mesh->positions) form_boxes_[i].add(position);
  });
  if (options.accel == Accel::wide) {
    build_trees(plan, faces, materials, block, view);
  } else {
    build_mesh_boxes(scene, plan, block, view);
  }
  summary_.bytes = block.size() - start;
  fixed_summary_ = summary_;
}

std::uint32_t IndexBaker::encode(const WideTree& tree, Kind kind, Block& block, const SceneView& view) {
  summary_.nodes += tree.nodes.size();
  return (options_.format == TreeFormat::plain ? encode_plain : encode_compressed)(tree, kind, {block, view}, block);
}

void IndexBaker::add_root(const WideTree& tree, Kind kind, Block& block, SceneView& view) {
  if (tree.nodes.empty()) return;
  device::Index& index = view.index;
  Aabb box = tree.box;
  if (index.root_count > 0) box.add({to_lanes(index.min), to_lanes(index.max)});
  index.min = from_lanes(box.low);
  index.max = from_lanes(box.high);
  index.roots[index.root_count++] = encode(tree, kind, block, view);
  view.features |= device::feature::trees;
}

void IndexBaker::build_trees(const Plan& plan, std::span<const Face> faces, const MaterialBaker& materials,
                             Block& block, SceneView& view) {
  const std::uint32_t sphere_count = view.spheres.size - 1;
  view.index.loose_quads = loose_count(std::span(plan.quads).first(plan.loose_quads), materials);
  view.index.loose_spheres = loose_count(std::span(plan.spheres).first(plan.loose_spheres), materials);
  const std::uint32_t world_end = plan.meshes.empty() ? view.first_triangle : plan.meshes.back().range.end();

  // The world's triangles, spheres and quads, in the order of Kind, and then the forms.
  constexpr std::size_t world_trees = 3;
  const auto kind_of = [](std::size_t job) { return job < world_trees ? static_cast<Kind>(job) : Kind::triangle; };
  std::vector<WideTree> trees(world_trees + forms_.size());
  tbb::parallel_for(std::size_t{0}, trees.size(), [&](std::size_t job) {
    const LeafRule rule = leaf_rule(options_.format, kind_of(job));
    std::vector<BuildItem> items;
    if (kind_of(job) == Kind::triangle) {
      const PrimitiveRange world{view.first_triangle, world_end - view.first_triangle};
      items = triangle_items({block, view}, job < world_trees ? world : plan.forms[job - world_trees].range, rule);
    } else if (kind_of(job) == Kind::sphere) {
      for (std::uint32_t i = view.index.loose_spheres; i < sphere_count; ++i)
        items.emplace_back(box_around(block[view.spheres][i]), view.quads.size + i);
    } else {
      for (std::uint32_t i = view.index.loose_quads; i < faces.size(); ++i) items.emplace_back(box_around(faces[i]), i);
    }
    if (!items.empty()) trees[job] = build_wide_tree(std::move(items), rule);
  });
  for (std::size_t job = 0; job < trees.size(); ++job) {
    const WideTree tree = std::move(trees[job]);
    if (job < world_trees) {
      add_root(tree, kind_of(job), block, view);
    } else {
      FormIndex& form = forms_[job - world_trees];
      form.root = encode(tree, Kind::triangle, block, view);
      for (const WideChild& child : tree.nodes[0].children()) form.hull.push_back(child.box);
    }
  }
}

void IndexBaker::build_mesh_boxes(const Scene& scene, const Plan& plan, Block& block, SceneView& view) {
  std::vector<device::MeshBox> boxes;
  std::vector<std::uint32_t> entries;
  const auto add = [&](const Mesh& mesh, const PrimitiveRange& range) {
    const device::MeshBox& box = boxes.emplace_back(make_mesh_box({block, view}, range, options_.accel, entries));
    summary_.meshes.push_back({mesh.name, range.count, box.boxed != 0, box.octants[8] - box.octants[0]});
  };
  for (const Piece& piece : plan.meshes)
    add(scene.meshes[std::get<MeshInstance>(scene.objects[piece.object].shape).mesh], piece.range);
  view.index.world_meshes = static_cast<std::uint32_t>(boxes.size());
  for (std::size_t i = 0; i < forms_.size(); ++i) {
    forms_[i].root = static_cast<std::uint32_t>(boxes.size());
    add(*plan.forms[i].mesh, plan.forms[i].range);
  }
  view.index.meshes = block.append(boxes);
  view.index.octant_entries = block.append(entries);
  view.features |= device::feature::mesh_boxes;
}

void IndexBaker::pose(const PosedInstances& instances, Block& block, SceneView& view) {
  view.poses = block.append(instances.poses);
  view.instances = block.append(instances.records);
  if (view.instances.size > 0) view.features |= device::feature::instances;
  if (view.poses.size > 0) view.features |= device::feature::motion;
  std::vector<BuildItem> items(options_.accel == Accel::wide ? view.instances.size : 0);
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, view.instances.size, 1024), [&](const auto& range) {
    for (std::uint32_t i = range.begin(); i < range.end(); ++i) {
      device::Instance& instance = block[view.instances][i];
      if (instance.root == device::none) continue;
      const bool sphere = instance.root == device::sphere_root;
      if (!items.empty())
        items[i] = {
            instance_box(instances, instance, sphere ? std::span(&unit_sphere_box, 1) : forms_[instance.root].hull), i};
      if (!sphere) instance.root = forms_[instance.root].root;
    }
  });
  std::erase_if(items, [](const BuildItem& item) { return item.box.empty(); });
  const std::size_t start = block.size();
  summary_.nodes = fixed_summary_.nodes;
  if (!items.empty()) add_root(build_wide_tree(std::move(items), {}), Kind::instance, block, view);
  summary_.bytes = fixed_summary_.bytes + block.size() - start;
}

IndexSummary IndexBaker::summary() const { return summary_; }

}  // namespace cutrace
