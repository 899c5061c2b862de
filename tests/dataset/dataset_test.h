#pragma once

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "host/import/image_file.h"
#include "render/pixels.h"
#include "support/listing.h"
#include "support/program.h"

namespace cutrace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

/// A box from `low` to `high`, whose faces look outward.
inline std::string box_obj(const glm::dvec3& low = glm::dvec3(0), const glm::dvec3& high = {1, 2, 4}) {
  std::string text;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::dvec3 point = glm::mix(low, high, glm::dvec3(corner & 1, corner >> 1 & 1, corner >> 2));
    text += fmt::format("v {} {} {}\n", point.x, point.y, point.z);
  }
  return text + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
}

struct DatasetTest : ProgramTest {
  /// The models, with small defaults that `more` may override.
  static Words command(const Words& models, const std::string& output = "out", const Words& more = {}) {
    return Words{"dataset", "-o", output, "--device", "cpu", "--size", "16x16", "--spp", "4", "--views", "2"} + models +
           more;
  }

  /// Boxes of different shapes, in the folder "models".
  void write_boxes(int count) const {
    for (int i = 0; i < count; ++i) folder.write(fmt::format("models/{:02}.obj", i), box_obj({0, 0, 0}, {1, 1 + i, 3}));
  }

  [[nodiscard]] json read_json(const std::string& name) const { return json::parse(content(name)); }

  [[nodiscard]] json stats_of(const Words& words, int status = 0) const {
    const Outcome outcome = run(words + Words{"--stats", "stats.json"});
    EXPECT_EQ(outcome.status, status) << outcome.errors;
    return read_json("stats.json");
  }

  /// By model, none of which may have two lines.
  [[nodiscard]] std::map<std::string, json> report(const std::string& output = "out") const {
    std::map<std::string, json> lines;
    std::istringstream text(content(output + "/report.jsonl"));
    for (std::string line; std::getline(text, line);) {
      const json entry = json::parse(line);
      EXPECT_TRUE(lines.emplace(entry.at("model"), entry).second) << line;
    }
    return lines;
  }

  /// A hash of each file, hidden ones too, and the report without its seconds.
  [[nodiscard]] std::map<std::string, std::size_t> tree(const std::string& output) const {
    std::map<std::string, std::size_t> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(file(output))) {
      const std::string bytes = entry.is_directory() ? "" : read_file(entry.path());
      files[entry.path().lexically_relative(file(output))] = std::hash<std::string>()(bytes);
    }
    std::map<std::string, json> lines = report(output);
    for (auto& [model, line] : lines) line.erase("seconds");
    files["report.jsonl"] = std::hash<std::string>()(json(lines).dump());
    return files;
  }
};

}  // namespace cutrace
