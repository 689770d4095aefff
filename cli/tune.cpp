#include <algorithm>
#include <mutex>

#include "interrupt.hpp"
#include "json.hpp"
#include "progress_bar.hpp"

namespace stoker::cli {
namespace {

void print_stored(const Device& device, const StoredTuning& stored) {
  fmt::print("{}  {}\n{}\n", device.id(), device.properties().name, describe(stored));
  for (const Setting& setting : stored.settings) {
    fmt::print("  {:<27} {:>6}{}\n", setting.name, setting.value,
               setting.value == setting.default_value
                   ? ""
                   : fmt::format("  (default {})", setting.default_value));
  }
}

void print_step(const TuneStep& step) {
  fmt::print("{:<27} {}", step.name, name_of(step.outcome));
  if (!step.reason.empty()) fmt::print(": {}", step.reason);
  const bool changed = step.outcome == TuneStep::Outcome::changed;
  if (step.settings.size() == 1) {
    if (changed) fmt::print(" from {} to", step.settings[0].default_value);
    fmt::print(" {}", step.settings[0].value);
  }
  fmt::print("{}\n", changed ? fmt::format(", {:.2f}x as fast", step.speedup) : "");
  for (const TuneStep::Candidate& candidate : step.candidates) {
    if (candidate.fault.empty()) {
      fmt::print("  {:<27} {:.3f}x +-{:.1f}%\n", candidate.name, candidate.speedup,
                 100 * candidate.noise);
    } else {
      fmt::print("  {:<27} passed over: {}\n", candidate.name, candidate.fault);
    }
  }
}

/// Shows a search as it goes. Interrupt's thread may finish it while the main one is in a kernel.
class TuneDisplay {
 public:
  explicit TuneDisplay(bool json) : json_(json) {}

  void start(const Device& device) {
    const std::scoped_lock lock(mutex_);
    device_ = device;
  }

  void show(const TuneProgress& progress) {
    const std::scoped_lock lock(mutex_);
    catch_up(progress.report);
    bar_.show(progress.fraction, progress.next);
  }

  /// Throws, once all is printed, unless the search was whole and every default was right.
  void finish(const std::optional<TuneReport>& report) {
    const std::scoped_lock lock(mutex_);
    if (report) catch_up(*report);
    shown_.interrupted = !report || report->interrupted;
    bar_.clear();
    if (device_) {
      const StoredTuning stored = stored_tuning(*device_);
      json_ ? print_json(*device_, stored, shown_) : fmt::print("{}\n", describe(stored));
    }
    static_cast<void>(std::fflush(stdout));
    if (shown_.interrupted)
      refuse("tune: interrupted; the steps done so far ({}) are kept", shown_.steps.size());
    const auto step =
        std::ranges::find(shown_.steps, TuneStep::Outcome::failed, &TuneStep::outcome);
    if (step != shown_.steps.end())
      refuse("tune: the default of {} fails on this device: {}", step->name, step->reason);
  }

 private:
  void catch_up(const TuneReport& report) {
    for (const TuneStep& step : std::span{report.steps}.subspan(shown_.steps.size())) {
      shown_.steps.push_back(step);
      if (json_) continue;
      bar_.clear();
      if (shown_.steps.size() == 1)
        fmt::print("{}  {}\n", device_->id(), device_->properties().name);
      print_step(step);
      static_cast<void>(std::fflush(stdout));
    }
  }

  bool json_;
  std::mutex mutex_;
  ProgressBar bar_;
  std::optional<Device> device_;
  TuneReport shown_;
};

TuneReport tune_until_interrupted(const CommonOptions& common, const TuneCommandOptions& options,
                                  TuneDisplay& display) {
  const Interrupt interrupt([&] { display.finish({}); });
  const Device device = chosen_device(common);
  display.start(device);
  return tune(device, {options.operations, [&](const TuneProgress& progress) {
                         display.show(progress);
                         return !interrupt.requested();
                       }});
}

}  // namespace

void tune_command(const CommonOptions& common, const TuneCommandOptions& options) {
  if (!options.show && !options.reset) {
    TuneDisplay display(common.json);
    return display.finish(tune_until_interrupted(common, options, display));
  }
  const Device device = chosen_device(common);
  if (options.reset) reset_tuning(device);
  const StoredTuning stored = stored_tuning(device);
  common.json ? print_json(device, stored, {}) : print_stored(device, stored);
}

}  // namespace stoker::cli
