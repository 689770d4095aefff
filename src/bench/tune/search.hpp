#pragma once

#include "bench/tune/heat.hpp"
#include "bench/tune/studies.hpp"
#include "stoker/tuning.hpp"

namespace stoker::bench {

/// The rows of ops::tunable_parameters that a study sets.
std::vector<std::size_t> parameters_of(const Study& study);

using RunHeat = std::function<decltype(run_heat)>;

/// Searches one study, with the other parameters as in `values`, which gets the winner. The study's
/// own must have their usual values there. It stores nothing.
TuneStep search(const Device& device, const Study& study, ops::ParameterValues& values,
                const Announce& announce, const RunHeat& heat = run_heat);

}  // namespace stoker::bench
