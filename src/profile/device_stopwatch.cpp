#include "profile/device_stopwatch.hpp"

#include <algorithm>
#include <map>

#include "runtime/access.hpp"
#include "runtime/queues/side_work.hpp"
#include "runtime/queues/timeline.hpp"
#include "stoker/error.hpp"
#include "stoker/timer.hpp"
#include "support/numbers.hpp"

namespace stoker {

const std::map<std::string, std::string>& timer_kernels();

namespace profile {
namespace {

std::optional<Kernel> timer_kernel(const Device& device, Language language, const char* file) {
  try {
    return build_module(device, {language, timer_kernels().at(file), file}).kernel();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) throw;
    return std::nullopt;
  }
}

std::size_t eviction_size(const DeviceProperties& device) {
  // NVIDIA's OpenCL gives the size of its first-level caches.
  const std::size_t least = device.type == DeviceType::cpu ? 32 * mib : 256 * mib;
  const std::size_t wanted = std::max(least, 2 * device.cache_size);
  return std::min({wanted, device.total_memory / 16, device.max_allocation}) / mib * mib;
}

}  // namespace

DeviceStopwatch::DeviceStopwatch(Queue queue) : queue_(std::move(queue)) {
  const QueueOptions& options = runtime::Access::state(queue_).options();
  if (options.copy_only || options.synchronous) return;
  const Device device = queue_.device();
  hold_ = device.accepts(Language::ptx) ? timer_kernel(device, Language::ptx, "hold.ptx")
                                        : timer_kernel(device, Language::opencl_c, "hold.cl");
  if (!hold_) return;
  constexpr std::uint32_t steps = 1 << 16;
  step_seconds_ = std::max(typical([&] { hold(steps); }, 0) / steps, 1e-10);
  // On a CPU an event costs little, and the time to wake a thread varies more than that.
  if (device.properties().type != DeviceType::cpu) measure_events();
}

void DeviceStopwatch::hold(std::uint32_t steps) const {
  queue_.launch(*hold_, {.grid = {1}, .block = {1}}, nullptr, steps);
}

DeviceStopwatch::Reading DeviceStopwatch::time(const std::function<void()>& run,
                                               double hold_seconds,
                                               const std::function<void()>& meanwhile) const {
  if (hold_ && hold_seconds > 0)
    hold(static_cast<std::uint32_t>(std::min(hold_seconds / step_seconds_, 1e9)));
  const Event start = queue_.event();
  runtime::join_side_work(queue_, run, start);
  const Event end = queue_.event();
  const bool queued_ahead = !start.done();
  if (meanwhile) meanwhile();
  const auto ended = end.timestamp();
  const double seconds = std::chrono::duration<double>(ended - start.timestamp()).count();
  return {std::max(seconds - event_seconds_, std::min(seconds, empty_kernel_seconds_)),
          queued_ahead};
}

// A busy machine only adds time, so a low sample is nearer the truth than the median.
double DeviceStopwatch::typical(const std::function<void()>& run, double hold_seconds) const {
  std::vector<double> seconds(9);
  for (double& sample : seconds) sample = time(run, hold_seconds).seconds;
  return Samples(seconds).seconds[2];
}

// Events add microseconds, which would swamp a short kernel. Their cost is what they show for an
// empty kernel, less what one takes among many in a list, where nothing stands between them.
void DeviceStopwatch::measure_events() {
  constexpr double hold_seconds = 300e-6;
  const auto list_seconds = [&](int length) {
    const CommandList list = queue_.capture([&] {
      for (int index = 0; index < length; ++index) hold(0);
    });
    return typical([&] { queue_.submit(list); }, hold_seconds);
  };
  const double alone = typical([&] { hold(0); }, hold_seconds);
  const double among_many = (list_seconds(24) - list_seconds(8)) / 16;
  empty_kernel_seconds_ = among_many > 0 ? std::min(among_many, alone) : alone;
  event_seconds_ = alone - empty_kernel_seconds_;
}

CacheEvictor::CacheEvictor(Queue queue)
    : queue_(std::move(queue)),
      memory_(queue_.allocate(eviction_size(queue_.device().properties()))) {
  if (queue_.device().properties().type == DeviceType::cpu &&
      !runtime::Access::state(queue_).options().copy_only)
    kernel_ = timer_kernel(queue_.device(), Language::opencl_c, "evict.cl");
}

void CacheEvictor::evict() const {
  constexpr std::size_t line = 64;
  if (kernel_) return queue_.launch(*kernel_, {.global = {memory_.size() / line}}, memory_);
  queue_.zero(memory_);
}

}  // namespace profile
}  // namespace stoker
