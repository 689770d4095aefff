// Checking a result on the device against float64 on the host.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <vector>

#include "stoker/error.hpp"
#include "stoker/sweep.hpp"

namespace stoker::cli {

/// All bits set is NaN, so an element that is then not written shows.
inline void spoil(const Array& result) { result.device().queue().set(result.buffer(), 0xff); }

inline bench::Check check_on_host(const bench::Problem& problem, bench::Inputs inputs,
                                  const Array& result) {
  return problem.check(std::vector<bench::HostArray>(inputs.begin(), inputs.end()),
                       bench::HostArray(result));
}

/// `subject` is such as "check: add".
inline void require_within(std::string_view subject, const Device& device, double error,
                           double tolerance) {
  if (error <= tolerance) return;
  throw Error(ErrorCode::system,
              fmt::format("{} on {} has an error of {:.1e}, over the limit of {:.1e}", subject,
                          device.id(), error, tolerance));
}

}  // namespace stoker::cli
