#include "host/import/scene_file/draft.h"

#include <fmt/core.h>

#include "host/import/import.h"
#include "host/import/nodes.h"
#include "host/import/scene_file/settings.h"
#include "host/system/limits.h"

namespace cutrace::scene_file {
namespace {

enum class ObjectType : std::uint8_t { sphere, quad, box, mesh, group, scatter, point_light, spot_light, sun };

/// What an object takes from the groups around it.
struct Inherited {
  int parent = -1;
  int material = -1;
  bool repainted = false;  ///< A scatter will replace its materials.
};

Packing read_packing(Fields& fields) {
  Packing packing;
  int seed = 0;
  fields.read("count", packing.count, {0, limits::scatter_count});
  fields.read("seed", seed, {0, 2e9});
  packing.seed = seed;
  fields.read("min", packing.region.min, coordinates);
  fields.read("max", packing.region.max, coordinates);
  fields.read("size", packing.sizes, positive);
  fields.read("gap", packing.gap, not_negative);
  fields.read("turn", packing.turn);
  packing.rest = packing.region.min.y == packing.region.max.y;
  fields.read("rest", packing.rest);
  return packing;
}

std::optional<std::string> read_clip(Fields& fields) {
  const auto clip = fields.find("clip");
  if (!clip) return std::nullopt;
  if (clip->is(JsonKind::string)) return std::string(clip->string());
  int number = 0;
  read_value(*clip, {0, 2e9}, number);
  return std::to_string(number);
}

class ObjectReader {
 public:
  ObjectReader(Draft& draft, MaterialReader& materials, Assets& assets)
      : draft_(draft), materials_(materials), assets_(assets) {}

  void read_list(Json list, const Inherited& inherited) {
    for (const Json item : list.expect(JsonKind::array)) read(item, inherited);
  }

  void read(Json json, Inherited inherited) {
    Fields fields(json);
    const auto type = static_cast<ObjectType>(
        fields.type({"sphere", "quad", "box", "mesh", "group", "scatter", "point_light", "spot_light", "sun"}));
    const auto name = fields.find("name");
    inherited.parent = add_placed_object(fields, inherited.parent);
    Object& object = draft_.objects.back();
    if (name) define(draft_.names, *name, inherited.parent, "object name");
    if (type != ObjectType::sun) {
      fields.read("visible", object.visible);
      fields.read("casts_shadow", object.casts_shadow);
    }
    if (type < ObjectType::point_light) {
      fields.read("shadow_catcher", object.shadow_catcher);
      if (const auto material = fields.find("material")) inherited.material = materials_.read(*material);
      object.material = inherited.material;
    }
    object.id = draft_.ids + 1;
    if (type != ObjectType::group && type != ObjectType::scatter) ++draft_.ids;

    // Reading children moves `object`.
    if (type == ObjectType::mesh) return read_mesh(json, fields, inherited);
    if (type == ObjectType::group) return read_group(fields, inherited);
    if (type == ObjectType::scatter) return read_scatter(json, fields, inherited);
    static const std::array<Shape, 9> shapes{Sphere(), Quad(), Box(), {}, {}, {}, PointLight(), SpotLight(), Sun()};
    read_shape(fields, object.shape = shapes.at(static_cast<std::size_t>(type)));
  }

 private:
  /// Adds an object with its transform, and returns its index. A matrix that shears puts a group above it.
  int add_placed_object(Fields& fields, int parent) {
    const auto add = [&](const Transform& transform) {
      return parent = append(draft_.objects, {.transform = transform, .parent = parent});
    };
    Transform transform;
    fields.read("scale", transform.scale);
    fields.read("rotate", transform.rotate, coordinates);
    fields.read("translate", transform.translate, coordinates);
    const auto matrix = fields.matrix({"scale", "rotate", "translate"});
    if (!matrix) return add(transform);
    std::ranges::for_each(split_matrix(*matrix), add);
    return parent;
  }

  ModelEdits read_edits(Fields& fields, const Inherited& own) {
    ModelEdits edits;
    fields.read("light_scale", edits.light_scale, not_negative);
    if (const auto named = fields.find("materials")) {
      for (const Json name : named->expect(JsonKind::object))
        edits.materials.emplace_back(name, materials_.read(name.value()));
    }
    // The object's own material would otherwise cover the named ones too.
    if (!edits.materials.empty()) edits.other_material = std::exchange(draft_.objects[own.parent].material, -1);
    return edits;
  }

