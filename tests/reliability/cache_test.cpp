// The disk cache only saves time, so nothing that happens to it may reach the caller.

#include <sys/fsuid.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "reliability/driver_spy.hpp"
#include "reliability/isolation.hpp"
#include "runtime/modules/module_cache.hpp"
#include "support/conformance.hpp"

namespace {

namespace fs = std::filesystem;

// One kernel, and a cache that holds nothing else.
class LoneKernel {
 public:
  LoneKernel(sk::Device device, fs::path folder)
      : device_(device), folder_(std::move(folder)), variable_("STOKER_CACHE_DIR", folder_) {
    device_.queue();
  }

  // As a new process would.
  sk::Module get() const {
    sk::runtime::forget_modules();
    return sk::build_module(device_,
                            {.code = "__kernel void lone(__global int* to) { *to = 42; }"});
  }

  // Builds it, and calls `action` between the last driver call and the writing of the entry.
  sk::Module build_with(const std::function<void()>& action) const {
    sk::runtime::forget_modules();  // Unloading them may take calls too.
    const long before = spy::calls();
    get();
    const long calls = spy::calls() - before;
    for (const fs::path& file : files()) fs::remove(file);
    sk::runtime::forget_modules();
    spy::after_calls(calls, action);
    return get();
  }

  bool works(const sk::Module& module) const {
    const sk::Buffer out = device_.allocate(sizeof(int));
    Ints value{0};
    device_.queue().write(out, value);
    device_.queue().launch(module.kernel(), {.global = {1}}, out);
    device_.queue().read(value, out);
    return value[0] == 42;
  }

  // How many builds it takes to get a kernel that works.
  std::size_t builds() const {
    const std::size_t before = sk::cache_statistics().builds;
    EXPECT_TRUE(works(get()));
    return sk::cache_statistics().builds - before;
  }

  std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
      if (entry.is_regular_file() && entry.path().extension() != ".lock")
        found.push_back(entry.path());
    }
    return found;
  }

 private:
  sk::Device device_;
  fs::path folder_;
  ScopedVariable variable_;
};

// A write past the limit is cut short and fails, as on a full disk, and raises SIGXFSZ.
void limit_file_size(rlim_t bytes, void (*on_excess)(int)) {
  std::signal(SIGXFSZ, on_excess);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  setrlimit(RLIMIT_FSIZE, &limit);
}

TEST_P(Conformance, AFullCacheCostsOnlyABuild) {
  const TemporaryFolder folder;
  const LoneKernel kernel(device, folder.path());
  const sk::Module module = kernel.build_with([] { limit_file_size(100, SIG_IGN); });
  limit_file_size(RLIM_INFINITY, SIG_DFL);
  EXPECT_TRUE(kernel.works(module));
  EXPECT_EQ(kernel.files().size(), 0);
  EXPECT_EQ(kernel.builds(), 1);
  EXPECT_EQ(kernel.builds(), 0);
}

TEST_P(Conformance, AReadOnlyCacheCostsOnlyABuildAndIsStillRead) {
  const TemporaryFolder folder;
  const LoneKernel kernel(device, folder.path());
  const auto allow = [&](fs::perms permissions) {
    for (const fs::path& inner : fs::directory_iterator(folder.path())) {
      fs::permissions(inner, permissions);
    }
  };
  constexpr fs::perms read_only = fs::perms::owner_read | fs::perms::owner_exec;
  const sk::Module module = kernel.build_with([&] {
    allow(read_only);
    constexpr uid_t nobody = 65534;
    setfsuid(nobody);  // Root would write all the same. For others this does nothing.
  });
  setfsuid(geteuid());
  allow(fs::perms::owner_all);
  EXPECT_TRUE(kernel.works(module));
  EXPECT_EQ(kernel.files().size(), 0);
  EXPECT_EQ(kernel.builds(), 1);
  allow(read_only);
  EXPECT_EQ(kernel.builds(), 0);
  allow(fs::perms::owner_all);
}

TEST_P(Conformance, ACorruptEntryIsRebuilt) {
  const TemporaryFolder folder;
  const LoneKernel kernel(device, folder.path());
  ASSERT_EQ(kernel.builds(), 1);
  const fs::path entry = kernel.files().at(0);
  const std::string good = sk::read_file(entry, 1 << 26);
  const auto flipped = [&](std::size_t position) {
    std::string bad = good;
    bad[position] ^= 1;
    return bad;
  };
  for (const std::string& bad : {std::string(), std::string(good.size(), '\0'), good + "x",
                                 flipped(0), flipped(good.size() / 2), flipped(good.size() - 1)}) {
    std::ofstream(entry, std::ios::binary) << bad;
    EXPECT_EQ(kernel.builds(), 1);
    EXPECT_EQ(kernel.builds(), 0);
  }
}

TEST_P(Conformance, AnotherDeviceOrDriverHasItsOwnCacheEntry) {
  const TemporaryFolder folder;
  const LoneKernel kernel(device, folder.path());
  ASSERT_EQ(kernel.builds(), 1);
  auto& properties = const_cast<sk::DeviceProperties&>(device.properties());
  std::string& model = device.backend() == "cuda" ? properties.architecture : properties.name;
  for (std::string* const part : {&model, &properties.driver_version}) {
    part->push_back('2');
    EXPECT_EQ(kernel.builds(), 1);
    part->pop_back();
    EXPECT_EQ(kernel.builds(), 0);
  }
}

TEST_P(Conformance, AKillDuringAWriteLeavesNoEntry) {
  // The child runs this test from its start, and must share the parent's folder.
  std::optional<TemporaryFolder> own;
  const char* const inherited = std::getenv("STOKER_TEST_FOLDER");
  const ScopedVariable shared("STOKER_TEST_FOLDER",
                              inherited != nullptr ? inherited : own.emplace().path().c_str());
  const LoneKernel kernel(device, std::getenv("STOKER_TEST_FOLDER"));
  const auto arm = [] { limit_file_size(100, [](int) { kill(getpid(), SIGKILL); }); };
  EXPECT_EXIT(kernel.build_with(arm), testing::KilledBySignal(SIGKILL), "");
  for (const fs::path& partial : kernel.files()) EXPECT_EQ(fs::file_size(partial), 100);
  EXPECT_EQ(kernel.builds(), 1);
  EXPECT_EQ(kernel.builds(), 0);
}

}  // namespace
