#include "bench/sweep/trial.hpp"

#include <algorithm>
#include <cmath>

#include "bench/report/rounds.hpp"
#include "bench/sweep/arrays.hpp"
#include "stoker/making.hpp"
#include "support/error.hpp"

namespace stoker::bench {
namespace {

// A run this long is its own warm-up.
constexpr double long_run_us = 200'000;

}  // namespace

std::string why_wrong(double error, double tolerance) {
  if (error <= tolerance) return "";
  if (std::isnan(error)) return "the result holds NaN, or was not all written";
  return fmt::format("the error is {:.1e}, over the limit of {:.1e}", error, tolerance);
}

void Tally::add_round(const Timing& timing) {
  row.rounds_us.push_back(microseconds_of(timing.device.median));
  row.device_us = Rounds(row.rounds_us).time();
  samples.insert(samples.end(), timing.device.seconds.begin(), timing.device.seconds.end());
  row.spread = Samples(samples).spread;
  row.throttled = row.throttled || !timing.throttling.empty();
}

TimerOptions round_options(Cache cache) {
  return {.cache = cache,
          .budget_seconds = 0.025,
          .min_samples = 1,
          .max_samples = 50,
          .host_time = false};
}

Trial::Trial(const Device& device, const Problem& problem)
    : device_(device),
      problem_(problem),
      inputs_(make_inputs(device, problem)),
      out_(problem.make_output ? problem.make_output(inputs_)
                               : empty(device, problem.output.shape, problem.output.dtype)) {}

Timing Trial::measure(Timer& timer, const Contender& contender, Row& row) {
  TimerOptions options = round_options(timer.options().cache);
  if (row.device_us > long_run_us) options.max_samples = 0;
  timer.set_options(options);
  if (row.rounds_us.empty()) return measure_first(timer, contender, row);
  return timer.measure([&] { run(contender); });
}

void Trial::prepare_check() {
  if (host_inputs_.empty()) host_inputs_ = std::vector<HostArray>(inputs_.begin(), inputs_.end());
  // What another contender wrote must not pass for this one's result.
  fill(out_, is_float(out_.dtype()) ? Scalar(NAN) : Scalar(true));
}

Check Trial::check(const Contender& contender) {
  prepare_check();
  run(contender);
  return problem_.check(host_inputs_, HostArray(out_));
}

Timing Trial::measure_first(Timer& timer, const Contender& contender, Row& row) {
  prepare_check();
  HostArray result(out_);
  const auto round_trip = [&, queue = device_.queue()] {
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      queue.write(inputs_[i].buffer(), host_inputs_[i].bytes());
    run(contender);
    out_.copy_bytes_to(result.bytes());
  };
  Timing timing = timer.measure({.run = [&] { run(contender); }, .round_trip = round_trip});
  const Check check = problem_.check(host_inputs_, result);

  row.round_trip_us = microseconds_of(timing.round_trip.median);
  if (contender.path) row.path = contender.path(inputs_);
  row.flops = problem_.flops;
  row.bytes = problem_.bytes.value_or(bytes_of(problem_) - bytes_of(problem_.output) +
                                      static_cast<double>(result.bytes().size()));
  row.error = check.error;
  row.tolerance = contender.tolerance.value_or(check.tolerance);
  row.check = check.method;
  row.reason = why_wrong(row.error, row.tolerance);
  if (!row.reason.empty()) row.status = Status::failed;
  return timing;
}

}  // namespace stoker::bench
