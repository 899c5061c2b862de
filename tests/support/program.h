// Runs programs as a user would.
#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "host/system/child.h"
#include "host/system/descriptor.h"
#include "host/system/read_file.h"
#include "render/test_scenes.h"
#include "support/scratch_folder.h"

namespace cutrace {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Outcome {
  int status = 0;  ///< Minus the signal, for one that was killed.
  std::string out;
  std::string errors;
};

class Process {
 public:
  /// Standard error goes to `errors`, if that is a descriptor.
  Process(const Words& words, const std::filesystem::path& folder, int errors = -1) {
    const int error = child_.start("env", Words{"env", "-C", folder} + words,
                                   {.output = out_.get(), .errors = errors >= 0 ? errors : errors_.get()});
    if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
  }

  [[nodiscard]] pid_t id() const { return child_.id(); }
  [[nodiscard]] std::string errors() const { return text_of(errors_); }

  Outcome wait() { return outcome(child_.wait()); }
  Outcome stop(int signal) { return outcome(child_.stop(signal)); }

 private:
  [[nodiscard]] Outcome outcome(int status) const {
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), text_of(out_), errors()};
  }

  static std::string text_of(const Descriptor& file) {
    return read_file("/proc/self/fd/" + std::to_string(file.get()));
  }

  Descriptor out_{memfd_create("out", MFD_CLOEXEC)};
  Descriptor errors_{memfd_create("errors", MFD_CLOEXEC)};
  Child child_;
};

/// False if it does not come true within a minute.
template <class Condition>
bool eventually(const Condition& condition) {
  for (int tries = 0; tries < 60'000 && !condition(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

/// A glTF file of one single-sided triangle, which faces -Z.
inline const std::string turned_triangle =
    R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "materials": [{"name": "a"}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
  "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36,
  "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAAAAAgD8AAAAAAACAPwAAAAAAAAAA"}]})";

/// A folder that holds ball.json and rolling.json.
struct ProgramTest : testing::Test {
  ProgramTest() {
    folder.write("ball.json", ball_scene);
    folder.write("rolling.json", rolling_scene);
  }

  [[nodiscard]] static Words program() { return {CUTRACE_PROGRAM}; }
  [[nodiscard]] std::filesystem::path file(const std::string& name) const { return folder.path() / name; }
  [[nodiscard]] std::string content(const std::string& name) const { return read_file(file(name)); }

  [[nodiscard]] Outcome run_any(const Words& words) const { return Process(words, folder.path()).wait(); }
  [[nodiscard]] Outcome run(const Words& words) const { return run_any(program() + words); }

  Outcome expect_success(const Words& words) const {
    Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, 0) << testing::PrintToString(words) << outcome.errors;
    return outcome;
  }

  static void expect_failure(const Outcome& outcome, int status, const std::string& message) {
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_THAT(outcome.errors, testing::HasSubstr(message));
  }

  ScratchFolder folder;
};

/// More samples than any test could wait for: what fails with them failed before the render.
inline const Words endless{"--spp", "1000000000"};

}  // namespace cutrace
