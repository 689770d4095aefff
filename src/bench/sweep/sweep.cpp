// The order of a sweep. Each round passes over all the rows, so that a row's rounds are far apart
// and show the noise that another run would.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <set>

#include "bench/report/wording.hpp"
#include "bench/sweep/arrays.hpp"
#include "bench/sweep/limits.hpp"
#include "bench/sweep/trial.hpp"
#include "ops/tuning_file.hpp"
#include "support/error.hpp"

namespace stoker::bench {
namespace {

constexpr unsigned usual_rounds = 7;
// A short sweep takes more rounds, up to these limits, to outlast a burst of other work.
constexpr unsigned most_rounds = 60;
constexpr double least_seconds = 5;
// In later rounds. It runs three times, and copies and checks the arrays.
constexpr double first_round_cost = 4;
// The share of a time limit that is planned for. The rest is for wrong predictions.
constexpr double planned_share = 0.8;

// One size of one sweep.
struct Step {
  const Sweep* sweep;
  Problem problem;
  std::vector<Tally> tallies{};  // One for each contender.
  std::size_t rows_done = 0;
  double round_seconds = 0;  // What another round would take.
};

std::vector<Step> steps_of(const Device& device, const std::vector<Sweep>& sweeps) {
  std::vector<Step> steps;
  std::set<RowKey> keys;
  for (const Sweep& sweep : sweeps) {
    const auto can_run = [](const Contender& contender) { return contender.run != nullptr; };
    if (!sweep.problem || sweep.shapes.empty() || sweep.contenders.empty() ||
        !std::ranges::all_of(sweep.contenders, can_run)) {
      bad_input("bench: the sweep '{}' needs shapes, a problem, and contenders that run",
                sweep.name);
    }
    for (const Shape& shape : sweep.shapes) {
      if (count_of(shape) == 0)
        bad_input("bench: {} cannot have the shape {}; give sizes of 1 or more", sweep.name,
                  shape_text(shape));
      Step& step = steps.emplace_back(Step{&sweep, sweep.problem(device, shape)});
      const std::string text = shape_text(step.problem.shape.value_or(shape));
      if (!step.problem.check)
        bad_input("bench: the sweep '{}' has no check; give it one", sweep.name);
      for (const Contender& contender : sweep.contenders) {
        const Row row{sweep.name, contender.name, std::string(name_of(sweep.dtype)), text};
        step.tallies.push_back({row});
        if (!keys.insert(key_of(row)).second)
          bad_input("bench: {} is asked for twice; leave one out", title_of(row));
      }
    }
  }
  return steps;
}

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::string text(32, ' ');
  text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts)));
  return text;
}

// The seconds that a later round of `step` would take. They come from the times in the rows of
// `known`, which unlike its whole time hold no compiling.
double predicted_round(const Step& step, const Step& known) {
  const double more_bytes = bytes_of(step.problem) / bytes_of(known.problem);
  const double more_work = known.problem.flops > 0
                               ? std::max(more_bytes, step.problem.flops / known.problem.flops)
                               : more_bytes;
  // Making the arrays costs about what moving them does.
  double microseconds = 0;
  for (const auto& [row, samples] : known.tallies) {
    microseconds += row.device_us * more_work +
                    2 * std::max(0.0, row.round_trip_us - row.device_us) * more_bytes;
  }
  return microseconds / 1e6;
}

class Runner {
 public:
  Runner(const Device& device, const std::vector<Sweep>& sweeps, const SweepOptions& options)
      : device_(device),
        sweeps_(sweeps),
        options_(options),
        steps_(steps_of(device, sweeps)),
        meter_(device),
        timer_(device, round_options(options.cache)),
        results_{.device = device.id(),
                 .name = device.properties().name,
                 .driver = device.properties().driver_version,
                 .stoker = STOKER_VERSION,
                 .tuning = to_string(ops::changed_settings(device, ops::values_in_use(device))),
                 .date = date_now(),
                 .cache = options.cache == Cache::cold ? "cold" : "warm"} {
    for (const Step& step : steps_) meter_.want_peak(step.sweep->dtype, step.problem.rate_in_flops);
  }

  Results run() {
    for (; wants_round() && goes_on("the copy rate and the peak"); ++round_) {
      measure_limits();
      const Step* smaller = nullptr;
      for (Step& step : steps_) {
        if (smaller != nullptr && smaller->sweep != step.sweep) smaller = nullptr;
        if (round_ == 0 && !results_.interrupted) screen(step, smaller);
        if (round_ == 0 || step.round_seconds < seconds_left()) measure(step);
        if (step.round_seconds > 0) smaller = &step;
        ++steps_done_;
      }
      if (round_ == 0) first_round_end_ = elapsed();
    }
    return gathered();
  }

 private:
  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  double seconds_left() const {
    return options_.seconds ? planned_share * *options_.seconds - elapsed() : INFINITY;
  }

  bool wants_round() const {
    if (round_ == 0) return true;
    if (std::ranges::none_of(steps_, is_live) || seconds_left() <= 0) return false;
    if (options_.rounds) return round_ < *options_.rounds;
    return round_ < usual_rounds ||
           (round_ < most_rounds && elapsed() - first_round_end_ < least_seconds);
  }

