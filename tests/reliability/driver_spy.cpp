#include "reliability/driver_spy.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <tuple>
#include <typeinfo>
#include <vector>

#include "backends/opencl/api.hpp"
#include "runtime/device_state.hpp"
#include "runtime/queues/completions.hpp"
#ifdef STOKER_HAS_CUDA
#include "backends/cuda/api.hpp"
#endif
#ifdef STOKER_HAS_LEVEL_ZERO
#include "backends/level_zero/api.hpp"
#endif

namespace spy {
namespace {

// Any stronger order, or a lock, would hide the library's races from ThreadSanitizer.
constexpr auto relaxed = std::memory_order_relaxed;

std::atomic<long> call_count{0};
std::atomic<long> failure_count{0};
std::atomic<long> first_to_fail{0};
std::atomic<long> first_to_pass{0};
std::atomic<bool> is_lost{false};
std::atomic<const char*> last_failed{"no call"};
std::atomic<long> call_with_action{-1};
std::function<void()> pending_action;

struct Counters {
  std::mutex mutex;
  std::map<std::string, std::atomic<long>> by_type;
};

std::atomic<long>& counter_named(const char* type) {
  auto& counters = stoker::immortal<Counters>();
  const std::lock_guard lock(counters.mutex);
  return counters.by_type[type];
}

template <class Handle>
void count(Handle handle, long change) {
  static std::atomic<long>& alive = counter_named(typeid(Handle).name());
  if (handle != Handle{}) alive.fetch_add(change, relaxed);
}

// What an entry point does, going by its name.
struct Entry {
  Entry() = default;
  Entry(const char* its_name, int no_memory_status, int lost_status)
      : name(its_name),
        no_memory(no_memory_status),
        lost(lost_status),
        retains(has({"clRetain"})),
        releases(has({"Release", "Destroy", "Free", "Unload"})),
        returns_object(has({"clCreate", "clSVMAlloc"})),
        writes_objects(
            has({"clEnqueue", "Create", "MemAlloc", "HostAlloc", "Instantiate", "EndCapture"})),
        loads(has({"LoadData"})),
        never_fails(releases || has({"cuGetError", "PopCurrent", "EndCapture", "CaptureMode"})) {}

  bool has(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return std::string_view(name).find(word) != std::string_view::npos;
    });
  }

  const char* name = "";
  int no_memory = 0;
  int lost = 0;
  bool retains = false;
  bool releases = false;
  bool returns_object = false;
  bool writes_objects = false;
  bool loads = false;
  bool never_fails = false;
};

// The status to give in the driver's place, or 0.
int injected_status(const Entry& entry, long call) {
  const bool lost = is_lost.load(relaxed);
  if (!lost && (call < first_to_fail.load(relaxed) || call >= first_to_pass.load(relaxed)))
    return 0;
  failure_count.fetch_add(1, relaxed);
  last_failed.store(entry.name, relaxed);
  return lost ? entry.lost : entry.no_memory;
}

// An argument that receives a new object points to a handle, or to CUDA's device address.
template <class Argument>
void count_written(Argument argument) {
  using Handle = std::remove_pointer_t<Argument>;
  constexpr bool is_handle = std::is_pointer_v<Handle> && !std::is_const_v<Handle> &&
                             !std::is_const_v<std::remove_pointer_t<Handle>>;
  if constexpr (is_handle || std::is_same_v<Argument, unsigned long long*>) {
    if (argument != nullptr) count(*argument, 1);
  }
}

template <auto member, class Function>
struct Hook;

template <auto member, class Result, class... Args>
struct Hook<member, Result (*)(Args...)> {
  static inline Result (*real)(Args...) = nullptr;
  static inline Entry entry;

  static Result call(Args... args) {
    const auto last = std::get<sizeof...(Args)>(std::tuple(0, args...));
    if (entry.releases) count(last, -1);
    if constexpr (!std::is_void_v<Result>) {
      if (!entry.never_fails) return call_or_fail(last, args...);
      if (entry.writes_objects) return forward(args...);
    }
    return real(args...);
  }

  static Result call_or_fail(auto last, Args... args) {
    const long number = call_count.fetch_add(1, relaxed);
    if (const int status = injected_status(entry, number)) {
      if constexpr (std::is_pointer_v<Result>) {
        if constexpr (std::is_same_v<decltype(last), cl_int*>) *last = status;
        return nullptr;
      } else {
        return static_cast<Result>(status);
      }
    }
    const Result result = forward(args...);
    if (number == call_with_action.load(relaxed)) pending_action();
    return result;
  }

