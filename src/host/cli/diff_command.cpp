#include <cmath>

#include "cutrace/save.h"
#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/image/difference.h"
#include "host/import/image_file.h"
#include "host/job/output_check.h"
#include "host/system/fail.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

int run_diff(const Arguments& arguments, Console& /*console*/) {
  const std::vector<std::filesystem::path>& files = arguments.operands();
  if (files.size() != 2) fail_usage("diff takes two images, not {}", files.size());
  const double exposure = arguments.number("exposure", -100.0, 100.0).value_or(0);
  const std::optional<std::filesystem::path> output = arguments.text("output");
  if (output) check_outputs({&*output, 1}, files);

  const Image image = load_stored_image(files[0]);
  const Image reference = load_stored_image(files[1]);
  if (image.width != reference.width || image.height != reference.height) {
    fail("{} is {}x{}, but {} is {}x{}", files[0].string(), image.width, image.height, files[1].string(),
         reference.width, reference.height);
  }
  Difference difference = compare_images(image, reference);
  if (output) save({.color = std::move(difference.picture), .exposure = exposure, .tonemap = Tonemap::none}, *output);
  print_result(
      fmt::format("pixels        {}\ndifferent     {}\nnot finite    {}\nmean A        {:.6g}\nmean B        {:.6g}\n"
                  "RMSE          {:.6g}\nrelative MSE  {:.6g}\nPSNR          {:.2f} dB\nlargest       {:.6g}\nlargest "
                  "alpha {:.6g}\n",
                  image.pixels.size(), difference.different, difference.not_finite, difference.mean,
                  difference.reference_mean, difference.rmse, difference.relative_mse,
                  -20 * std::log10(difference.rmse), difference.largest, difference.largest_alpha));
  return exit_done;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .operands = "A B",
          .summary = "Print how image A differs from the reference B, in linear values",
          .groups = {{"Difference",
                      {{"output", "FILE", "Write the absolute difference as an image", 'o'},
                       {"exposure", "STOPS", "Brightens it in a PNG or JPEG"}}}},
          .examples = {"cutrace diff quick.exr converged.exr -o error.png --exposure 4"},
          .run = run_diff};
}

}  // namespace cutrace
