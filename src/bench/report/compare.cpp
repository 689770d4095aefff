#include "stoker/compare.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "bench/report/rounds.hpp"
#include "bench/report/wording.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

// Timers and launches vary by about this much between processes, however short the kernel.
constexpr double jitter_us = 0.5;

double middle_of(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

// How far below and above a row's time that of another run may lie, as fractions of it.
struct Doubt {
  double below = 0;
  double above = 0;
};

Doubt doubt_of(const Row& row, const Doubt& least = {}) {
  if (row.rounds_us.size() < 2) return {2 * row.spread, 2 * row.spread};
  const Rounds rounds(row.rounds_us);
  return {std::max(rounds.below(), least.below), std::max(rounds.above(), least.above)};
}

// A few rounds can agree by chance, so no row counts as surer than the run's typical one.
Doubt typical_doubt(const Results& run) {
  std::vector<double> below;
  std::vector<double> above;
  for (const Row& row : run.rows) {
    if (row.status != Status::ok) continue;
    below.push_back(doubt_of(row).below);
    above.push_back(doubt_of(row).above);
  }
  return {middle_of(std::move(below)), middle_of(std::move(above))};
}

// By how much the machine itself became slower and faster, which rounds within a run cannot show.
struct Drift {
  double slower = 0;
  double faster = 0;
};

// Work shorter than a scheduler's time slice does not feel what a long control does.
Drift drift_between(const Results& old_run, const Results& new_run, double row_us) {
  constexpr double time_slice_us = 3000;
  Drift drift;
  for (const Control& before : old_run.controls) {
    const auto after = std::ranges::find(new_run.controls, before.name, &Control::name);
    if (after == new_run.controls.end() || after->rounds_us.empty() || before.rounds_us.empty())
      continue;
    const Rounds was(before.rounds_us);
    if (was.time() > 2 * time_slice_us && row_us < time_slice_us) continue;
    const double ratio = Rounds(after->rounds_us).time() / was.time();
    drift = {std::max(drift.slower, ratio - 1), std::max(drift.faster, 1 / ratio - 1)};
  }
  return drift;
}

std::string setting_of(const Results& run) {
  return fmt::format("{} through {} with a {} cache", run.name,
                     run.device.substr(0, run.device.find(':')), run.cache);
}

class Judge {
 public:
  Judge(const Results& old_run, const Results& new_run, const CompareOptions& options)
      : old_run_(old_run),
        new_run_(new_run),
        old_doubt_(typical_doubt(old_run)),
        new_doubt_(typical_doubt(new_run)),
        threshold_(options.threshold) {
    std::set<RowKey> measured;
    for (const Row& row : old_run.rows) {
      if (row.status == Status::ok) measured.insert(key_of(row));
    }
    for (const Row& row : new_run.rows) {
      if (row.status == Status::ok && measured.contains(key_of(row)))
        compared_series_.insert(series_of(row));
    }
  }

  Drift drift_at(double row_us) const {
    return setting_of(old_run_) == setting_of(new_run_) ? drift_between(old_run_, new_run_, row_us)
                                                        : Drift{};
  }

  // One of the rows may be null.
  Change judge(const Row* before, const Row* after) const {
    const auto time_of = [](const Row* row) {
      return row != nullptr && row->status == Status::ok ? row->device_us : 0;
    };
    Change change{.row = after != nullptr ? *after : *before,
                  .old_us = time_of(before),
                  .new_us = time_of(after)};
    change.note = after != nullptr ? after->reason : "the new run has no such row";
    if (after != nullptr && after->status == Status::failed) {
      change.verdict = Verdict::failed;
    } else if (change.old_us == 0) {
      change.verdict = change.new_us > 0 ? Verdict::added : Verdict::unmeasured;
    } else if (change.new_us == 0) {
      // Thinning follows the time of the smaller sizes, so a slower kernel shows in those.
      const bool covered =
          change.row.status == Status::thinned && compared_series_.contains(series_of(change.row));
      change.verdict = covered ? Verdict::unmeasured : Verdict::missing;
    } else if (before != nullptr && after != nullptr) {
      weigh(*before, *after, change);
    }
    return change;
  }

 private:
  static RowKey series_of(const Row& row) { return {row.op, row.kernel, row.dtype, ""}; }

  void weigh(const Row& before, const Row& after, Change& change) const {
    const double ratio = after.device_us / before.device_us;
    const Doubt was = doubt_of(before, old_doubt_);
    const Doubt is = doubt_of(after, new_doubt_);
    const Drift drift = drift_at(std::max(before.device_us, after.device_us));
    change.change = ratio - 1;
    const double doubt =
        ratio >= 1 ? std::hypot(was.above, is.below) : std::hypot(was.below, is.above);
    // The drift counts twice, since a row can feel other work more than the controls do.
    const double machine = 1 + (ratio >= 1 ? drift.slower : drift.faster);
    change.noise = jitter_us / before.device_us + (1 + doubt) * machine * machine - 1;
    const double excess = std::max(ratio, 1 / ratio) - 1 - threshold_;
    if (excess > change.noise) {
      change.verdict = ratio > 1 ? Verdict::slower : Verdict::faster;
    } else if (excess > 0) {
      change.note = "within the noise";
    }
    if (before.path != after.path) {
      change.note = fmt::format("the path was '{}' and is '{}'", before.path, after.path);
    } else if (before.throttled != after.throttled) {
      change.note = fmt::format("the {} run was throttled", after.throttled ? "new" : "old");
    }
  }

  const Results& old_run_;
  const Results& new_run_;
  Doubt old_doubt_;
  Doubt new_doubt_;
  double threshold_;

  std::set<RowKey> compared_series_;
};

std::string failure_of(const std::vector<Change>& rows) {
  std::vector<std::string> causes;
  for (const Verdict verdict : {Verdict::slower, Verdict::failed, Verdict::missing}) {
    if (const auto count = std::ranges::count(rows, verdict, &Change::verdict))
      causes.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  if (std::ranges::none_of(rows, [](const Change& row) { return row.verdict <= Verdict::slower; }))
    causes.emplace_back("no row was measured in both runs");
  return join(causes, ", ");
}

void note_blind_spots(Comparison& comparison, double threshold) {
  constexpr double large_change = 0.2;
  const auto noisy = std::ranges::count_if(comparison.rows, [&](const Change& row) {
    return row.verdict == Verdict::same && row.noise > 0 && threshold + row.noise > large_change;
  });
  if (noisy > 0 && threshold < large_change) {
    comparison.notes.push_back(
        fmt::format("{} of {} rows are too short or too noisy to show a change of 20%.", noisy,
                    comparison.rows.size()));
  }
  if (const auto count = std::ranges::count(comparison.rows, Verdict::unmeasured, &Change::verdict))
    comparison.notes.push_back(
        fmt::format("{} of {} rows were not compared.", count, comparison.rows.size()));
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"same",    "faster", "slower",    "failed",
                             "missing", "added",  "unmeasured"};
  return names.at(static_cast<std::size_t>(verdict));
}

Comparison compare(const Results& old_run, const Results& new_run, const CompareOptions& options) {
  if (!(options.threshold >= 0))
    bad_input("compare: the threshold is {}; give 0 or more", options.threshold);
  Comparison comparison;
  const auto note = [&](std::string text) { comparison.notes.push_back(std::move(text)); };
  if (old_run.tuning != new_run.tuning) {
    const auto words = [](const Results& run) { return run.tuning.empty() ? "none" : run.tuning; };
    note(fmt::format("The tuning was {}, and is now {}.", words(old_run), words(new_run)));
  }
  if (setting_of(old_run) != setting_of(new_run)) {
    const std::string both = fmt::format("old run is of {}, and the new one of {}",
                                         setting_of(old_run), setting_of(new_run));
    if (!options.force) bad_input("compare: the {}; measure both alike, or pass --force", both);
    note("The " + both + '.');
  }
  if (old_run.driver != new_run.driver)
    note(fmt::format("The driver was {} and is {}.", old_run.driver, new_run.driver));
  if (old_run.interrupted) note("The old run was interrupted.");
  if (new_run.interrupted) note("The new run was interrupted.");

  const Judge judge(old_run, new_run, options);
  if (const double slower = judge.drift_at(INFINITY).slower; slower > 0.02) {
    note(fmt::format(
        "The machine itself was up to {:.0f}% slower in the new run, which counts as noise.",
        100 * slower));
  }
  std::map<RowKey, const Row*> old_rows;
  for (const Row& row : old_run.rows) old_rows.emplace(key_of(row), &row);
  for (const Row& row : new_run.rows) {
    const auto before = old_rows.extract(key_of(row));
    comparison.rows.push_back(judge.judge(before ? before.mapped() : nullptr, &row));
  }
  for (const Row& row : old_run.rows) {
    if (old_rows.contains(key_of(row))) comparison.rows.push_back(judge.judge(&row, nullptr));
  }
  note_blind_spots(comparison, options.threshold);
  comparison.failure = failure_of(comparison.rows);
  return comparison;
}

}  // namespace stoker::bench
