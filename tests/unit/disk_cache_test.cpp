#include "runtime/modules/disk_cache.hpp"

#include <future>

#include "runtime/modules/cache_entry.hpp"
#include "support/testing.hpp"

namespace {

namespace fs = std::filesystem;
using sk::runtime::DiskCache;

TEST(DiskCache, EvictsWhatWasUsedLongestAgoAndNothingOfTheUsers) {
  const TemporaryFolder root;
  const fs::path users_file = root.write("notes.txt", std::string(5000, 'x'));
  const DiskCache cache(root.path(), 2500);
  const std::string contents(1000, 'a');
  cache.write("first", contents);
  cache.write("second", contents);
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(root.path())) {
    fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
  }
  EXPECT_EQ(cache.read("first"), contents);
  cache.write("third", contents);
  cache.write("too large", std::string(3000, 'b'));
  EXPECT_TRUE(cache.read("first"));
  EXPECT_FALSE(cache.read("second"));
  EXPECT_TRUE(cache.read("third"));
  EXPECT_FALSE(cache.read("too large"));
  EXPECT_TRUE(fs::exists(users_file));
}

TEST(DiskCache, IsOffWhereOthersCouldWriteToItOrItCannotBeMade) {
  const TemporaryFolder root;
  DiskCache(root.path(), 1000).write("key", "code");
  fs::permissions(*fs::directory_iterator(root.path()), fs::perms::all);
  EXPECT_FALSE(DiskCache(root.path(), 1000).read("key"));
  EXPECT_FALSE(DiskCache(root.write("file", ""), 1000).is_enabled());
}

TEST(DiskCache, ATurnHoldsBackOnlyThoseWhoWantTheSameEntry) {
  const TemporaryFolder root;
  const DiskCache cache(root.path(), 1000);
  std::future<std::optional<std::string>> second;
  {
    const sk::runtime::Turn first = cache.wait_for_turn("key");
    second = std::async(std::launch::async, [&] {
      const sk::runtime::Turn turn = cache.wait_for_turn("key");
      return cache.read("key");
    });
    cache.wait_for_turn("other");
    EXPECT_EQ(second.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    cache.write("key", "code");
  }
  EXPECT_EQ(second.get(), "code");
}

TEST(DiskCache, IsHiddenFromOthers) {
  const TemporaryFolder root;
  DiskCache(root.path(), 1000).write("key", "code");
  const fs::path folder = *fs::directory_iterator(root.path());
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  fs::permissions(folder, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  EXPECT_EQ(DiskCache(root.path(), 1000).read("key"), "code");
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST(DiskCache, KeepsToTheFolderThatItChecked) {
  const TemporaryFolder root;
  const TemporaryFolder other;
  DiskCache(other.path(), 1000).write("key", "other code");
  const fs::path planted = *fs::directory_iterator(other.path());
  const fs::path users_file = other.write(planted / "notes.txt", std::string(5000, 'x'));

  const DiskCache cache(root.path(), 1000);
  const fs::path folder = *fs::directory_iterator(root.path());
  fs::rename(folder, root.path() / "moved");
  fs::create_directory_symlink(planted, folder);
  EXPECT_FALSE(cache.read("key"));
  cache.write("key", "code");
  EXPECT_EQ(cache.read("key"), "code");
  EXPECT_TRUE(fs::exists(users_file));
  EXPECT_FALSE(DiskCache(root.path(), 1000).is_enabled());
}

TEST(DiskCache, UsesNoEntryThatIsChangedOrMisplaced) {
  const TemporaryFolder root;
  const DiskCache cache(root.path(), 1000);
  cache.write("key", "code");
  const fs::path folder = *fs::directory_iterator(root.path());
  const std::string whole = sk::read_file(folder / "key", 1000);
  root.write(folder / "other key", whole);
  EXPECT_FALSE(cache.read("other key"));
  for (std::size_t index = 0; index < whole.size(); ++index) {
    std::string changed = whole;
    changed[index] ^= 1;
    for (const std::string& bytes : {changed, whole.substr(0, index), whole + '\0'}) {
      root.write(folder / "key", bytes);
      EXPECT_FALSE(cache.read("key")) << index;
    }
  }
}

TEST(DiskCache, AnEntryKeepsEveryPartOfASignature) {
  const sk::Parameter pointer{"in", "float4*", sk::ParameterKind::pointer, sk::DType::float32, 8,
                              true, 16};
  const sk::runtime::CacheEntry entry{
      std::string("a\n\0b", 4),
      {{{"k", "_Z1k", {pointer, {}}, {8, 2}}, {"empty", "empty"}}, "a\nwarning"}};
  const auto decoded = sk::runtime::decode_cache_entry(encode_cache_entry(entry));
  EXPECT_EQ(decoded.binary, entry.binary);
  EXPECT_TRUE(decoded.info.signatures == entry.info.signatures);
  EXPECT_EQ(decoded.info.log, entry.info.log);
}

}  // namespace
