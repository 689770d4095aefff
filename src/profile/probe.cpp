#include "stoker/probe.hpp"

#include <algorithm>
#include <chrono>

#include "profile/device_stopwatch.hpp"
#include "profile/probe_analysis.hpp"
#include "runtime/access.hpp"
#include "runtime/launches/geometry.hpp"
#include "runtime/lists/capture.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker {
namespace {

using profile::ProbeForm;
using profile::ThreadStamps;

constexpr std::size_t most_probe_records = std::size_t{1} << 23;

/// The rate of an x86 CPU's counter, which the host can read too.
class HostCounter {
 public:
  double hertz() const {
    const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - start_;
    return static_cast<double>(read() - count_) / passed.count();
  }

 private:
  static std::uint64_t read() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t count_ = read();
};

void check_probe_call(const Signature& signature, std::size_t arguments, std::size_t repeats) {
  // A binary may keep no names, and then the caller must know.
  const auto& parameters = signature.parameters;
  if (!takes_probe(signature) && (parameters.empty() || !parameters.back().name.empty())) {
    bad_input(
        "probe: the last parameter of {} is not STOKER_PROBE; include <stoker/probe.h> and add it",
        to_string(signature));
  }
  if (arguments + 1 != parameters.size()) {
    bad_input("probe: {} takes {} arguments before the probe's own, but got {}",
              to_string(signature), parameters.size() - 1, arguments);
  }
  if (repeats == 0) bad_input("probe: repeats is 0; give at least 1");
}

std::size_t count_threads(const Kernel& kernel, const backend::LaunchKernel& geometry) {
  constexpr std::size_t narrowest_simd = 8;
  const std::size_t width = kernel.properties().simd_width;
  const std::size_t in_group =
      kernel.device().properties().type == DeviceType::cpu
          ? 1
          : divide_up(geometry.block.volume(), width != 0 ? width : narrowest_simd);
  const std::size_t groups = geometry.grid.volume();
  if (groups == 0) bad_input("probe: the launch of {} is empty", kernel.signature().name);
  if (groups > most_probe_records / in_group) {
    bad_input(
        "probe: {} groups of {} hardware threads are over the limit of {} records; launch fewer",
        groups, in_group, most_probe_records);
  }
  return groups * in_group;
}

}  // namespace

bool takes_probe(const Signature& signature) {
  return !signature.parameters.empty() && signature.parameters.back().name == "stoker_probe";
}

ProbeResult probe(const Queue& queue, const Kernel& kernel, const Launch& launch,
                  std::span<const Argument> arguments, const ProbeOptions& options) {
  runtime::check_not_capturing("probe");
  check_probe_call(kernel.signature(), arguments.size(), options.repeats);
  const auto geometry = runtime::resolve_geometry(*runtime::Access::shared(kernel), launch);
  const std::uint64_t capacity = count_threads(kernel, geometry);
  const Buffer memory = queue.allocate(sizeof capacity + capacity * sizeof(ThreadStamps));
  const Buffer records = memory.sub(sizeof capacity, memory.size() - sizeof capacity);
  queue.write(memory.sub(0, sizeof capacity), std::span{&capacity, 1});
  std::vector<Argument> all(arguments.begin(), arguments.end());
  all.emplace_back(memory);
  const auto run = [&] { queue.launch(kernel, launch, std::span<const Argument>{all}); };

  const HostCounter host_counter;
  run();
  queue.wait();
  if (options.after_first_run) options.after_first_run();
  const profile::DeviceStopwatch stopwatch(queue);
  profile::ProbeAnalysis analysis(queue.device().properties());
  for (std::size_t repeat = 0; repeat < options.repeats; ++repeat) {
    if (options.prepare) options.prepare();
    queue.zero(records);
    constexpr double hold_seconds = 300e-6;
    const double seconds = stopwatch.time(run, hold_seconds).seconds;
    std::vector<ThreadStamps> threads(capacity);
    queue.read(threads, records);
    analysis.add_launch(std::move(threads), geometry.grid.volume(), seconds);
  }
  if (analysis.form() == ProbeForm::unwritten) {
    bad_input("probe: {} recorded nothing; call STOKER_PROBE_BEGIN() and STOKER_PROBE_END() in it",
              kernel.signature().name);
  }
  ProbeResult result =
      analysis.result(analysis.form() == ProbeForm::x86 ? host_counter.hertz() : 0);
  result.kernel = kernel.signature().name;
  result.device = queue.device().id();
  return result;
}

std::string to_string(const ProbeResult& result) {
  std::string text = fmt::format("{} on {}: {:.1f} us (median of {})\n", result.kernel,
                                 result.device, result.kernel_seconds * 1e6, result.launches);
  if (!result.has_counter) return text + "The device has no cycle counter that a kernel can read.";
  const auto samples = static_cast<double>(std::max<std::size_t>(result.samples, 1));
  text += fmt::format("{:<14} {}, of which {} bad ({:.2f}%)\n", "samples", result.samples,
                      result.bad_samples, 100 * static_cast<double>(result.bad_samples) / samples);
  text += fmt::format("{:<14} {:.0f} +- {:.0f} cycles, or {:.3f} +- {:.3f} us at {:.0f} MHz\n",
                      "duration", result.mean_cycles, result.spread_cycles,
                      result.mean_seconds * 1e6, result.spread_seconds * 1e6, result.clock_mhz);
  for (const auto& [name, seen, claimed] : result.levels) {
    text += fmt::format("{:<14} {} seen, {}\n", name + "s", seen,
                        claimed == 0 ? "and the driver gives no count"
                                     : fmt::format("of {} that the driver claims", claimed));
  }
  return text + fmt::format("{:<14} the busiest {} worked {:.1f}% longer than the mean",
                            "imbalance", result.unit_kind, 100 * result.imbalance);
}

}  // namespace stoker
