#pragma once

// The copy rate and the peaks, which rows are shares of.

#include <set>
#include <vector>

#include "stoker/sweep.hpp"

namespace stoker::bench {

class LimitMeter {
 public:
  explicit LimitMeter(const Device& device) : device_(device) {}

  /// Asks for the peak that rows of this type are held against.
  void want_peak(DType dtype, bool rate_in_flops);

  /// Measures one round. A limit keeps its best rate, and a control gains a time.
  void measure(Timer& timer, Results& results);

 private:
  void measure_copy(Timer& timer, Results& results) const;
  void measure_peak(Timer& timer, Results& results, DType type) const;
  void measure_tensor_cores(Timer& timer, Results& results);

  Device device_;
  std::set<DType> peaks_;
  bool tensor_cores_ = false;
};

/// Sets the rate, the share and their names from the row's time.
void rate_row(Row& row, DType dtype, bool rate_in_flops, const std::vector<Limit>& limits);

}  // namespace stoker::bench
