#pragma once

// Whether a build is slower than another, by more than the machine's noise.

#include <string>
#include <vector>

#include "stoker/results.hpp"

namespace stoker::bench {

#pragma GCC visibility push(default)

enum class Verdict {
  same,
  faster,
  slower,
  failed,      ///< The new row threw or is wrong.
  missing,     ///< Only the old run measured it.
  added,       ///< Only the new run measured it.
  unmeasured,  ///< Neither did, or the new run thinned it out and has other sizes.
};

std::string_view name_of(Verdict verdict);

struct Change {
  /// The new row, or the old one if there is no other.
  Row row{};
  Verdict verdict = Verdict::same;
  double old_us = 0;
  double new_us = 0;
  /// Fractions of the old time. Both are 0 unless both runs measured the row.
  double change = 0;
  double noise = 0;
  std::string note{};
};

struct Comparison {
  std::vector<Change> rows{};
  /// What a reader must know of the two runs as a whole.
  std::vector<std::string> notes{};
  /// Why it fails, such as "2 slower, 1 missing". Empty if it passes.
  std::string failure{};

  bool passed() const { return failure.empty(); }
};

struct CompareOptions {
  /// A smaller fraction of the time is no change, however quiet the machine.
  double threshold = 0.05;
  /// Allows runs of different devices, back ends or cache modes.
  bool force = false;
};

/// Throws for runs that are not of the same model of device, back end and cache mode.
Comparison compare(const Results& old_run, const Results& new_run,
                   const CompareOptions& options = {});

std::string to_table(const Comparison& comparison);
std::string to_json(const Comparison& comparison);

}  // namespace stoker::bench

#pragma GCC visibility pop
