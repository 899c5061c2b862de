#include "host/render/checkpoint_file.h"

#include <array>
#include <cstddef>
#include <fstream>

#include "host/system/fail.h"
#include "host/system/fingerprint.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

struct CheckpointHeader {
  std::array<char, 16> magic{"cutrace samples"};
  std::uint64_t version = 1;
  RenderIdentity identity;
  std::uint64_t body_checksum = 0;
  std::uint64_t own_checksum = 0;  // Tells a damaged header from that of another render.

  [[nodiscard]] std::uint64_t checksum() const {
    return Fingerprint().add(version, identity.scene, identity.settings, body_checksum).value();
  }
};

template <class T>
std::span<char> raw_bytes(std::span<T> values) {
  return {reinterpret_cast<char*>(values.data()), values.size_bytes()};
}

std::array<std::span<char>, 5> checkpoint_body(RenderBuffers& buffers) {
  AdaptiveSampler& adaptive = buffers.adaptive;
  return {raw_bytes(buffers.film.samples()), raw_bytes(buffers.film.sums()),
          raw_bytes(std::span(&adaptive.next_check, 1)), raw_bytes(std::span(adaptive.goals)),
          raw_bytes(std::span(adaptive.earlier))};
}

std::uint64_t body_checksum(RenderBuffers& buffers) {
  Fingerprint checksum;
  for (const std::span<char> part : checkpoint_body(buffers)) checksum.add_bytes({part.data(), part.size()});
  return checksum.value();
}

}  // namespace

std::uint64_t settings_fingerprint(const TraceSettings& settings, const RenderOptions& options) {
  const FilmLayout& layout = settings.layout;
  return Fingerprint()
      .add(layout.width, layout.height, layout.region.x, layout.region.y, layout.region.width, layout.region.height)
      .add(settings.seed, settings.max_bounces, settings.clamp, settings.filter, settings.transparent, options.noise)
      .value();
}

void save_checkpoint(const std::filesystem::path& file, const RenderIdentity& identity, RenderBuffers& buffers) {
  const ScopedTimer timer("save checkpoint");
  CheckpointHeader header{.identity = identity, .body_checksum = body_checksum(buffers)};
  header.own_checksum = header.checksum();
  OutputFile output(file);
  output.write({reinterpret_cast<const char*>(&header), sizeof header});
  for (const std::span<char> part : checkpoint_body(buffers)) output.write({part.data(), part.size()});
  output.sync();
  output.commit();
}

void load_checkpoint(const std::filesystem::path& file, const RenderIdentity& identity, RenderBuffers& buffers) {
  const auto refuse = [&](std::string_view cause) {
    fail("{}: {}. It is left as it is: remove it or name another checkpoint", file.string(), cause);
  };
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (status.type() == std::filesystem::file_type::not_found) return;
  if (!is_regular_file(status)) refuse("a checkpoint must be a regular file");
  std::ifstream input(file, std::ios::binary);
  if (!input) refuse("the checkpoint cannot be opened");
  const auto read = [&](std::span<char> part) { input.read(part.data(), static_cast<std::streamsize>(part.size())); };

  const CheckpointHeader expected;
  CheckpointHeader header{.magic{}};
  read(raw_bytes(std::span(&header, 1)));
  if (header.magic != expected.magic) refuse("this is not the checkpoint of a single picture");
  if (header.version != expected.version) {
    refuse(fmt::format("the checkpoint has version {}, and this program reads version {}", header.version,
                       expected.version));
  }
  if (header.own_checksum != header.checksum()) refuse("the checkpoint is damaged");
  if (header.identity.settings != identity.settings) {
    refuse("the checkpoint was made with other settings (size, region, seed, bounces, filter, alpha, clamp or noise)");
  }
  if (header.identity.scene != identity.scene) refuse("the checkpoint is of another scene, or of another time in it");
  for (const std::span<char> part : checkpoint_body(buffers)) read(part);
  if (!input) refuse("the checkpoint is damaged: it is cut short");
  if (input.peek() != std::ifstream::traits_type::eof() || body_checksum(buffers) != header.body_checksum) {
    refuse("the checkpoint is damaged: its checksum is wrong");
  }
}

}  // namespace cutrace
