#pragma once

// From the words that <stoker/probe.h> writes to a ProbeResult. It needs no device.

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "stoker/probe.hpp"

namespace stoker::profile {

/// STOKER_PROBE_FORM.
enum class ProbeForm : std::uint8_t { unwritten, no_counter, nvidia, intel, x86 };

struct Stamp {
  ProbeForm form() const { return static_cast<ProbeForm>(place >> 60); }
  std::uint64_t threads_in_group() const { return place >> 48 & 0xfff; }
  /// From the unit's own number up to its slice's.
  std::uint64_t unit() const { return place >> 8 & 0xff'ffff'ffff; }
  std::uint32_t slot() const { return place & 0xff; }

  std::uint64_t cycles = 0;
  std::uint64_t nanoseconds = 0;
  std::uint64_t place = 0;
};

struct ThreadStamps {
  Stamp start;
  Stamp end;
};

class ProbeAnalysis {
 public:
  explicit ProbeAnalysis(DeviceProperties device) : device_(std::move(device)) {}

  /// Takes all the records that one launch of `groups` groups had room for.
  void add_launch(std::vector<ThreadStamps> threads, std::size_t groups, double kernel_seconds);

  ProbeForm form() const { return form_; }
  /// Without the names of the kernel and the device. `known_hertz` is 0 to take the counter's rate
  /// from the records.
  ProbeResult result(double known_hertz = 0) const;

 private:
  struct Unit {
    std::size_t samples = 0;
    double busy_cycles = 0;
    std::set<std::uint32_t> slots;
  };
  using Threads = std::span<const ThreadStamps>;

  bool is_good(const ThreadStamps& thread) const;
  /// Returns the cycles for which the unit had a thread.
  double add_unit(Threads threads);
  std::vector<ProbeLevel> levels() const;
  std::vector<ProbeRecord> records(double hertz) const;

  DeviceProperties device_;
  ProbeForm form_ = ProbeForm::unwritten;
  std::vector<double> kernel_seconds_;
  std::size_t samples_ = 0;
  std::size_t good_ = 0;
  double mean_cycles_ = 0;
  double squared_deviations_ = 0;
  double imbalances_ = 0;
  // Stretches of time that are known both ways.
  double clock_cycles_ = 0;
  double clock_seconds_ = 0;
  std::map<std::uint64_t, Unit> units_;
  std::vector<ThreadStamps> last_launch_;  // The good ones, by unit and then by start.
};

}  // namespace stoker::profile
