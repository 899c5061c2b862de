#include "host/job/dataset/stored_options.h"

#include <nlohmann/json.hpp>

#include "host/job/dataset/file_state.h"
#include "host/job/dataset/folder_search.h"

namespace cutrace {
namespace {

constexpr std::string_view file_name = ".cutrace-options.json";
constexpr std::size_t largest_file = 65536;

/// These never change. An option that a later release adds goes here too, with the value that gives what 0.1.0 did,
/// since a data set that has stored nothing for an option gets this value.
OptionValues first_defaults() {
  return {{"size", "512x512"},   {"spp", "64"},          {"max-bounces", "8"},   {"filter", "box"},
          {"exposure", "0"},     {"tonemap", "neutral"}, {"seed", "0"},          {"views", "24"},
          {"layout", "sphere"},  {"fov", "40"},          {"format", "png"},      {"fbx-axes", "up"},
          {"two-sided", "true"}, {"pose", "rest"},       {"file-lights", "true"}};
}

OptionValues read_values(const nlohmann::json& json) {
  OptionValues values = first_defaults();
  for (auto& [name, value] : values) value = json.value(name, value);
  return values;
}

}  // namespace

StoredOptions read_stored_options(const std::filesystem::path& data_set, const OptionValues& todays_defaults) {
  const std::optional<ModelRecord> finished = any_finished_model(data_set);
  if (!finished) return {todays_defaults, todays_defaults};
  try {
    const nlohmann::json json = nlohmann::json::parse(file_start(data_set / file_name, largest_file));
    return {read_values(json.at("defaults")), read_values(json.at("options")), json.at("settings"),
            json.at("cutrace_format"), true};
  } catch (const nlohmann::json::exception&) {
    // Release 0.1.0 wrote no such file. If a later one's is lost and this guess is wrong, the run is refused.
    const OptionValues defaults = finished->is_old() ? first_defaults() : todays_defaults;
    return {defaults, defaults, 0, 1, true};
  }
}

void write_stored_options(const std::filesystem::path& data_set, const StoredOptions& stored) {
  const nlohmann::ordered_json json{{"cutrace_format", stored.format},
                                    {"options", stored.options},
                                    {"defaults", stored.defaults},
                                    {"settings", stored.settings}};
  const std::string text = json.dump(2) + "\n";
  if (file_start(data_set / file_name, largest_file) != text) write_synced(data_set / file_name, text);
}

void store_current_format(const std::filesystem::path& data_set) {
  auto json = nlohmann::ordered_json::parse(file_start(data_set / file_name, largest_file), nullptr, false);
  if (!json.is_object()) return;
  json["cutrace_format"] = dataset_format;
  write_synced(data_set / file_name, json.dump(2) + "\n");
}

}  // namespace cutrace
