#include "host/job/dataset/contact_sheet.h"

#include <stb_easy_font.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "host/import/image_file.h"
#include "host/job/dataset/folder_search.h"
#include "host/system/fail.h"
#include "host/system/read_file.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

constexpr int sheet_gap = 6;
constexpr int label_height = 14;

void fill_rectangle(Image& sheet, glm::ivec2 low, glm::ivec2 high, const glm::vec3& color) {
  for (int y = low.y; y < high.y; ++y)
    std::fill_n(&sheet.pixels[std::size_t{1} * y * sheet.width + low.x], high.x - low.x, glm::vec4(color, 1));
}

/// The font has only ASCII. A text that is too long loses its start, since names differ at their ends.
void draw_label(Image& sheet, glm::ivec2 corner, int width, std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  while (stb_easy_font_width(text.data()) > width) text.erase(0, 1);
  // Each rectangle is four corners, of which the first and the third are opposite.
  std::vector<glm::vec4> corners(64 * text.size());
  const int count = stb_easy_font_print(0, 3, text.data(), nullptr, corners.data(),
                                        static_cast<int>(corners.size() * sizeof corners[0]));
  for (int i = 0; i < count; ++i)
    fill_rectangle(sheet, corner + glm::ivec2(corners[4 * i]), corner + glm::ivec2(corners[4 * i + 2]),
                   glm::vec3(0.9F));
}

/// Scales a view to fit the square, and lays it over a pattern against which white and black models both show.
void draw_view(Image& sheet, glm::ivec2 corner, int side, const Image& view) {
  const glm::ivec2 size(view.width, view.height);
  const glm::ivec2 shown = glm::max(size * side / std::max(size.x, size.y), 1);
  for (int y = 0; y < shown.y; ++y) {
    for (int x = 0; x < shown.x; ++x) {
      const glm::ivec2 low = glm::ivec2(x, y) * size / shown;
      const glm::ivec2 high = glm::max(glm::ivec2(x + 1, y + 1) * size / shown, low + 1);
      glm::vec4 mean(0);
      for (int row = low.y; row < high.y; ++row) {
        for (int column = low.x; column < high.x; ++column) mean += view.pixels[std::size_t{1} * row * size.x + column];
      }
      mean /= (high.x - low.x) * (high.y - low.y);
      const glm::ivec2 at = corner + (side - shown) / 2 + glm::ivec2(x, y);
      fill_rectangle(sheet, at, at + 1, glm::vec3(mean) + (1 - mean.a) * ((x / 8 + y / 8) % 2 == 0 ? 0.16F : 0.2F));
    }
  }
}

/// The files of so many of a model's frames, or of all if it has fewer. Throws Error.
std::vector<std::filesystem::path> chosen_views(const std::filesystem::path& folder, std::size_t count) try {
  const nlohmann::json frames = nlohmann::json::parse(read_file(folder / transforms_name)).at("frames");
  std::vector<std::filesystem::path> files(std::min(count, frames.size()));
  for (std::size_t i = 0; i < files.size(); ++i) {
    const nlohmann::json& frame = frames.at((2 * i + 1) * frames.size() / (2 * files.size()));
    files[i] = folder / std::filesystem::path(frame.at("file_path").get<std::string>()).filename();
  }
  return files;
} catch (const nlohmann::json::exception&) {
  fail("{}: it is damaged", (folder / transforms_name).string());
}

std::vector<std::string> chosen_models(const std::vector<std::string>& all, const SheetOptions& options) {
  const std::size_t count = std::min<std::size_t>(options.models, all.size());
  const std::size_t pages = (all.size() + count - 1) / count;
  if (std::cmp_greater(options.page.value_or(1), pages))
    fail_usage("there is no page {}: the last is {}", *options.page, pages);
  std::vector<std::string> chosen;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t index = options.page ? (*options.page - 1) * count + i : i * all.size() / count;
    if (index < all.size()) chosen.push_back(all[index]);
  }
  return chosen;
}

}  // namespace

ContactSheet make_contact_sheet(const std::filesystem::path& data_set, const SheetOptions& options) {
  std::vector<std::string> all;
  visit_finished_models(data_set, [&](const ModelFolder& folder) {
    all.push_back(folder.name());
    return true;
  });
  if (all.empty()) fail("{}: it is no data set with a finished model", data_set.string());
  std::ranges::sort(all);
  const std::vector<std::string> names = chosen_models(all, options);

  // The sheet is about half as wide again as it is high.
  const auto count = static_cast<int>(names.size());
  const glm::ivec2 block(options.views * options.side + sheet_gap, options.side + label_height + sheet_gap);
  const int columns = std::clamp(static_cast<int>(std::lround(std::sqrt(1.5 * count * block.y / block.x))), 1, count);
  const glm::ivec2 size = block * glm::ivec2(columns, (count + columns - 1) / columns) + sheet_gap;
  if (1.0 * size.x * size.y > 1e8)
    fail_usage("the sheet would be {}x{}, and may have 100 million pixels: show fewer models or views", size.x, size.y);
  Image sheet{size.x, size.y, std::vector(std::size_t{1} * size.x * size.y, glm::vec4(0.02F, 0.02F, 0.02F, 1))};

  std::vector<std::string> faults(count);
  tbb::parallel_for(0, count, [&](int model) {
    const glm::ivec2 corner = block * glm::ivec2(model % columns, model / columns) + sheet_gap;
    draw_label(sheet, corner + glm::ivec2(0, options.side), block.x - sheet_gap, names[model]);
    glm::ivec2 place = corner;
    try {
      for (const std::filesystem::path& file : chosen_views(data_set / names[model], options.views)) {
        draw_view(sheet, place, options.side, load_image(file));
        place.x += options.side;
      }
    } catch (const Error& error) {
      fill_rectangle(sheet, place, place + options.side, {0.8F, 0, 0});
      faults[model] = error.what();
    }
  });
  std::erase(faults, "");
  return {{.color = std::move(sheet), .tonemap = Tonemap::none}, names.size(), all.size(), faults};
}

}  // namespace cutrace
