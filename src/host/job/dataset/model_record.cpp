#include "host/job/dataset/model_record.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "host/import/words.h"
#include "host/job/dataset/dataset_job.h"
#include "host/system/fingerprint.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

/// Escapes a path, which may hold any bytes, since JSON holds only UTF-8.
std::string percent_escaped(std::string_view path) {
  std::string text;
  for (const unsigned char byte : path) {
    text += byte >= 0x80 || byte == '%' ? fmt::format("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
  }
  return text;
}

std::uint64_t stamp_of(const std::filesystem::path& model, const std::vector<std::string>& sources) {
  Fingerprint stamp;
  const auto add = [&](const std::filesystem::path& file) {
    std::error_code absent;
    stamp.add(file_size(file, absent), last_write_time(file, absent).time_since_epoch().count());
  };
  add(model);
  for (const std::string& source : sources) add(model.parent_path() / source);
  return stamp.value();
}

}  // namespace

void ModelRecord::stamp_files(const std::vector<std::filesystem::path>& files) {
  const std::filesystem::path folder = std::filesystem::path(model).parent_path();
  for (const std::filesystem::path& file : files) {
    std::error_code gone;
    sources.push_back(canonical(file, gone).lexically_proximate(folder));
  }
  stamp = stamp_of(model, sources);
}

bool ModelRecord::matches_files(const std::filesystem::path& model_path) const {
  return stamp == stamp_of(model_path, sources);
}

std::string ModelRecord::json() const {
  nlohmann::ordered_json json{{"cutrace_format", dataset_format},
                              {"model", percent_escaped(model)},
                              {"settings", settings},
                              {"sources", nlohmann::ordered_json::array()},
                              {"stamp", stamp},
                              {"repairs", repairs},
                              {"warnings", warnings}};
  for (const std::string& source : sources) json["sources"].push_back(percent_escaped(source));
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::optional<ModelRecord> read_model_record(const std::filesystem::path& file) {
  if (std::error_code absent; !is_regular_file(symlink_status(file, absent))) return std::nullopt;
  try {
    const nlohmann::json json = nlohmann::json::parse(read_file(file));
    ModelRecord record{.model = path_from_uri(json.at("model").get<std::string>())};
    if (json.at("cutrace_format") != dataset_format) return record;
    json.at("settings").get_to(record.settings);
    json.at("stamp").get_to(record.stamp);
    json.at("repairs").get_to(record.repairs);
    json.at("warnings").get_to(record.warnings);
    for (const nlohmann::json& source : json.at("sources"))
      record.sources.push_back(path_from_uri(source.get<std::string>()));
    return record;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace cutrace
