// Tests that need a process of their own.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <optional>

#include "support/conformance.hpp"

namespace {

namespace fs = std::filesystem;

// Destroyed after the drivers' exit handlers have run.
std::optional<sk::Queue> static_queue;
std::optional<sk::Kernel> static_kernel;
sk::Buffer static_buffer;

struct UsesTheDeviceLast {
  ~UsesTheDeviceLast() {
    if (!static_queue) return;
    static_queue->wait();
    sk::synchronize();
    if (!callback_ran || !fails_with(sk::ErrorCode::unsupported, {"exiting"},
                                     [] { static_queue->zero(static_buffer); })) {
      _exit(3);
    }
  }

  std::atomic<bool> callback_ran{false};
} last_user;

TEST_P(Conformance, ExitIsCleanWithStaticObjectsAndWorkQueued) {
  const auto exit_busy = [&] {
    static_queue = device.create_queue();
    static_buffer = upload(ramp(4096));
    static_kernel = common("add");
    static const sk::Buffer later_static = upload(ramp(4));
    static const sk::HostEvent never;
    add_one_slowly(*static_queue, later_static);
    // A CPU driver compiles for each new block on its own thread.
    static_queue->launch(*static_kernel, {.grid = {1}, .block = {getpid() % 200 + 3}},
                         static_buffer, 1);
    static_queue->event().on_complete([] { last_user.callback_ran = true; });
    queue.launch(*static_kernel, {.global = {64}, .wait_for = {never}}, static_buffer, 1);
    std::exit(0);
  };
  EXPECT_EXIT(exit_busy(), testing::ExitedWithCode(0), "");
}

TEST_P(Conformance, AForkedChildGetsAClearErrorAndTheParentGoesOn) {
  sk::Buffer data = upload(ramp(64));
  const sk::Kernel add = common("add");
  const pid_t child = fork();
  if (child == 0) {
    const auto refused = [](const std::function<void()>& action) {
      return static_cast<bool>(fails_with(sk::ErrorCode::unsupported, {"fork"}, action));
    };
    const bool all_refused = refused([&] { queue.launch(add, {.global = {64}}, data, 1); }) &&
                             refused([&] { device.allocate(4); }) &&
                             refused([&] { queue.wait(); }) && refused([] { sk::best_device(); });
    data = {};
    _exit(all_refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  queue.launch(add, {.global = {64}}, data, 1);
  EXPECT_EQ(download<int>(data), ramp(64, 1, 1));
}

// Run by the next test, in other processes. STOKER_TEST_BUILDS is how often it should compile.
TEST_P(Conformance, DISABLED_UsesTheDiskCache) {
  const sk::Buffer data = upload(ramp(64));
  queue.launch(common("add"), {.global = {64}}, data, 1);
  EXPECT_EQ(download<int>(data), ramp(64, 1, 1));
  EXPECT_TRUE(
      refuses({"(amount)"}, [&] { queue.launch(common("add"), {.global = {1}}, data, 1.0); }));
  if (const char* builds = std::getenv("STOKER_TEST_BUILDS")) {
    EXPECT_EQ(std::to_string(sk::cache_statistics().builds), builds);
  }
}

// Returns how many of the processes passed.
int run_cache_users(int count, const sk::Device& device, const fs::path& cache,
                    const std::string& builds = "") {
  std::vector<std::string> words{"env", "STOKER_CACHE_DIR=" + cache.string(),
                                 "STOKER_TEST_DEVICES=" + device.id()};
  if (!builds.empty()) words.push_back("STOKER_TEST_BUILDS=" + builds);
  words.insert(words.end(),
               {fs::read_symlink("/proc/self/exe").string(), "--gtest_also_run_disabled_tests",
                "--gtest_filter=*UsesTheDiskCache*"});
  std::vector<char*> arguments(words.size() + 1, nullptr);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  std::vector<pid_t> children(count, -1);
  for (pid_t& child : children) {
    EXPECT_EQ(posix_spawnp(&child, "env", &quiet, nullptr, arguments.data(), environ), 0);
  }
  posix_spawn_file_actions_destroy(&quiet);
  return static_cast<int>(std::ranges::count_if(children, [](pid_t child) {
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
  }));
}

TEST_P(Conformance, ProcessesShareTheDiskCacheAndRebuildADamagedEntry) {
  const TemporaryFolder cache;
  EXPECT_EQ(run_cache_users(16, device, cache.path()), 16);
  EXPECT_EQ(run_cache_users(1, device, cache.path(), "0"), 1);
  int entries = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(cache.path())) {
    if (!entry.is_regular_file()) continue;
    fs::resize_file(entry.path(), entry.file_size() / 2);
    ++entries;
  }
  EXPECT_EQ(entries, 1);
  EXPECT_EQ(run_cache_users(1, device, cache.path(), "1"), 1);
  EXPECT_EQ(run_cache_users(1, device, cache.path(), "0"), 1);
}

}  // namespace
