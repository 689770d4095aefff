#pragma once

// Checks of the built-in operations that are more than a formula for each element.

#include "bench/sweep/check.hpp"
#include "stoker/operation.hpp"

namespace stoker::bench {

/// Runs an element-wise operation again on a sample of its inputs, as another kernel: strided, and
/// in float64 where it can be. That shows faults of indexing, of size and of precision, and needs
/// no second copy of each formula, which the comparison with NumPy tests.
Check check_by_second_kernel(const Device& device, const Operation& operation,
                             const Options& options, HostInputs inputs, const HostArray& result);

Check check_matmul(HostInputs inputs, const HostArray& result);

/// Each factor may cost an ulp, so a longer product can be checked only if it is exact.
inline constexpr std::size_t longest_rounded_product = 65536;

// These work along the last axis.
Check check_softmax(const HostArray& input, const HostArray& result, bool logarithm);
Check check_reduction(std::string_view name, const HostArray& input, const HostArray& result);
Check check_cumsum(const HostArray& input, const HostArray& result);
Check check_sort(const HostArray& input, const HostArray& result);
Check check_argsort(const HostArray& input, const HostArray& result);

/// The values where the mask is set, or with no values the positions.
Check check_selection(const HostArray& mask, const HostArray* values, const HostArray& result);
Check check_scatter_add(HostInputs inputs, const HostArray& result);
Check check_distribution(const HostArray& result, double mean, double variance);

}  // namespace stoker::bench
