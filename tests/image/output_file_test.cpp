#include "host/system/output_file.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <future>

#include "cutrace/error.h"
#include "host/system/read_file.h"
#include "support/listing.h"
#include "support/scratch_folder.h"

namespace cutrace {
namespace {

namespace fs = std::filesystem;

struct Writing : testing::Test {
  ScratchFolder folder;
  fs::path older = folder.write("older", "as it was");
};

TEST_F(Writing, AnUnfinishedFileLeavesNothing) {
  OutputFile(older).write("half");
  OutputFile(folder.path() / "new").write("half");
  check_writable(older);
  EXPECT_EQ(read_file(older), "as it was");
  EXPECT_THAT(listing(folder.path()), testing::ElementsAre("older"));
}

TEST_F(Writing, KeepsPermissions) {
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  permissions(older, own);
  write_file(older, "new");
  EXPECT_EQ(read_file(older), "new");
  EXPECT_EQ(status(older).permissions(), own);
  EXPECT_THAT(listing(folder.path()), testing::ElementsAre("older"));
}

TEST_F(Writing, GoesThroughLinks) {
  create_symlink(fs::path("older"), folder.path() / "link");
  create_symlink(fs::path("absent"), folder.path() / "dangling");
  write_file(folder.path() / "link", "one");
  write_file(folder.path() / "dangling", "two");
  EXPECT_TRUE(is_symlink(folder.path() / "link"));
  EXPECT_EQ(read_file(older), "one");
  EXPECT_EQ(read_file(folder.path() / "absent"), "two");
}

TEST_F(Writing, APipeStaysAPipe) {
  const fs::path pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  auto heard = std::async(std::launch::async, [&] {
    std::string word;
    std::ifstream(pipe) >> word;
    return word;
  });
  check_writable(pipe);
  write_file(pipe, "through");
  EXPECT_EQ(heard.get(), "through");
  EXPECT_TRUE(is_fifo(pipe));
}

TEST_F(Writing, NamesTheCause) {
  const auto expect_cause = [](const fs::path& file, const char* cause) {
    EXPECT_THAT([&] { check_writable(file); }, testing::ThrowsMessage<Error>(testing::AllOf(
                                                   testing::StartsWith(file.string()), testing::HasSubstr(cause))));
  };
  create_symlink(fs::path("loop"), folder.path() / "loop");
  expect_cause(folder.path() / "absent/a.png", "there is no folder");
  expect_cause(folder.path(), "Is a directory");
  expect_cause(older / "a.png", "Not a directory");
  expect_cause(folder.path() / std::string(300, 'n'), "too long");
  expect_cause(folder.path() / "loop", "symbolic links");
  permissions(older, fs::perms::owner_read);
  if (geteuid() != 0) expect_cause(older, "Permission denied");
}

}  // namespace
}  // namespace cutrace
