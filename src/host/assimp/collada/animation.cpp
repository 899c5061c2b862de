#include "host/assimp/collada/animation.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "host/import/nodes.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

struct ColladaClip {
  std::vector<pugi::xml_node> channels;
  double start = 0;
};

/// The numbers that a channel drives: those of the element from `first` on.
struct ChannelTarget {
  pugi::xml_node element;
  std::size_t first = 0;
};

/// Reads an address such as `hip/matrix`, `hip/rotateX.ANGLE`, `hip/matrix(3)(0)` or `weights(2)`.
ChannelTarget find_target(std::string_view address, const ColladaIds& ids) {
  std::vector<std::size_t> indices;
  for (std::size_t at = 0; (at = address.find('(', at)) != std::string_view::npos;)
    std::from_chars(address.data() + ++at, address.data() + address.size(), indices.emplace_back());
  ChannelTarget target{.first = indices.empty() ? 0 : indices.size() == 1 ? indices[0] : indices[0] + 4 * indices[1]};
  address = address.substr(0, address.find('('));
  constexpr std::array<std::string_view, 4> members{".X", ".Y", ".Z", ".ANGLE"};
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!address.ends_with(members[i])) continue;
    address.remove_suffix(members[i].size());
    target.first = i;
  }
  target.element = ids.find(address.substr(0, address.find('/')));
  for (std::size_t at = address.find('/'); at != std::string_view::npos; at = address.find('/')) {
    address.remove_prefix(at + 1);
    const std::string sid(address.substr(0, address.find('/')));
    const pugi::xml_node child = target.element.find_child_by_attribute("sid", sid.c_str());
    const auto has_sid = [&](const pugi::xml_node& below) { return sid == below.attribute("sid").value(); };
    target.element = child ? child : target.element.find_node(has_sid);
  }
  if (std::string_view(target.element.name()) == "float_array") target.element = target.element.parent();
  return target;
}

/// Whether the element is part of a node's transform, or holds a morph's weights.
bool shapes_the_model(const pugi::xml_node& element) {
  const std::string_view owner = element.parent().name();
  return owner == "node" || owner == "morph";
}

/// A sampler's sources, from which the curve of each of its numbers is made.
class ColladaSampler {
 public:
  ColladaSampler(const pugi::xml_node& sampler, const ColladaIds& ids)
      : times_(ids.read(sampler, "INPUT")),
        values_(ids.read(sampler, "OUTPUT")),
        kinds_(ids.read(sampler, "INTERPOLATION")),
        handles_{ids.read(sampler, "IN_TANGENT"), ids.read(sampler, "OUT_TANGENT")} {}

  [[nodiscard]] std::size_t width() const { return values_.rows() > 0 ? values_.width : 0; }

  [[nodiscard]] Curve curve(std::size_t number, double start) const {
    Curve curve{std::vector<CurveKey>(std::min(times_.numbers.size(), values_.rows()))};
    std::vector<CurveKey>& keys = curve.keys;
    for (std::size_t i = 0; i < keys.size(); ++i)
      keys[i] = {times_.numbers[i], values_.numbers[i * values_.width + number]};
    const bool has_handles = std::min(handles_[0].rows(), handles_[1].rows()) >= keys.size() &&
                             std::min(handles_[0].width, handles_[1].width) >= values_.width;
    for (std::size_t i = 0; i + 1 < std::min(keys.size(), kinds_.words.size() + 1); ++i) {
      if (kinds_.words[i] == "STEP") keys[i].segment = Segment::step;
      if (kinds_.words[i] != "BEZIER" || !has_handles) continue;
      const double third = (keys[i + 1].time - keys[i].time) / 3;
      keys[i].segment = Segment::bezier;
      keys[i].out = handle(handles_[1], i, number, keys[i], third);
      keys[i + 1].in = handle(handles_[0], i + 1, number, keys[i + 1], -third);
    }
    for (CurveKey& key : keys) key.time -= start;
    return curve;
  }

 private:
  /// A handle is a time and a value. Older files give only the value, whose time is then `lead` from the key's.
  [[nodiscard]] glm::dvec2 handle(const ColladaSource& handles, std::size_t row, std::size_t number,
                                  const CurveKey& key, double lead) const {
    const double* own = &handles.numbers[row * handles.width];
    if (handles.width < 2 * values_.width) return {lead, own[number] - key.value};
    return {own[2 * number] - key.time, own[2 * number + 1] - key.value};
  }

  ColladaSource times_;
  ColladaSource values_;
  ColladaSource kinds_;
  std::array<ColladaSource, 2> handles_;
};

/// Adds the channels in and below an element.
void add_channels(const pugi::xml_node& owner, const ColladaIds& ids, ColladaClip& clip, FileClip& summary) {
  for (const pugi::xpath_node& found : owner.select_nodes(".//channel")) {
    const char* address = found.node().attribute("target").value();
    if (!shapes_the_model(find_target(address, ids).element)) continue;
    clip.channels.push_back(found.node());
    summary.targets.insert(address);
    for (const double time : ids.read(ids.find(found.node().attribute("source").value()), "INPUT").numbers)
      summary.duration = std::max(summary.duration, time - clip.start);
  }
}

/// The matrix of one element of a node's transform, or the identity for any other child of a node.
glm::dmat4 element_matrix(std::string_view kind, std::vector<double> numbers) {
  numbers.resize(16);
  const glm::dvec3 first = glm::make_vec3(numbers.data());
  const glm::dmat4 same(1);
  if (kind == "matrix") return glm::transpose(glm::make_mat4(numbers.data()));
  if (kind == "translate") return glm::translate(same, first);
  if (kind == "scale") return glm::scale(same, first);
  if (kind == "rotate" && first != glm::dvec3(0)) return glm::rotate(same, glm::radians(numbers[3]), first);
  if (kind != "lookat") return same;
  return glm::inverse(glm::lookAt(first, glm::make_vec3(&numbers[3]), glm::make_vec3(&numbers[6])));
}

