#include "support/files.hpp"

#include "formats/json_value.hpp"
#include "support/hash.hpp"
#include "support/testing.hpp"

namespace {

namespace fs = std::filesystem;

void replace_file(const fs::path& path, std::string_view text, bool commit = true) {
  sk::OutputFile file(path);
  file.write(text);
  if (commit) file.commit();
}

TEST(Files, AnAbandonedWriteLeavesTheOldFileAndNoOther) {
  const TemporaryFolder folder;
  const fs::path path = folder.write("out", "old");
  replace_file(path, "new", false);
  EXPECT_EQ(sk::read_file(path, 100), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ACrashBeforeTheFirstWriteWouldStrandNothing) {
  const TemporaryFolder folder;
  sk::OutputFile file(folder.path() / "out");
  EXPECT_TRUE(fs::is_empty(folder.path()));
  file.commit();
  EXPECT_EQ(sk::read_file(folder.path() / "out", 100), "");
}

TEST(Files, ReplacingFollowsLinksAndKeepsPermissions) {
  const TemporaryFolder folder;
  const fs::path path = folder.write("out", "old");
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, private_file);
  fs::create_symlink("out", folder.path() / "link");
  replace_file(folder.path() / "link", "new");
  EXPECT_EQ(sk::read_file(path, 100), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(fs::status(path).permissions(), private_file);
}

TEST(Files, ErrorsNameThePathAndTheCause) {
  const TemporaryFolder folder;
  EXPECT_TRUE(
      refuses({"absent", "No such file"}, [&] { sk::InputFile{folder.path() / "absent"}; }));
  EXPECT_TRUE(refuses({"directory"}, [&] { sk::InputFile{folder.path()}; }));
  EXPECT_TRUE(refuses({"a/b", "No such file"}, [&] { replace_file(folder.path() / "a/b", ""); }));
  EXPECT_TRUE(refuses({"limit of 4 B"}, [&] { sk::read_file(folder.write("big", "12345"), 4); }));
  EXPECT_TRUE(refuses({"limit"}, [&] { sk::read_file("/dev/zero", 100000); }));
  EXPECT_TRUE(
      fails_with(sk::ErrorCode::system, {"No space"}, [] { replace_file("/dev/full", "x"); }));
}

// A tuning file is matched to its device in this way.
TEST(Json, ANameThatIsNotUtf8IsQuotedAlikeAfterARoundTrip) {
  const TemporaryFolder folder;
  const std::string quoted = sk::formats::json_string("Caf\xe9 \"GPU\"\n");
  const std::string read = sk::formats::JsonValue::read(folder.write("name", quoted)).text();
  EXPECT_EQ(read, "Caf\xef\xbf\xbd \"GPU\"\n");
  EXPECT_EQ(sk::formats::json_string(read), quoted);
}

TEST(Hash, TheBoundariesBetweenPartsCount) {
  EXPECT_EQ(sk::hash_of({"ab", "c"}), sk::hash_of({"ab", "c"}));
  EXPECT_NE(sk::hash_of({"ab", "c"}), sk::hash_of({"a", "bc"}));
}

}  // namespace
