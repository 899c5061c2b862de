#include "host/job/dataset/model_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/image/picture_files.h"
#include "host/import/words.h"
#include "host/system/fingerprint.h"

namespace cutrace {
namespace {

/// Escapes a path, which may hold any bytes, since JSON holds only UTF-8.
std::string percent_escaped(const std::string& path) {
  std::string text;
  for (const unsigned char byte : path) {
    text += byte >= 0x80 || byte == '%' ? fmt::format("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
  }
  return text;
}

std::vector<std::string> escaped_paths(std::vector<std::string> paths) {
  std::ranges::transform(paths, paths.begin(), percent_escaped);
  return paths;
}

std::vector<std::string> read_paths(const nlohmann::json& list) {
  auto paths = list.get<std::vector<std::string>>();
  for (std::string& path : paths) path = path_from_uri(path);
  return paths;
}

ModelFiles read_files(const nlohmann::json& json) {
  return {json.at("views"), json.at("endings"), json.at("mesh"), json.value("splits", false),
          json.at("sizes"), json.at("content")};
}

/// A record says what may be removed, so it must name nothing outside its folder.
bool is_plausible(const ModelFiles& files) {
  return files.views <= most_views && std::ranges::none_of(files.endings, [](const std::string& ending) {
           return ending.find('/') != std::string::npos;
         });
}

/// Fills in what release 0.1.0 did not store. The first of its sources is the model itself.
void complete_old_record(ModelRecord& record) {
  const std::filesystem::path path = record.old_path = record.model;
  record.model = path.filename();
  record.place = ModelEntry{.path = path}.place();
  Fingerprint stamp;
  const auto add = [&](const std::filesystem::path& file) {
    std::error_code absent;
    stamp.add(file_size(file, absent), last_write_time(file, absent).time_since_epoch().count());
  };
  add(path);
  std::vector<std::string>& files = record.sources.files;
  for (const std::string& file : files) add(path.parent_path() / file);
  record.old_stamp_holds = stamp.value() == record.sources.stamp;
  const std::set<std::string> others(files.begin() + (files.empty() ? 0 : 1), files.end());
  files.assign(others.begin(), others.end());
}

}  // namespace

std::string split_file_name(std::string_view split) { return fmt::format("transforms_{}.json", split); }

void add_figures(const std::optional<ModelFigures>& figures, nlohmann::ordered_json& json) {
  const auto add = [&](const char* key, auto member) {
    json[key] = figures ? nlohmann::ordered_json(*figures.*member) : nullptr;
  };
  add("triangles", &ModelFigures::triangles);
  add("materials", &ModelFigures::materials);
  add("duration", &ModelFigures::duration);
  add("coverage", &ModelFigures::coverage);
}

std::set<std::string> ModelFiles::names() const {
  std::set<std::string> names{std::string(transforms_name)};
  if (mesh) names.emplace(mesh_name);
  if (splits) std::ranges::transform(split_names, std::inserter(names, names.end()), split_file_name);
  for (int view = 0; view < views; ++view) {
    for (const std::string& ending : endings) names.insert(view_file_name(view, ending));
  }
  return names;
}

ModelFiles files_of(const DatasetJob& job) {
  ModelFiles files{.views = job.frame_count(), .mesh = job.setup.mesh, .splits = job.splits.has_value()};
  for (const std::filesystem::path& file : picture_files(job.folder / job.view_name(0), job.render.aovs, job.save)) {
    const std::string name = file.filename();
    files.endings.push_back(name.substr(name.find('.')));
  }
  if (job.camera_files) files.endings.emplace_back(camera_ending);
  return files;
}

std::string ModelRecord::json() const {
  const nlohmann::ordered_json written{{"views", files.views}, {"endings", files.endings},
                                       {"mesh", files.mesh},   {"splits", files.splits},
                                       {"sizes", files.sizes}, {"content", files.content}};
  nlohmann::ordered_json json{{"cutrace_format", dataset_format},
                              {"model", percent_escaped(model)},
                              {"place", place},
                              {"settings", settings},
                              {"sources", escaped_paths(sources.files)},
                              {"missing", escaped_paths(sources.missing)},
                              {"own_content", sources.own_content},
                              {"content", sources.content},
                              {"stamp", sources.stamp},
                              {"files", written},
                              {"repairs", repairs},
                              {"warnings", warnings}};
  add_figures(figures, json);
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::optional<ModelRecord> parse_model_record(std::string_view text) {
  if (text.empty()) return std::nullopt;
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    ModelRecord record{.model = path_from_uri(json.at("model").get<std::string>()),
                       .settings = json.at("settings"),
                       .sources = {.files = read_paths(json.at("sources")), .stamp = json.at("stamp")},
                       .repairs = json.at("repairs"),
                       .warnings = json.at("warnings")};
    if (json.at("cutrace_format") > dataset_format) record.settings = 0;
    if (!json.contains("content")) {
      complete_old_record(record);
      return record;
    }
    record.place = json.at("place");
    record.sources.missing = read_paths(json.at("missing"));
    record.sources.own_content = json.at("own_content");
    record.sources.content = json.at("content");
    record.files = read_files(json.at("files"));
    if (json.contains("triangles") && !json.at("triangles").is_null())
      record.figures = {json.at("triangles"), json.at("materials"), json.at("duration"), json.at("coverage")};
    return is_plausible(record.files) ? std::optional(record) : std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace cutrace