  static Result forward(Args... args) {
    const Result result = real(args...);
    const std::tuple all(args..., 0);
    if constexpr (std::is_pointer_v<Result>) {
      if (entry.returns_object) count(result, 1);
    } else if constexpr (std::is_same_v<decltype(real), decltype(&::clCreateKernelsInProgram)>) {
      if (result == 0 && std::get<2>(all) != nullptr) count(*std::get<2>(all), std::get<1>(all));
    } else if (result == 0) {
      if (entry.retains) count(std::get<0>(all), 1);
      if (entry.loads) count_written(std::get<0>(all));
      if (entry.writes_objects) (count_written(args), ...);
    }
    return result;
  }
};

template <auto member, class Table>
void hook(const Table& table, const Entry& entry) {
  auto& function = const_cast<Table&>(table).*member;
  using ThisHook = Hook<member, std::remove_reference_t<decltype(function)>>;
  if (function == nullptr) return;
  ThisHook::entry = entry;
  ThisHook::real = std::exchange(function, &ThisHook::call);
}

bool is_started(std::string_view backend) {
  return std::ranges::any_of(stoker::runtime::known_devices(),
                             [&](const auto* device) { return device->backend_name() == backend; });
}

class Installer : public testing::Environment {
#define STOKER_HOOK(name, ...) hook<&Api::name>(api(), {#name, no_memory, lost});
  void SetUp() override {
    if (is_started("opencl")) {
      using namespace stoker::opencl;
      constexpr int no_memory = CL_OUT_OF_HOST_MEMORY;
      constexpr int lost = CL_DEVICE_NOT_AVAILABLE;
      STOKER_OPENCL_1_2_FUNCTIONS(STOKER_HOOK)
      STOKER_OPENCL_LATER_FUNCTIONS(STOKER_HOOK)
    }
#ifdef STOKER_HAS_LEVEL_ZERO
    if (is_started("level_zero")) {
      using namespace stoker::level_zero;
      constexpr int no_memory = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
      constexpr int lost = ZE_RESULT_ERROR_DEVICE_LOST;
      STOKER_LEVEL_ZERO_FUNCTIONS(STOKER_HOOK)
    }
#endif
#ifdef STOKER_HAS_CUDA
    if (is_started("cuda")) {
      using namespace stoker::cuda;
      constexpr int no_memory = CUDA_ERROR_OUT_OF_MEMORY;
      constexpr int lost = CUDA_ERROR_ILLEGAL_ADDRESS;
      STOKER_CUDA_FUNCTIONS(STOKER_HOOK)
    }
#endif
  }
#undef STOKER_HOOK
};

[[maybe_unused]] const auto* const installer = testing::AddGlobalTestEnvironment(new Installer);

}  // namespace

void fail_calls(long skipped, long count) {
  first_to_fail = call_count + skipped;
  first_to_pass = first_to_fail + count;
}

void lose_device() { is_lost = true; }

void after_calls(long count, std::function<void()> action) {
  pending_action = std::move(action);
  call_with_action = call_count + count - 1;
}

void stand_by() {
  first_to_pass = 0;
  call_with_action = -1;
  is_lost = false;
}

long calls() { return call_count; }
long failures() { return failure_count; }
const char* last_failed_call() { return last_failed; }

Objects objects_at_rest(const stoker::Device& device) {
  using Kind = stoker::MemoryKind;
  device.wait();
  // A queue keeps its last few events until it needs another.
  device.queue().read(std::vector<int>(1), device.allocate(sizeof(int)));
  stoker::runtime::flush_completions();
  for (const auto kind : {Kind::device, Kind::host, Kind::shared}) device.pool(kind).trim();
  auto& counters = stoker::immortal<Counters>();
  const std::lock_guard lock(counters.mutex);
  Objects objects(counters.by_type.begin(), counters.by_type.end());
  std::erase_if(objects, [](const auto& entry) {
    return entry.first.find("ze_event_handle") != std::string::npos;
  });
  return objects;
}

Objects objects_beyond(const Objects& allowed, const stoker::Device& device) {
  for (int tries = 0;; ++tries) {
    Objects extra = objects_at_rest(device);
    for (const auto& [type, number] : allowed) extra[type] -= number;
    std::erase_if(extra, [](const auto& entry) { return entry.second <= 0; });
    if (extra.empty() || tries == 500) return extra;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace spy
