#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "stoker/handle.hpp"
#include "stoker/queue.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// Repeated measurements of one thing. Times are in seconds; with no samples all is 0.
struct Samples {
  Samples() = default;
  explicit Samples(std::vector<double> measured);

  std::vector<double> seconds;  ///< Shortest first.
  double median = 0;
  /// How far one sample strays, as a share of the median. It is worked out from the quartiles, so
  /// outliers do not move it, and for normal noise it is the standard deviation.
  double spread = 0;
  /// Half the width of the median's 95% confidence interval, as a share of the median.
  double uncertainty = 0;
};

enum class Cache {
  warm,  ///< As the run before left it.
  cold,  ///< Overwritten before each run.
};

/// The limits hold for each kind of sample apart: device, host and round trip.
struct TimerOptions {
  Cache cache = Cache::warm;
  /// Sampling ends at this Samples::uncertainty, once there are ten samples.
  double noise = 0.005;
  /// Sampling also ends when it has taken this long.
  double budget_seconds = 1;
  /// Taken whatever the noise and the budget, unless `max_samples` is less.
  std::size_t min_samples = 3;
  /// With 0 the work runs exactly once, and Timing::device is of that run.
  std::size_t max_samples = 1000;
  bool device_time = true;
  bool host_time = true;
};

/// What to time. Only `run` is needed.
struct Workload {
  /// Submits work from the calling thread to any queues, or to the native() of the timer's.
  std::function<void()> run;
  /// Not timed: called before each run but the first, to restore what a run changes.
  std::function<void()> prepare{};
  /// Not timed: called once, when the first run is done, to check or keep its result.
  std::function<void()> after_first_run{};
  /// The same work from host memory to host memory: it writes the inputs, runs, and reads.
  std::function<void()> round_trip{};
};

struct Timing {
  /// Spent on building and loading kernels, in any call. No other figure includes it.
  double compile_seconds = 0;
  /// The first call, on the host's clock, until its work was done.
  double first_run_seconds = 0;
  /// Later runs on the device's clock, from the start of their first command to the end of their
  /// last.
  Samples device{};
  /// Later runs on the host's clock, from the call until the work was done.
  Samples host{};
  /// Workload::round_trip on the host's clock.
  Samples round_trip{};
  /// The work could not be queued ahead of the device, as when `run` itself waits. Then `device`
  /// includes time in which the device waited for the host.
  bool includes_launch_delay = false;
  /// The lowest clock rate seen during the runs, or 0 where the driver does not tell.
  unsigned clock_mhz = 0;
  /// Why the device slowed its clock during the runs: "power", "thermal" or "hardware".
  std::vector<std::string> throttling{};
};

/// Times any callable that queues work. It keeps its queue alive and waits for it, keeps no
/// callable past the call, and lets what the work throws through. One thread at a time may use it.
/// Keep it for many measurements, since the first one calibrates it, and a cold one holds the
/// memory that it overwrites the cache with.
class Timer {
 public:
  explicit Timer(const Queue& queue, const TimerOptions& options = {});
  /// On the default queue, where Array operations go.
  explicit Timer(const Device& device, const TimerOptions& options = {})
      : Timer(device.queue(), options) {}
  Timer(Timer&&) noexcept;
  Timer& operator=(Timer&&) noexcept;
  ~Timer();

  const TimerOptions& options() const;
  void set_options(const TimerOptions& options);

  Timing measure(const Workload& work);
  Timing measure(const std::function<void()>& run) { return measure(Workload{run}); }
  /// Takes the samples in turns, so that a drift in the device's speed is shared by all.
  std::vector<Timing> measure_in_turns(std::span<const Workload> works);

 private:
  struct State;
  detail::Handle<State> state_;
};

}  // namespace stoker

#pragma GCC visibility pop