  void read_mesh(Json json, Fields& fields, const Inherited& own) {
    ModelEdits edits = read_edits(fields, own);
    ModelOptions options{.materials = !edits.materials.empty() || (own.material < 0 && !own.repainted)};
    const auto file = fields.find("file");
    fields.read("smooth", options.smooth);
    options.clip = read_clip(fields);
    if (const auto variant = fields.find("variant")) options.variant = variant->string();
    fields.read("two_sided", options.two_sided);
    const MeshArrays arrays(fields);
    if (file || !arrays.any()) {
      fields.finish({"file"});
      if (arrays.any()) file->fail(R"(a mesh takes a "file" or its own vertices and triangles, not both)");
      draft_.models.push_back({json, own.parent, assets_.name_model(*file, std::move(options)), std::move(edits)});
      return;
    }
    fields.finish({"positions", "triangles"});
    for (const char* key : {"clip", "variant", "materials", "light_scale"}) {
      if (find_member(json, key)) fields.fail(key, R"(this needs a "file")");
    }
    Mesh mesh = arrays.read(options.smooth);
    if (const auto name = find_member(json, "name")) mesh.name = name->string();
    // A material that an object lays over its mesh would hide the colours of the vertices.
    if (!mesh.colors.empty()) {
      const int material = std::exchange(draft_.objects[own.parent].material, -1);
      mesh.materials.assign(mesh.triangles.size(), material >= 0 ? material : materials_.add(default_material(true)));
    }
    const bool has_faces = !mesh.triangles.empty();
    const MeshInstance instance{assets_.add_mesh(std::move(mesh))};
    if (has_faces) draft_.objects[own.parent].shape = instance;
  }

  void read_group(Fields& fields, const Inherited& own) {
    const auto children = fields.find("objects");
    fields.finish();
    if (children) read_list(*children, own);
  }

  void read_scatter(Json json, Fields& fields, const Inherited& own) {
    ScatterUse scatter{.place = json, .group = own.parent, .packing = read_packing(fields)};
    fields.read("avoid", scatter.avoid);
    const auto original = fields.find("object");
    const auto choices = fields.find("materials");
    fields.finish({"count", "min", "max"});
    const Packing& packing = scatter.packing;
    if (glm::any(glm::lessThan(packing.region.max, packing.region.min))) {
      fields.fail("max", R"("max" is below "min" on some axis)");
    }
    if (packing.sizes.y < packing.sizes.x) fields.fail("size", "expected [smallest, largest]");
    if (choices) scatter.materials = read_choices(*choices);

    scatter.original = std::make_unique<Draft>();
    if (original) {
      ObjectReader(*scatter.original, materials_, assets_)
          .read(*original, {-1, own.material, own.repainted || choices});
    } else {
      scatter.original->objects.push_back({.shape = Sphere{}, .material = own.material});
    }
    draft_.ids += packing.count;
    if (draft_.ids > limits::objects) json.fail(fmt::format("a scene may have at most {} objects", limits::objects));
    draft_.scatters.push_back(std::move(scatter));
  }

  std::vector<ScatterUse::Choice> read_choices(Json list) {
    if (list.expect(JsonKind::array).size() == 0)
      list.fail_expected(R"(at least one {"weight": ..., "material": ...})");
    std::vector<ScatterUse::Choice> choices;
    for (const Json item : list) {
      ScatterUse::Choice& choice = choices.emplace_back();
      Fields fields(item);
      fields.read("weight", choice.weight, positive);
      const auto material = fields.find("material");
      fields.finish({"material"});
      Random trial(0);
      choice.material = materials_.read(*material, &trial);
      if (trial != Random(0)) choice.redrawn = material;
    }
    return choices;
  }

  Draft& draft_;
  MaterialReader& materials_;
  Assets& assets_;
};

}  // namespace

Draft read_objects(Json list, MaterialReader& materials, Assets& assets) {
  Draft draft;
  // Room that stays untouched costs nothing, and growing would move these large records again and again.
  const std::size_t expected = std::min<std::size_t>(list.expect(JsonKind::array).size(), 1'000'000);
  draft.objects.reserve(expected);
  materials.reserve(expected);
  ObjectReader(draft, materials, assets).read_list(list, {});
  return draft;
}

}  // namespace cutrace::scene_file
