#include "cutrace/save.h"
#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/image/formats.h"
#include "host/job/dataset/contact_sheet.h"
#include "host/job/dataset/model_record.h"
#include "host/system/fail.h"
#include "host/system/output_file.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

int run_sheet(const Arguments& arguments, Console& console) {
  if (arguments.operands().size() != 1 || !arguments.has("output"))
    fail_usage("name one data set, and the picture with -o FILE");
  const std::filesystem::path output = *arguments.text("output");
  format_of(output);
  check_writable(output);
  if (std::error_code absent; exists(follow_links(output).replace_filename(model_record_name), absent))
    fail("{}: it would lie among the views of a model: name another folder", output.string());
  SheetOptions options{.page = arguments.number("page", 1, 1'000'000'000)};
  options.models = arguments.number("models", 1, 10'000).value_or(options.models);
  options.views = arguments.number("views", 1, 100).value_or(options.views);
  options.side = arguments.number("side", 16, 1024).value_or(options.side);

  const ContactSheet sheet = make_contact_sheet(arguments.operands()[0], options);
  for (const std::string& warning : sheet.warnings) console.warn(warning);
  save(sheet.picture, output);
  console.note(fmt::format("Wrote {}: {} of {}", output.string(), sheet.shown, counted(sheet.finished, "model")));
  return exit_done;
}

}  // namespace

Command sheet_command() {
  return {.name = "sheet",
          .operands = "DIR -o FILE",
          .summary = "Make a contact sheet of a data set: some views of many models, with their names",
          .groups = {{"Sheet",
                      {{"output", "FILE", "The picture, such as sheet.png or sheet.jpg", 'o'},
                       {"models", "N", "So many models, taken evenly from the data set (default: 60)"},
                       {"page", "N", "Take the Nth run of so many models instead, from 1"},
                       {"views", "N", "Views of each (default: 4)"},
                       {"side", "PIXELS", "Of one view (default: 128)"}}}},
          .examples = {"cutrace sheet views -o sheet.jpg"},
          .run = run_sheet};
}

}  // namespace cutrace
