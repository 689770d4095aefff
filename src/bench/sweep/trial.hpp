#pragma once

// One round of one size: its arrays, and the measuring of each contender on them.

#include <vector>

#include "stoker/sweep.hpp"

namespace stoker::bench {

/// For one round's samples of one kernel. Many short rounds tell more than a few long ones.
TimerOptions round_options(Cache cache);

/// Empty if the error is within the tolerance.
std::string why_wrong(double error, double tolerance);

/// A row, with what it has been worked out from.
struct Tally {
  void add_round(const Timing& timing);

  Row row;
  std::vector<double> samples{};
};

class Trial {
 public:
  /// Makes the arrays. It refers to the problem, which must outlive it.
  Trial(const Device& device, const Problem& problem);

  /// Times one round. In the row's first, it also times the round trip and checks its result.
  Timing measure(Timer& timer, const Contender& contender, Row& row);

  void run(const Contender& contender) const { contender.run(inputs_, out_); }
  /// Runs it once, untimed, and checks the result.
  Check check(const Contender& contender);

 private:
  void prepare_check();
  Timing measure_first(Timer& timer, const Contender& contender, Row& row);

  Device device_;
  const Problem& problem_;
  std::vector<Array> inputs_;
  Array out_;
  std::vector<HostArray> host_inputs_;
};

}  // namespace stoker::bench
