#pragma once

// The host's side of the probe. A kernel includes <stoker/probe.h>, which needs no include path,
// takes STOKER_PROBE as its last parameter, and calls STOKER_PROBE_BEGIN() and STOKER_PROBE_END().

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "stoker/queue.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// One hardware thread's run: a warp, an Intel EU's thread, or a group on a CPU core.
struct ProbeRecord {
  std::uint32_t unit = 0;  ///< An index into ProbeResult::units.
  std::uint32_t slot = 0;  ///< Which of the unit's hardware threads it was.
  std::uint64_t cycles = 0;
  /// Seconds since the launch's first thread started.
  double start = 0;
  double end = 0;
};

/// An SM, EU or core that was seen running.
struct ProbeUnit {
  std::string name;  ///< Such as "SM 17", or "slice 0 / dual subslice 1 / subslice 0 / EU 3".
  std::size_t samples = 0;  ///< Over all launches.
  double busy_seconds = 0;  ///< For which it had a thread, in the mean launch.
};

/// One level of the device's hierarchy.
struct ProbeLevel {
  std::string
      name;  ///< "SM", "warp"; "core"; "slice", "dual subslice", "subslice", "EU", "thread".
  std::size_t seen = 0;
  std::size_t claimed = 0;  ///< By the driver, or 0 where it does not say.
};

/// Plain data. Without a counter, all from `samples` on is 0 or empty.
struct ProbeResult {
  std::string kernel{};
  std::string device{};  ///< Its id.
  std::size_t launches = 0;
  double kernel_seconds = 0;  ///< The median launch, as the Timer sees it.
  bool has_counter = false;

  /// Hardware threads over all launches. A bad one did not reach both ends, ended before it began,
  /// or moved to a unit with another counter; it counts in no figure below.
  std::size_t samples = 0;
  std::size_t bad_samples = 0;

  /// A thread's duration: the mean and the standard deviation.
  double mean_cycles = 0;
  double spread_cycles = 0;
  double mean_seconds = 0;
  double spread_seconds = 0;
  double clock_mhz = 0;  ///< The rate at which the counter was measured to run.

  std::string unit_kind{};  ///< "SM", "EU" or "core".
  std::vector<ProbeUnit> units{};
  std::vector<ProbeLevel> levels{};  ///< Outermost first.
  /// How much longer the busiest unit worked than the mean of all that the driver claims: 0 for an
  /// even load, and 1 if half of them were idle.
  double imbalance = 0;

  /// The good samples of the last launch, by unit and then by start.
  std::vector<ProbeRecord> records{};
};

struct ProbeOptions {
  /// Launches that are recorded, after one that is not.
  std::size_t repeats = 4;
  /// As in a Workload.
  std::function<void()> prepare{};
  std::function<void()> after_first_run{};
};

/// Whether the kernel's last parameter is STOKER_PROBE. In a plain launch, give it nullptr.
bool takes_probe(const Signature& signature);

/// Launches an instrumented kernel, waits, and analyses its records. `arguments` leaves out the
/// probe's own.
ProbeResult probe(const Queue& queue, const Kernel& kernel, const Launch& launch,
                  std::span<const Argument> arguments, const ProbeOptions& options = {});

/// A few lines for people: samples, durations, the units at each level, and the imbalance.
std::string to_string(const ProbeResult& result);

}  // namespace stoker

#pragma GCC visibility pop
