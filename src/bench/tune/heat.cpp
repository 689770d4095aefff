#include "bench/tune/heat.hpp"

#include "bench/report/rounds.hpp"
#include "bench/sweep/arrays.hpp"
#include "bench/sweep/trial.hpp"
#include "support/error.hpp"

namespace stoker::bench {
namespace {

// Warm, since a parameter such as the streaming threshold decides what is left in the cache.
constexpr TimerOptions heat_options{
    .budget_seconds = 0.01, .min_samples = 2, .max_samples = 15, .host_time = false};

Contender with_values(const Contender& builtin, const Entrant& entrant, const std::string& path) {
  return {entrant.name, [&](Inputs inputs, const Array& out) {
            const ops::TrialValues trial(entrant.values);
            if (!path.empty() && builtin.path(inputs) != path)
              fail(ErrorCode::unsupported, "it does not fit the device");
            builtin.run(inputs, out);
          }};
}

// Empty if the result is right.
std::string fault_in(Trial& trial, const Contender& contender) {
  try {
    const Check check = trial.check(contender);
    return why_wrong(check.error, check.tolerance);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_lost) throw;
    return error.what();
  }
}

// Each sample follows a run of its own, so that none gains or loses by what another left cached.
Workload workload_of(const Trial& trial, const Contender& contender) {
  const auto run = [&trial, contender] { trial.run(contender); };
  return {.run = run, .prepare = run};
}

}  // namespace

void run_heat(const Device& device, const Sweep& sweep, std::vector<Entrant>& entrants,
              const Announce& announce, const std::string& path) {
  Timer timer(device, heat_options);
  const auto parts = static_cast<double>(sweep.shapes.size() * (entrants.size() + tuning_rounds));
  double parts_done = 0;
  for (const Shape& shape : sweep.shapes) {
    const std::string at = " at " + shape_text(shape);
    const Problem problem = sweep.problem(device, shape);
    if (const std::string reason = why_too_large(device, problem); !reason.empty())
      fail(ErrorCode::out_of_memory, "{}{}: {}", sweep.name, at, reason);
    Trial trial(device, problem);
    std::vector<Entrant*> running;
    std::vector<Workload> works;
    for (Entrant& entrant : entrants) {
      announce("checking " + entrant.name + at, parts_done++ / parts);
      if (!entrant.fault.empty()) continue;
      const Contender contender = with_values(sweep.contenders[0], entrant, path);
      if (const std::string fault = fault_in(trial, contender); !fault.empty()) {
        entrant.fault = fmt::format("{}{}: {}", sweep.name, at, fault);
        continue;
      }
      entrant.times.emplace_back();
      running.push_back(&entrant);
      works.push_back(workload_of(trial, contender));
    }
    for (std::size_t round = 0; round < tuning_rounds && !works.empty(); ++round) {
      announce("timing" + at, parts_done++ / parts);
      const std::vector<Timing> timings = timer.measure_in_turns(works);
      for (std::size_t index = 0; index < running.size(); ++index)
        running[index]->times.back()[round] =
            microseconds_of(Rounds(timings[index].device.seconds).time());
    }
  }
}

}  // namespace stoker::bench