  static bool is_live(const Step& step) {
    return std::ranges::any_of(step.tallies,
                               [](const Tally& tally) { return tally.row.status == Status::ok; });
  }

  static void give_up(Step& step, Status status, const std::string& reason) {
    for (auto& [row, samples] : step.tallies) {
      if (row.status == Status::ok) std::tie(row.status, row.reason) = std::pair(status, reason);
    }
    step.rows_done = step.tallies.size();
  }

  // Leaves out a size that does not fit the memory, or that cannot have three rounds in its sweep's
  // share of the time.
  void screen(Step& step, const Step* smaller) {
    if (const std::string reason = why_too_large(device_, step.problem); !reason.empty())
      return give_up(step, Status::skipped, reason);
    double spare = seconds_left();
    for (const Step& other : steps_) spare -= 2 * other.round_seconds;
    const auto sweeps_left = static_cast<double>(sweeps_.data() + sweeps_.size() - step.sweep);
    const double needed =
        smaller != nullptr ? (first_round_cost + 2) * predicted_round(step, *smaller) : 0;
    if (smaller != nullptr ? needed > spare / sweeps_left : seconds_left() <= 0) {
      give_up(step, Status::thinned,
              fmt::format("no time for it within the limit of {:g} s", *options_.seconds));
    }
  }

  void measure_limits() {
    timer_.set_options(round_options(options_.cache));
    try {
      meter_.measure(timer_, results_);
    } catch (const Error& error) {
      // Rows can do without shares, and meet any other trouble for themselves.
      if (round_ == 0 && error.code() != ErrorCode::out_of_memory) throw;
    }
  }

  void measure(Step& step) {
    const double start = elapsed();
    std::optional<Trial> trial;
    for (std::size_t i = 0; i < step.tallies.size(); ++i) {
      Row& row = step.tallies[i].row;
      if (row.status != Status::ok || !goes_on(title_of(row))) continue;
      try {
        if (!trial) trial.emplace(device_, step.problem);
        step.tallies[i].add_round(trial->measure(timer_, step.sweep->contenders[i], row));
      } catch (const Error& error) {
        note_failure(row, error.code(), error.what());
      } catch (const std::bad_alloc&) {
        note_failure(row, ErrorCode::out_of_memory, "the host ran out of memory");
      }
      step.rows_done = std::max(step.rows_done, i + 1);
    }
    // Later rounds leave out the compiling, the round trip and the check.
    if (trial) step.round_seconds = round_ == 0 ? predicted_round(step, step) : elapsed() - start;
  }

  void note_failure(Row& row, ErrorCode code, const char* reason) {
    // A row that was measured stands if another program has since taken the memory.
    if (code == ErrorCode::out_of_memory && !row.rounds_us.empty()) return;
    row.status = code == ErrorCode::out_of_memory ? Status::skipped : Status::failed;
    row.reason = reason;
    if (code == ErrorCode::device_lost) results_.interrupted = true;
  }

  bool goes_on(std::string next) {
    if (results_.interrupted || !options_.on_progress) return !results_.interrupted;
    const auto steps = static_cast<double>(steps_.size() * options_.rounds.value_or(usual_rounds));
    double fraction = static_cast<double>(steps_done_) / steps;
    if (!options_.rounds && round_ > 0)
      fraction = std::min(
          fraction, std::max(1.0 / usual_rounds, (elapsed() - first_round_end_) / least_seconds));
    if (options_.seconds) fraction = std::max(fraction, elapsed() / *options_.seconds);
    results_.interrupted =
        !options_.on_progress({gathered(), std::min(fraction, 1.0), std::move(next)});
    return !results_.interrupted;
  }

  const Results& gathered() {
    results_.seconds = elapsed();
    results_.rows.clear();
    for (const Step& step : steps_) {
      for (std::size_t i = 0; i < step.rows_done; ++i) {
        Row& row = results_.rows.emplace_back(step.tallies[i].row);
        if (row.device_us > 0)
          rate_row(row, step.sweep->dtype, step.problem.rate_in_flops, results_.limits);
      }
    }
    return results_;
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Device device_;
  const std::vector<Sweep>& sweeps_;
  const SweepOptions& options_;
  std::vector<Step> steps_;
  LimitMeter meter_;
  Timer timer_;
  Results results_;
  unsigned round_ = 0;
  std::size_t steps_done_ = 0;
  double first_round_end_ = 0;
};

}  // namespace

Results run_sweeps(const Device& device, const std::vector<Sweep>& sweeps,
                   const SweepOptions& options) {
  if (sweeps.empty()) bad_input("bench: there is no sweep to run; give one or more");
  if (options.rounds == 0U) bad_input("bench: it cannot take 0 rounds; give 1 or more");
  if (options.seconds && !(*options.seconds > 0))
    bad_input("bench: the time limit is {} s; give more than 0, or none", *options.seconds);
  return Runner(device, sweeps, options).run();
}

}  // namespace stoker::bench
