// From a model file to its first sample, in time and peak memory, for a rolling terrain of a given number of triangles.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <string>
#include <vector>

#include "cutrace/load.h"
#include "cutrace/render.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

Mesh rolling_terrain(std::int64_t triangles) {
  const auto side = static_cast<unsigned>(std::ceil(std::sqrt(static_cast<double>(triangles) / 2))) + 1;
  Mesh mesh;
  for (unsigned i = 0; i < side * side; ++i) {
    const glm::vec2 at = glm::vec2(i % side, i / side) / static_cast<float>(side);
    mesh.positions.emplace_back(at.x, 0.1F * std::sin(19 * at.x) * std::cos(13 * at.y), at.y);
    if (i % side == 0 || i < side) continue;
    mesh.triangles.insert(mesh.triangles.end(), {{i, i - side, i - 1}, {i - 1, i - side, i - side - 1}});
  }
  return mesh;
}

template <class... Values>
void write_raw(std::ostream& out, const Values&... values) {
  (out.write(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
}

void write_obj(const Mesh& mesh, std::ostream& out) {
  for (const glm::vec3& p : mesh.positions) out << fmt::format("v {:.6f} {:.6f} {:.6f}\n", p.x, p.y, p.z);
  for (const glm::uvec3& t : mesh.triangles) out << fmt::format("f {} {} {}\n", t.x + 1, t.y + 1, t.z + 1);
}

void write_glb(const Mesh& mesh, std::ostream& out) {
  const std::size_t bytes = 12 * (mesh.positions.size() + mesh.triangles.size());
  std::string json = fmt::format(
      R"({{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}], "buffers": [{{"byteLength": {0}}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}],
      "bufferViews": [{{"buffer": 0, "byteLength": {0}}}],
      "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {1}}},
                    {{"bufferView": 0, "byteOffset": {2}, "componentType": 5125, "type": "SCALAR", "count": {3}}}]}})",
      bytes, mesh.positions.size(), 12 * mesh.positions.size(), 3 * mesh.triangles.size());
  json.append(-json.size() % 4, ' ');
  write_raw(out << "glTF", glm::uvec3(2, 28 + json.size() + bytes, json.size()));
  write_raw(out << "JSON" << json, static_cast<std::uint32_t>(bytes), "BIN");
  for (const glm::vec3& position : mesh.positions) write_raw(out, position);
  for (const glm::uvec3& triangle : mesh.triangles) write_raw(out, triangle);
}

void write_ply(const Mesh& mesh, std::ostream& out) {
  out << "ply\nformat binary_little_endian 1.0\nelement vertex " << mesh.positions.size()
      << "\nproperty float x\nproperty float y\nproperty float z\nelement face " << mesh.triangles.size()
      << "\nproperty list uchar uint vertex_indices\nend_header\n";
  for (const glm::vec3& position : mesh.positions) write_raw(out, position);
  for (const glm::uvec3& triangle : mesh.triangles) write_raw(out, '\3', triangle);
}

void write_stl(const Mesh& mesh, std::ostream& out) {
  write_raw(out << std::string(80, ' '), static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const glm::uvec3& t : mesh.triangles) {
    write_raw(out, glm::vec3(0), mesh.positions[t.x], mesh.positions[t.y], mesh.positions[t.z], std::uint16_t{0});
  }
}

/// Of the whole process, since the last call.
double take_peak_bytes() {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  return 1024 * kilobytes;
}

void first_sample(benchmark::State& state, const char* extension, void (*write)(const Mesh&, std::ostream&)) {
  const auto file = std::filesystem::temp_directory_path() / fmt::format("cutrace-terrain-{}.{}", getpid(), extension);
  {
    std::ofstream out(file, std::ios::binary);
    write(rolling_terrain(state.range(0)), out);
  }
  take_peak_bytes();
  for ([[maybe_unused]] auto iteration : state) {
    const ScopedTimer loading("load");
    const Scene scene = load_models({file}, {.film = {.width = 64, .height = 64, .spp = 1}});
    state.counters["load_ms"] = 1000 * loading.seconds();
    benchmark::DoNotOptimize(Renderer("cpu").render(scene));
  }
  state.counters["peak_bytes_per_triangle"] = take_peak_bytes() / static_cast<double>(state.range(0));
  std::filesystem::remove(file);
}

void at_two_sizes(benchmark::internal::Benchmark* run) {
  run->Arg(1'000'000)->Arg(10'000'000)->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(first_sample, glb, "glb", write_glb)->Apply(at_two_sizes);
BENCHMARK_CAPTURE(first_sample, obj, "obj", write_obj)->Apply(at_two_sizes);
BENCHMARK_CAPTURE(first_sample, ply, "ply", write_ply)->Apply(at_two_sizes);
BENCHMARK_CAPTURE(first_sample, stl, "stl", write_stl)->Apply(at_two_sizes);

}  // namespace
}  // namespace cutrace
