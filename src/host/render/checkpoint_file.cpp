#include "host/render/checkpoint_file.h"

#include <array>

#include "host/system/fail.h"
#include "host/system/fingerprint.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

struct CheckpointHeader {
  std::array<char, 16> magic{"cutrace samples"};
  std::uint64_t version = checkpoint_version();
  SampleIdentity identity;
  std::uint64_t body_checksum = 0;
  std::uint64_t own_checksum = 0;  // This tells a damaged header from that of another render.

  [[nodiscard]] std::uint64_t checksum() const {
    return Fingerprint().add(version, identity.scene, identity.settings, body_checksum).value();
  }
};

template <class T>
std::span<char> raw_bytes(std::span<T> values) {
  return {reinterpret_cast<char*>(values.data()), values.size_bytes()};
}

using CheckpointBody = std::vector<std::span<char>>;

/// From this version on, the body ends with what light paths have added.
constexpr std::uint64_t first_with_splats = 6;

CheckpointBody checkpoint_body(std::span<std::uint32_t> samples, std::span<glm::dvec4> sums,
                               AdaptiveSampler& adaptive) {
  return {raw_bytes(samples), raw_bytes(sums), raw_bytes(std::span(&adaptive.next_check, 1)),
          raw_bytes(std::span(adaptive.goals)), raw_bytes(std::span(adaptive.earlier))};
}

std::uint64_t body_checksum(const CheckpointBody& body) {
  Fingerprint checksum;
  for (const std::span<char> part : body) checksum.add_bytes({part.data(), part.size()});
  return checksum.value();
}

}  // namespace

void save_checkpoint(const std::filesystem::path& file, const SampleIdentity& identity, RenderBuffers& buffers) {
  const ScopedTimer timer("save checkpoint");
  CheckpointBody body = checkpoint_body(buffers.samples, buffers.host_sums(), buffers.adaptive);
  std::vector<device::SplatSum> splats = buffers.splats.download();
  body.insert(body.end(), {raw_bytes(std::span(&buffers.splats.count, 1)), raw_bytes(std::span(splats))});
  CheckpointHeader header{.identity = identity, .body_checksum = body_checksum(body)};
  header.own_checksum = header.checksum();
  OutputFile output(file);
  output.write({reinterpret_cast<const char*>(&header), sizeof header});
  for (const std::span<char> part : body) output.write({part.data(), part.size()});
  output.sync();
  output.commit();
}

CheckpointReader::CheckpointReader(std::filesystem::path file) : file_(std::move(file)) {
  std::error_code error;
  if (!is_regular_file(file_, error)) refuse("a checkpoint must be a regular file");
  input_.open(file_, std::ios::binary);
  if (!input_) refuse("the checkpoint cannot be opened");

  const CheckpointHeader expected;
  CheckpointHeader header{.magic{}};
  read(raw_bytes(std::span(&header, 1)));
  if (header.magic != expected.magic) refuse("this is not the checkpoint of a single picture");
  if (header.version < 1 || header.version > expected.version) {
    refuse(fmt::format("the checkpoint has version {}, and this program reads versions 1 to {}", header.version,
                       expected.version));
  }
  if (header.own_checksum != header.checksum()) refuse("the checkpoint is damaged");
  version_ = header.version;
  identity_ = header.identity;
  body_checksum_ = header.body_checksum;
}

bool CheckpointReader::knows_sampling() const { return version_ >= first_with_splats; }

void CheckpointReader::refuse(std::string_view cause, std::string_view other_way) const {
  fail("{}: {}. It is left as it is: remove it or name another checkpoint{}", file_.string(), cause, other_way);
}

void CheckpointReader::check_settings(const SampleIdentity& expected) const {
  if (identity_.settings != expected.settings)
    refuse(
        "the checkpoint was made with other settings (size, region, seed, bounces, filter, alpha, clamp, noise or "
        "sampling)");
}

void CheckpointReader::check_scene(const SampleIdentity& expected, const ResumedRender& render) const {
  constexpr std::string_view as_saved = ", or add --as-saved to write the picture that it holds";
  if (identity_.scene != expected.scene) {
    refuse(
        "the checkpoint is of another scene, or of another time in it, or an earlier release drew this scene otherwise",
        as_saved);
  }
  if (const auto change = drawing_change_since(version_, render))
    refuse(fmt::format("an earlier release drew this scene otherwise: {}", *change), as_saved);
}

void CheckpointReader::read_samples(RenderBuffers& buffers) {
  // The buffers count as empty until the whole file has proved sound.
  buffers.reset(buffers.layout());
  std::vector<std::uint32_t> samples = buffers.samples;
  AdaptiveSampler adaptive = buffers.adaptive;
  const std::span<glm::dvec4> sums = buffers.host_sums();
  CheckpointBody body = checkpoint_body(samples, sums, adaptive);
  for (const std::span<char> part : body) read(part);
  SplatBuffer::Count count;
  std::vector<device::SplatSum> splats;
  if (version_ >= first_with_splats) {
    read(body.emplace_back(raw_bytes(std::span(&count, 1))));
    const FilmLayout& layout = buffers.layout();
    if (count.scale > 0) splats.resize(std::size_t{1} * layout.region.width * layout.region.height * layout.views);
    read(body.emplace_back(raw_bytes(std::span(splats))));
  }
  if (!input_) refuse("the checkpoint is damaged: it is cut short");
  if (input_.peek() != std::ifstream::traits_type::eof() || body_checksum(body) != body_checksum_) {
    refuse("the checkpoint is damaged: its checksum is wrong");
  }
  if (sums.data() != buffers.sums) buffers.device().upload(buffers.sums, sums.data(), sums.size_bytes());
  buffers.samples = std::move(samples);
  buffers.adaptive = std::move(adaptive);
  // Samples that had no light paths found all of the caustics themselves, so light paths count as none for them.
  if (version_ < first_with_splats) count.samples = static_cast<std::uint32_t>(std::lround(buffers.mean_samples()));
  buffers.splats.count = count;
  buffers.splats.upload(splats);
}

}  // namespace cutrace
