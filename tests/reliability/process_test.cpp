// What can happen to a whole process.

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "reliability/isolation.hpp"
#include "reliability/workload.hpp"
#include "support/numbers.hpp"

namespace {

void run_every_step(const Workload& workload) {
  for (const Workload::Step& step : Workload::steps()) (workload.*step.run)();
}

void just_run(const std::function<void()>& operation) { operation(); }

// After the fault, every kind of call must say so, and the process must still exit cleanly.
void expect_loss(const sk::Queue& queue, const sk::Kernel& faulting, const sk::Kernel& add) {
  const sk::Device device = queue.device();
  const sk::Queue other = device.create_queue();
  const sk::Buffer data = device.allocate(256);
  const sk::CommandList list = other.capture([&] { other.launch(add, {.global = {64}}, data, 1); });
  const auto called = std::make_shared<std::atomic<bool>>(false);
  const auto expect_lost = [](const char* what, const std::function<void()>& action) {
    EXPECT_TRUE(fails_with(sk::ErrorCode::device_lost, {}, action)) << what;
  };
  const sk::HostEvent gate;
  queue.wait_for(gate);
  queue.launch(faulting, {.global = {64}}, data, std::int64_t{1} << 40);
  queue.event().on_complete([called] { *called = true; });
  gate.signal();
  expect_lost("wait", [&] { queue.wait(); });
  expect_lost("read", [&] { queue.read(Ints(64), data); });
  expect_lost("launch", [&] { other.launch(add, {.global = {64}}, data, 1), other.wait(); });
  expect_lost("submit", [&] { other.submit(list), other.wait(); });
  expect_lost("arrays", [&] { sk::ones(device, {1 << 20}).to_vector<float>(); });
  expect_lost("a new queue", [&] { device.create_queue().read(Ints(64), data); });
  while (!*called) std::this_thread::yield();
}

bool is_nvidia_gpu(const sk::Device& device) {
  return device.properties().vendor.starts_with("NVIDIA");
}

TEST_P(Conformance, AStoreOutOfBoundsLosesTheDeviceAndNotTheProcess) {
  if (!is_nvidia_gpu(device)) GTEST_SKIP() << "only NVIDIA's GPUs are known to trap such a store";
  in_a_new_process([&] {
    expect_loss(queue, compile("__kernel void far(__global int* to, long at) { to[at] = 1; }"),
                common("add"));
  });
}

TEST_P(Conformance, ATrapLosesTheDeviceAndNotTheProcess) {
  if (!is_nvidia_gpu(device)) GTEST_SKIP() << "the trap is written in PTX";
  in_a_new_process([&] {
    expect_loss(queue, compile("__kernel void stop(__global int* to, long at) { asm(\"trap;\"); }"),
                common("add"));
  });
}

TEST_P(Conformance, ExhaustedHostMemoryIsAnErrorThatPasses) {
  if (!device.properties().unified_memory) GTEST_SKIP() << "the device has memory of its own";
  if (is_sanitized) GTEST_SKIP() << "a sanitizer ends the process when it cannot map memory";
  const Workload workload(queue, common("scale"), upload(ramp(Workload::size)), just_run);
  run_every_step(workload);
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit tight{pages * sysconf(_SC_PAGESIZE) + 1024 * sk::mib, before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  std::vector<sk::Buffer> held;
  EXPECT_TRUE(fails_with(sk::ErrorCode::out_of_memory, {"no room"}, [&] {
    while (held.size() < 16) held.push_back(device.allocate(300 * sk::mib));
  }));
  held.clear();
  EXPECT_NO_THROW(device.allocate(600 * sk::mib));  // Only by emptying the pool.
  device.pool().trim();
  EXPECT_NO_THROW(run_every_step(workload));
  setrlimit(RLIMIT_AS, &before);
}

TEST_P(Conformance, AChildForkedAmongBusyThreadsIsRefusedAndNeverHangs) {
  const sk::Kernel scale = common("scale");
  const sk::Buffer input = upload(ramp(Workload::size));
  std::optional<Workload> workload(std::in_place, queue, scale, input, just_run);
  run_every_step(*workload);
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([own = *workload](const std::stop_token& stop) {
      while (!stop.stop_requested()) run_every_step(own);
    });
  }
  for (int round = 0; round < 10; ++round) {
    sk::Buffer busy = queue.allocate(64);
    queue.zero(busy);
    std::optional<sk::Queue> other = device.create_queue();
    other->zero(busy);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      const auto refused = [](const std::function<void()>& action) {
        return static_cast<bool>(fails_with(sk::ErrorCode::unsupported, {"fork"}, action));
      };
      const bool all_refused = refused([&] { run_every_step(*workload); }) &&
                               refused([&] { other->read(Ints(16), busy); }) &&
                               refused([&] { sk::ones(device, {4}); }) &&
                               refused([&] { common("add"); }) && refused(sk::synchronize);
      busy = {};
      other.reset();
      _exit(all_refused ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

TEST_P(Conformance, ExitIsCleanWithAStaticArrayInUse) {
  in_a_new_process([&] {
    static sk::Array kept;
    kept = sk::asarray(device, std::vector<float>(1 << 16, 1));
    for (int step = 0; step < 100; ++step) kept = kept + 1;
  });
}

TEST_P(Conformance, APlugInMayBeUnloadedWithWorkQueued) {
  in_a_new_process([&] {
    static std::atomic<bool> go{false};
    static std::atomic<bool> done{false};
    const auto path = std::filesystem::read_symlink("/proc/self/exe")
                          .replace_filename("libreliability_plugin.so");
    void* plugin = nullptr;
    // A plug-in stays for as long as the thread that loaded it, so that one ends first.
    std::thread([&] {
      plugin = dlopen(path.c_str(), RTLD_NOW);
      ASSERT_NE(plugin, nullptr) << dlerror();
      using Start = void (*)(const char*, std::atomic<bool>*, std::atomic<bool>*);
      reinterpret_cast<Start>(dlsym(plugin, "start_work"))(device.id().c_str(), &go, &done);
    }).join();
    ASSERT_NE(plugin, nullptr);
    EXPECT_EQ(dlclose(plugin), 0);
    go = true;
    while (!done) std::this_thread::yield();
  });
}

}  // namespace
