#include "host/job/dataset/report.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "host/job/dataset/model_folder.h"
#include "host/system/fail.h"
#include "host/system/fingerprint.h"
#include "host/system/output_file.h"

namespace cutrace {
namespace {

/// The file, open and locked for as long as this lives.
class LockedReport {
 public:
  explicit LockedReport(const std::filesystem::path& file) : name_(file) {
    struct stat named{};
    // Whoever had the lock may have put a new file in this one's place.
    do {
      file_ = Descriptor();
      file_ = Descriptor(open(file.c_str(), O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE));
      if (!file_) refuse();
      exclusive_ = TEMP_FAILURE_RETRY(flock(file_.get(), LOCK_EX)) == 0;
      if (fstat(file_.get(), &status_) != 0) refuse();
    } while (lstat(file.c_str(), &named) != 0 || named.st_ino != status_.st_ino);
  }

  /// Whether the lock is held. Some disks have no locks.
  [[nodiscard]] bool exclusive() const { return exclusive_; }

  /// Reads the last `most` bytes, or the whole file.
  [[nodiscard]] std::string read(std::size_t most = std::string::npos) const {
    std::string text(std::min<std::size_t>(most, status_.st_size), '\0');
    for (std::size_t done = 0; done < text.size();) {
      const ssize_t count = pread(file_.get(), &text[done], text.size() - done, status_.st_size - text.size() + done);
      if (count <= 0) refuse();
      done += count;
    }
    return text;
  }

  void append(std::string line) const {
    if (status_.st_size > 0 && read(1) != "\n") line.insert(0, "\n");
    errno = ENOSPC;  // A short write sets no errno, and means a full disk.
    if (write(file_.get(), line.data(), line.size()) != std::ssize(line)) refuse();
  }

 private:
  [[noreturn]] void refuse() const {
    fail("{}: cannot write: {}", name_.string(),
         errno == ELOOP ? "it is a link" : std::generic_category().message(errno));
  }

  std::filesystem::path name_;
  Descriptor file_;
  struct stat status_{};
  bool exclusive_ = false;
};

struct ReportLine {
  std::string_view text;
  std::string id;
  std::string name;
  std::string file_id;
  bool ok = false;
  int device_failures = 0;
};

constexpr std::string_view report_line_start = "{\"model\":";

/// Parses a report's lines, and leaves out those that a kill cut short.
std::vector<ReportLine> report_lines(std::string_view text, const std::filesystem::path& file) {
  std::vector<ReportLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const nlohmann::json json = nlohmann::json::parse(line, nullptr, false);
    const bool cut_short =
        report_line_start.starts_with(line.substr(0, std::min(line.find('\0'), report_line_start.size())));
    if (json.is_discarded() && cut_short) continue;
    try {
      lines.push_back({line, json.at("id"), json.at("name"), json.value("file_id", ""), json.at("status") == "ok",
                       json.value("device_failures", 0)});
    } catch (const nlohmann::json::exception&) {
      fail("{}:{}: this is no line of a data set's report. The file is left as it is: move it, or name another folder",
           file.string(), number);
    }
  }
  return lines;
}

std::string id_of(const ModelEntry& model) { return fmt::format("{:016x}", model.place()); }

/// Stands for a file in whichever folder the list lies. A model that fails has no record to be known by.
std::string file_id_of(const ModelEntry& model) {
  std::error_code absent;
  return fmt::format("{:016x}",
                     Fingerprint().add_bytes(model.tail).add(std::filesystem::file_size(model.file, absent)).value());
}

/// A report holds an absolute path only if the model was given by one.
std::string as_given(const std::string& message, const ModelEntry& model) {
  const std::filesystem::path file = model.file;
  return file.is_absolute() ? message : with_relative_paths(message, model, file.parent_path());
}

std::vector<std::string> as_given(std::vector<std::string> messages, const ModelEntry& model) {
  for (std::string& message : messages) message = as_given(message, model);
  return messages;
}

}  // namespace

Report::Report(const std::filesystem::path& data_set) : file_(data_set / report_name) {
  std::error_code error;
  create_directories(data_set, error);
  if (error) fail("{}: cannot make the folder: {}", data_set.string(), error.message());
  const std::string text = LockedReport(file_).read();
  for (const ReportLine& line : report_lines(text, file_)) earlier_[line.id] = {line.ok, line.device_failures};
}

int Report::device_failures(const ModelEntry& model) const {
  const auto found = earlier_.find(id_of(model));
  return found == earlier_.end() ? 0 : found->second.device_failures;
}

void Report::add(const ModelOutcome& outcome) const {
  const std::string id = id_of(outcome.model);
  if (outcome.status == ModelStatus::kept && earlier_.contains(id) && earlier_.at(id).ok) return;
  nlohmann::ordered_json json{{"model", outcome.model.file},
                              {"status", outcome.status < ModelStatus::failed ? "ok" : "failed"},
                              {"name", outcome.name},
                              {"message", as_given(outcome.message, outcome.model)},
                              {"repairs", as_given(outcome.repairs, outcome.model)},
                              {"warnings", as_given(outcome.warnings, outcome.model)},
                              {"seconds", std::round(outcome.seconds * 1e4) / 1e4}};
  add_figures(outcome.figures, json);
  json.update({{"id", id}, {"file_id", file_id_of(outcome.model)}, {"cutrace_format", dataset_format}});
  if (outcome.status == ModelStatus::downed_device) json["device_failures"] = device_failures(outcome.model) + 1;
  LockedReport(file_).append(json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

void Report::tidy() const {
  const LockedReport locked(file_);
  if (!locked.exclusive()) return;
  const std::string text = locked.read();
  const std::vector<ReportLine> lines = report_lines(text, file_);
  std::unordered_set<std::string_view> ids;
  std::unordered_set<std::string_view> names;  // A model that was moved has a new id, and its old folder.
  std::unordered_set<std::string_view> files;  // One that failed may have no folder.
  std::vector<std::string_view> current;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const bool is_new_file = line->file_id.empty() || files.insert(line->file_id).second;
    if (!ids.insert(line->id).second) continue;
    if (line->name.empty() ? is_new_file : names.insert(line->name).second) current.push_back(line->text);
  }
  std::ranges::sort(current);
  std::string tidied;
  for (const std::string_view line : current) tidied.append(line).push_back('\n');
  if (tidied == text) return;
  // The draft has a fixed name, so that the next run replaces what a kill leaves.
  const std::filesystem::path draft = file_.parent_path() / ".report.jsonl.new";
  remove(draft);
  OutputFile output(draft);
  output.write(tidied);
  output.sync();
  output.commit();
  std::error_code no_permissions;
  permissions(draft, status(file_).permissions(), no_permissions);
  rename(draft, file_);
}

}  // namespace cutrace
