#include "profile/probe_analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "stoker/timer.hpp"

namespace stoker::profile {
namespace {

// Where each of Intel's levels starts in Stamp::unit().
constexpr int subslice_shift = 16;
constexpr int dual_subslice_shift = 24;
constexpr int slice_shift = 32;

/// One unit's threads in one launch, by start.
struct UnitRun {
  const Stamp& first() const { return threads.front().start; }
  const Stamp& last() const {
    return std::ranges::max_element(threads, {}, [](const auto& one) { return one.end.cycles; })
        ->end;
  }
  double cycles() const { return static_cast<double>(last().cycles - first().cycles); }

  std::span<const ThreadStamps> threads;
};

std::vector<UnitRun> split_by_unit(std::span<const ThreadStamps> sorted) {
  std::vector<UnitRun> runs;
  while (!sorted.empty()) {
    const auto next = std::ranges::upper_bound(sorted, sorted[0].start.unit(), {},
                                               [](const auto& one) { return one.start.unit(); });
    runs.push_back({{sorted.begin(), next}});
    sorted = {next, sorted.end()};
  }
  return runs;
}

double longest_run(const std::vector<UnitRun>& runs) {
  double cycles = 0;
  for (const UnitRun& run : runs) cycles = std::max(cycles, run.cycles());
  return cycles;
}

/// The seconds from the launch's first start to each unit's.
std::vector<double> unit_delays(const std::vector<UnitRun>& runs, ProbeForm form, double hertz) {
  // Each SM counts its own cycles, but they share a timer.
  const auto clock = form == ProbeForm::nvidia ? &Stamp::nanoseconds : &Stamp::cycles;
  const double rate = form == ProbeForm::nvidia ? 1e9 : hertz;
  std::uint64_t origin = UINT64_MAX;
  for (const UnitRun& run : runs) origin = std::min(origin, run.first().*clock);
  std::vector<double> delays;
  delays.reserve(runs.size());
  for (const UnitRun& run : runs)
    delays.push_back(static_cast<double>(run.first().*clock - origin) / rate);
  // Nothing promises that the counters of Intel's EUs agree. If they plainly differ, all start at
  // 0.
  if (form == ProbeForm::intel && std::ranges::max(delays) > longest_run(runs) / hertz)
    std::ranges::fill(delays, 0);
  return delays;
}

const char* unit_kind(ProbeForm form) {
  if (form == ProbeForm::intel) return "EU";
  return form == ProbeForm::nvidia ? "SM" : "core";
}

std::string unit_name(ProbeForm form, std::uint64_t unit) {
  if (form != ProbeForm::intel) return fmt::format("{} {}", unit_kind(form), unit);
  return fmt::format("slice {} / dual subslice {} / subslice {} / EU {}", unit >> slice_shift,
                     unit >> dual_subslice_shift & 0xff, unit >> subslice_shift & 0xff,
                     unit & 0xffff);
}

}  // namespace

bool ProbeAnalysis::is_good(const ThreadStamps& thread) const {
  // A CPU's cores share their counter, so a thread may move between them.
  return thread.start.form() == form_ && thread.end.form() == form_ &&
         thread.end.cycles > thread.start.cycles &&
         thread.end.nanoseconds >= thread.start.nanoseconds &&
         (form_ == ProbeForm::x86 || thread.start.unit() == thread.end.unit());
}

void ProbeAnalysis::add_launch(std::vector<ThreadStamps> threads, std::size_t groups,
                               double kernel_seconds) {
  kernel_seconds_.push_back(kernel_seconds);
  const auto written = std::ranges::find_if(threads, [](const ThreadStamps& thread) {
    return thread.start.form() != ProbeForm::unwritten && thread.start.form() <= ProbeForm::x86;
  });
  if (written == threads.end()) return;
  form_ = written->start.form();
  if (form_ == ProbeForm::no_counter) return;
  // The kernel knows best. Threads that found no room count as bad.
  const std::size_t count = groups * written->start.threads_in_group();
  samples_ += count;
  threads.resize(std::min(threads.size(), count));
  std::erase_if(threads, [&](const ThreadStamps& thread) { return !is_good(thread); });
  std::ranges::sort(threads, {}, [](const ThreadStamps& thread) {
    return std::pair(thread.start.unit(), thread.start.cycles);
  });
  last_launch_ = std::move(threads);
  if (last_launch_.empty()) return;

  const std::vector<UnitRun> runs = split_by_unit(last_launch_);
  double busiest = 0;
  double all_busy = 0;
  double timed_cycles = 0;
  double timed_seconds = 0;
  for (const UnitRun& run : runs) {
    const double busy = add_unit(run.threads);
    busiest = std::max(busiest, busy);
    all_busy += busy;
    timed_cycles += run.cycles();
    timed_seconds += static_cast<double>(run.last().nanoseconds - run.first().nanoseconds) / 1e9;
  }
  const std::size_t unit_count = std::max<std::size_t>(runs.size(), device_.compute_units);
  imbalances_ += busiest * static_cast<double>(unit_count) / all_busy - 1;
  // With no timer beside the counter, the unit that ran longest stands for the whole launch.
  clock_cycles_ += timed_seconds > 0 ? timed_cycles : longest_run(runs);
  clock_seconds_ += timed_seconds > 0 ? timed_seconds : kernel_seconds;
}

double ProbeAnalysis::add_unit(Threads threads) {
  Unit& unit = units_[threads.front().start.unit()];
  std::uint64_t busy = 0;
  std::uint64_t busy_until = 0;
  for (const auto& [start, end] : threads) {
    unit.slots.insert(start.slot());
    if (end.cycles > busy_until) busy += end.cycles - std::max(start.cycles, busy_until);
    busy_until = std::max(busy_until, end.cycles);
    // Welford's update.
    const auto cycles = static_cast<double>(end.cycles - start.cycles);
    const double deviation = cycles - mean_cycles_;
    mean_cycles_ += deviation / static_cast<double>(++good_);
    squared_deviations_ += deviation * (cycles - mean_cycles_);
  }
  unit.samples += threads.size();
  unit.busy_cycles += static_cast<double>(busy);
  return static_cast<double>(busy);
}

std::vector<ProbeLevel> ProbeAnalysis::levels() const {
  const auto seen = [&](int shift) {
    std::set<std::uint64_t> distinct;
    for (const auto& [id, unit] : units_) distinct.insert(id >> shift);
    return distinct.size();
  };
  const std::size_t units = device_.compute_units;
  std::vector<ProbeLevel> found;
  if (form_ == ProbeForm::intel) {
    // Drivers call a dual subslice, with its 16 EUs, a subslice.
    const std::size_t subslices = device_.subslices;
    const bool dual = subslices != 0 && units > 8 * subslices;
    found = {{"slice", seen(slice_shift), device_.slices},
             {"dual subslice", seen(dual_subslice_shift), dual ? subslices : 0},
             {"subslice", seen(subslice_shift), dual ? 2 * subslices : subslices}};
  }
  found.push_back({unit_kind(form_), units_.size(), units});
  if (form_ == ProbeForm::x86) return found;
  std::size_t slots = 0;
  for (const auto& [id, unit] : units_) slots += unit.slots.size();
  found.push_back(
      {form_ == ProbeForm::intel ? "thread" : "warp", slots, units * device_.threads_per_unit});
  return found;
}

std::vector<ProbeRecord> ProbeAnalysis::records(double hertz) const {
  if (last_launch_.empty()) return {};
  const std::vector<UnitRun> runs = split_by_unit(last_launch_);
  const std::vector<double> delays = unit_delays(runs, form_, hertz);
  std::vector<ProbeRecord> found;
  found.reserve(last_launch_.size());
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Stamp& first = runs[index].first();
    const auto unit = std::distance(units_.begin(), units_.find(first.unit()));
    const auto seconds = [&](const Stamp& stamp) {
      return delays[index] + static_cast<double>(stamp.cycles - first.cycles) / hertz;
    };
    for (const auto& [start, end] : runs[index].threads) {
      found.push_back({static_cast<std::uint32_t>(unit), start.slot(), end.cycles - start.cycles,
                       seconds(start), seconds(end)});
    }
  }
  return found;
}

ProbeResult ProbeAnalysis::result(double known_hertz) const {
  ProbeResult result{.launches = kernel_seconds_.size(),
                     .kernel_seconds = Samples(kernel_seconds_).median,
                     .has_counter = form_ > ProbeForm::no_counter};
  if (!result.has_counter) return result;
  result.samples = samples_;
  result.bad_samples = samples_ - good_;
  result.unit_kind = unit_kind(form_);
  result.levels = levels();
  if (good_ == 0) return result;

  const double hertz = known_hertz > 0 ? known_hertz : clock_cycles_ / clock_seconds_;
  const auto launches = static_cast<double>(result.launches);
  result.mean_cycles = mean_cycles_;
  result.spread_cycles = std::sqrt(squared_deviations_ / static_cast<double>(good_));
  result.mean_seconds = result.mean_cycles / hertz;
  result.spread_seconds = result.spread_cycles / hertz;
  result.clock_mhz = hertz / 1e6;
  result.imbalance = imbalances_ / launches;
  for (const auto& [id, unit] : units_)
    result.units.push_back(
        {unit_name(form_, id), unit.samples, unit.busy_cycles / launches / hertz});
  result.records = records(hertz);
  return result;
}

}  // namespace stoker::profile
