#include "bench/tune/gain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stoker::bench {

Gain::Gain(const ShapeTimes& usual, const ShapeTimes& candidate) : least_speedup(INFINITY) {
  constexpr auto rounds = static_cast<double>(tuning_rounds);
  std::array<double, tuning_rounds> logs{};
  for (std::size_t shape = 0; shape < usual.size(); ++shape) {
    double shape_log = 0;
    for (std::size_t round = 0; round < tuning_rounds; ++round) {
      const double log = std::log(usual[shape][round] / candidate[shape][round]);
      logs[round] += log / static_cast<double>(usual.size());
      shape_log += log / rounds;
    }
    least_speedup = std::min(least_speedup, std::exp(shape_log));
  }
  const double mean = std::reduce(logs.begin(), logs.end()) / rounds;
  double squares = 0;
  for (const double log : logs) squares += (log - mean) * (log - mean);
  static_assert(tuning_rounds == 7, "Student's t is for 6 degrees of freedom");
  constexpr double students_t = 2.45;
  speedup = std::exp(mean);
  noise = std::expm1(students_t * std::sqrt(squares / (rounds - 1) / rounds));
}

bool Gain::wins() const {
  constexpr double least_gain = 0.02;
  constexpr double greatest_loss = 0.05;
  return speedup > 1 + std::max(noise, least_gain) && least_speedup > 1 - greatest_loss;
}

}  // namespace stoker::bench
