#pragma once

// Whether a candidate beats the default.

#include <array>
#include <cstddef>
#include <vector>

namespace stoker::bench {

inline constexpr std::size_t tuning_rounds = 7;

/// For each shape, the time in each round.
using ShapeTimes = std::vector<std::array<double, tuning_rounds>>;

struct Gain {
  /// Times from the same round were taken in turns, so they are compared in pairs.
  Gain(const ShapeTimes& usual, const ShapeTimes& candidate);

  /// By more than the noise and more than is worth a change, and not at the cost of any one shape.
  bool wins() const;

  double speedup = 1;        ///< The geometric mean of all shapes and rounds.
  double noise = 0;          ///< As TuneStep::Candidate has it.
  double least_speedup = 1;  ///< Of any shape.
};

}  // namespace stoker::bench