/// Takes matrices apart into tracks. A shear is lost.
Transform matrix_tracks(std::span<const double> times, std::span<const glm::dmat4> matrices) {
  const auto scale = [&](std::size_t i) {
    const glm::dmat3 linear(matrices[i]);
    const double side = glm::determinant(linear) < 0 ? -1 : 1;
    return glm::dvec3(side * glm::length(linear[0]), glm::length(linear[1]), glm::length(linear[2]));
  };
  const auto orientation = [&](std::size_t i) {
    const glm::dvec3 sizes = scale(i);
    if (sizes.x * sizes.y * sizes.z == 0) return glm::dquat(1, 0, 0, 0);
    return glm::normalize(glm::quat_cast(glm::scale(matrices[i], 1.0 / sizes)));
  };
  return {.scale = sampled_track(times, scale),
          .orientation = sampled_track(times, orientation),
          .translate = sampled_track(times, [&](std::size_t i) { return glm::dvec3(matrices[i][3]); })};
}

/// The tracks of an element, of which the curves replace some stored numbers.
Transform element_tracks(std::string_view kind, std::vector<double> numbers, const std::map<std::size_t, Curve>& curves,
                         double end) {
  std::vector<double> times;
  for (const auto& [place, curve] : curves) add_key_times(curve, end, times);
  // Between its keys a matrix should turn, and not blend.
  times = (kind == "matrix" ? distinct_times : sample_times)(std::move(times));
  numbers.resize(16);
  std::vector<glm::dmat4> matrices;
  matrices.reserve(times.size());
  for (const double time : times) {
    for (const auto& [place, curve] : curves) {
      if (place < numbers.size()) numbers[place] = curve.at(time);
    }
    matrices.push_back(element_matrix(kind, numbers));
  }
  if (kind != "scale") return matrix_tracks(times, matrices);
  return {.scale = sampled_track(times, [&](std::size_t i) { return glm::dmat3(matrices[i]) * glm::dvec3(1); })};
}

}  // namespace

ColladaAnimation::ColladaAnimation(const pugi::xml_node& root, const ColladaIds& ids, Import& import) {
  std::vector<ColladaClip> clips;
  std::vector<FileClip> summaries;
  for (const pugi::xpath_node& found : root.select_nodes("library_animation_clips/animation_clip")) {
    const pugi::xml_node source = found.node();
    ColladaClip& clip = clips.emplace_back(ColladaClip{.start = source.attribute("start").as_double()});
    FileClip& summary =
        summaries.emplace_back(FileClip{source.attribute("name").as_string(source.attribute("id").value())});
    for (const pugi::xml_node& part : source.children("instance_animation"))
      add_channels(ids.find(part.attribute("url").value()), ids, clip, summary);
    const double stated = source.attribute("end").as_double() - clip.start;
    if (stated > 0 && stated < limits::frames) summary.duration = stated;
  }
  if (ColladaClip all; clips.empty()) {
    FileClip summary{"animation"};
    for (const pugi::xml_node& library : root.children("library_animations")) add_channels(library, ids, all, summary);
    if (all.channels.empty()) return;
    clips.push_back(std::move(all));
    summaries.push_back(std::move(summary));
  }
  for (const int clip : choose_clips(summaries, import)) {
    for (const pugi::xml_node& channel : clips[clip].channels)
      read_channel(channel, ids, clips[clip].start, summaries[clip].duration, import);
  }
}

void ColladaAnimation::read_channel(const pugi::xml_node& channel, const ColladaIds& ids, double start, double end,
                                    const Import& import) {
  const ChannelTarget target = find_target(channel.attribute("target").value(), ids);
  const ColladaSampler sampler(ids.find(channel.attribute("source").value()), ids);
  for (std::size_t number = 0; number < sampler.width(); ++number) {
    Curve curve = sampler.curve(number, start);
    if (curve.keys.empty()) return;
    repair_curve(curve, import);
    Channels& own = channels_[target.element];
    own.curves.try_emplace(target.first + number, std::move(curve));
    own.end = std::max(own.end, end);
  }
}

NodeMotion ColladaAnimation::node_motion(const pugi::xml_node& node, const Import& import) const {
  NodeMotion motion;
  glm::dmat4 still(1);  // This is the product of the elements since the last that moves.
  const auto add_still = [&] {
    if (still != glm::dmat4(1)) std::ranges::move(split_matrix(still, import), std::back_inserter(motion.transforms));
    still = glm::dmat4(1);
  };
  for (const pugi::xml_node& element : node.children()) {
    const std::vector<double> numbers = numbers_in(element);
    const glm::dmat4 stored = element_matrix(element.name(), numbers);
    motion.matrix *= stored;
    if (const auto found = channels_.find(element); found == channels_.end()) {
      still *= stored;
    } else {
      add_still();
      motion.transforms.push_back(element_tracks(element.name(), numbers, found->second.curves, found->second.end));
    }
  }
  if (!motion.transforms.empty()) add_still();
  return motion;
}

Number ColladaAnimation::number_track(const pugi::xml_node& source, std::size_t index, double stored) const {
  const auto found = channels_.find(source);
  if (found == channels_.end() || !found->second.curves.contains(index)) return stored;
  const Curve& curve = found->second.curves.at(index);
  std::vector<double> times;
  add_key_times(curve, found->second.end, times);
  times = sample_times(std::move(times));
  return sampled_track(times, [&](std::size_t i) { return curve.at(times[i]); });
}

}  // namespace cutrace
