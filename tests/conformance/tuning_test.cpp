#include <thread>

#include "bench/sweep/trial.hpp"
#include "bench/tune/search.hpp"
#include "ops/kernels.hpp"
#include "support/conformance.hpp"

namespace {

using sk::ops::tunable_parameters;
using Outcome = sk::TuneStep::Outcome;

/// A search of "matmul.depth" whose work is a sum, and whatever `extra` does with the depth.
sk::TuneStep search_with(
    const sk::Device& device,
    const std::function<void(std::size_t depth, const sk::Array& out)>& extra) {
  sk::bench::Study study{"matmul.depth", sk::bench::operation_sweep("add")};
  study.sweep.shapes = {{1000}};
  study.sweep.contenders[0].run = [&](sk::bench::Inputs in, const sk::Array& out) {
    sk::add(in[0], in[1], {.out = out});
    extra(sk::ops::tuned(device, "matmul.depth"), out);
  };
  sk::ops::ParameterValues values = sk::ops::usual_values(device);
  return search(device, study, values, [](const std::string&, double) {});
}

TEST_P(Conformance, TuningPassesOverCandidatesThatFailOrAreWrong) {
  const sk::TuneStep step = search_with(device, [&](std::size_t depth, const sk::Array& out) {
    if (depth == 128) sk::add(out, out, {.out = out});
    if (depth == 256) sk::build_module(device, {.code = "kernel void broken() { no_such_name; }"});
    if (depth == 1024) sk::fill(out.slice(0, {.start = -1}), NAN);
  });
  EXPECT_EQ(step.outcome, Outcome::kept);
  EXPECT_EQ(to_string(step.settings), "matmul.depth=512");
  ASSERT_EQ(step.candidates.size(), 3U);
  const std::array causes{"add at 1000: the error is", "no_such_name", "NaN"};
  for (std::size_t index = 0; index < causes.size(); ++index)
    EXPECT_NE(step.candidates[index].fault.find(causes[index]), std::string::npos) << index;
}

TEST_P(Conformance, TuningTakesTheBestCandidateOnlyIfItWinsAgain) {
  const sk::bench::Study study{"matmul.depth", {}};
  for (const double second_time : {80.0, 100.0}) {
    const auto heat = [&](const auto&, const auto&, std::vector<sk::bench::Entrant>& entrants,
                          const auto&...) {
      for (sk::bench::Entrant& entrant : entrants) {
        const double best = entrants.size() == 2 ? second_time : 50;
        entrant.times.emplace_back().fill(entrant.name == "256"    ? best
                                          : entrant.name == "1024" ? 70
                                                                   : 100);
      }
    };
    sk::ops::ParameterValues values = sk::ops::usual_values(device);
    const sk::TuneStep step = search(device, study, values, {}, heat);
    const bool wins = second_time < 100;
    EXPECT_EQ(step.outcome, wins ? Outcome::changed : Outcome::kept);
    EXPECT_NEAR(step.speedup, 100 / second_time, 1e-9);
    EXPECT_EQ(step.settings.at(0).value, wins ? 256U : 512U);
    EXPECT_EQ(values[sk::ops::parameter_index("matmul.depth")], step.settings.at(0).value);
  }
}

TEST_P(Conformance, TuningStoresNothingWhereTheDefaultIsWrong) {
  const sk::TuneStep step =
      search_with(device, [](std::size_t, const sk::Array& out) { sk::fill(out, -1); });
  EXPECT_EQ(step.outcome, Outcome::failed);
  EXPECT_TRUE(step.settings.empty());
}

TEST_P(Conformance, TuningMeasuresEachTilingAloneAndLeavesOutTheFaulty) {
  sk::bench::Study study{"matmul.speed", sk::bench::operation_sweep("add"), {{1000}}};
  study.sweep.shapes = {{1000}};
  sk::bench::Contender& work = study.sweep.contenders[0];
  work.path = [&](sk::bench::Inputs) {
    return sk::ops::tuned(device, "matmul.speed.128_8x8_16") != 0 ? "dot" : "tiled";
  };
  work.run = [&](sk::bench::Inputs in, const sk::Array& out) {
    if (sk::ops::tuned(device, "matmul.speed.64_4x4_16") == 0) sk::add(in[0], in[1], {.out = out});
  };
  sk::ops::ParameterValues values = sk::ops::usual_values(device);
  const sk::TuneStep step = search(device, study, values, [](const std::string&, double) {});
  ASSERT_GE(step.candidates.size(), 3U);
  EXPECT_EQ(step.candidates[0].fault, "add at 1000: it does not fit the device");
  EXPECT_EQ(step.candidates[1].name, "64_4x4_16");
  // It would be wrong too if the faulty tiling had a speed in it.
  EXPECT_TRUE(step.candidates[2].name.starts_with("speeds 128_16x8_8="));
  EXPECT_EQ(step.candidates[2].fault, "");
  EXPECT_EQ(step.settings.size(), 8U);
}

TEST_P(Conformance, TuningShowsACandidateToItsOwnThreadAlone) {
  const sk::ops::ParameterValues before = sk::ops::values_in_use(device);
  {
    const sk::ops::ParameterValues zeros{};
    const sk::ops::TrialValues trial(zeros);
    EXPECT_EQ(sk::ops::values_in_use(device), zeros);
    std::thread([&] { EXPECT_EQ(sk::ops::values_in_use(device), before); }).join();
  }
  EXPECT_EQ(sk::ops::values_in_use(device), before);
}

void expect_right_with(const sk::Device& device, const sk::ops::ParameterValues& values,
                       const char* name, const sk::Shape& shape, sk::DType dtype) {
  const sk::bench::Sweep sweep = sk::bench::operation_sweep(name, dtype);
  const sk::bench::Problem problem = sweep.problem(device, shape);
  sk::bench::Trial trial(device, problem);
  const sk::ops::TrialValues tried(values);
  const sk::bench::Check check = trial.check(sweep.contenders[0]);
  EXPECT_LE(check.error, check.tolerance) << name;
}

// The search checks float32 alone, and a file may hold any candidate.
TEST_P(Conformance, TuningKeepsResultsRightAtItsExtremes) {
  if (device.properties().emulated) GTEST_SKIP() << "its kernels are those of the OpenCL device";
  const sk::DType wide = device.properties().float64 ? sk::DType::float64 : sk::DType::float32;
  for (const bool largest : {false, true}) {
    SCOPED_TRACE(largest ? "largest" : "smallest");
    sk::ops::ParameterValues values = sk::ops::usual_values(device);
    for (std::size_t index = 0; index < values.size(); ++index) {
      const auto candidates = tunable_parameters[index].candidates();
      values[index] = candidates.empty() ? 0 : largest ? candidates.back() : candidates.front();
    }
    values[sk::ops::parameter_index(largest ? "matmul.speed.64_8x8_8" : "matmul.speed.64_4x4_16")] =
        100;
    expect_right_with(device, values, "add", {300'001}, wide);
    expect_right_with(device, values, "transpose", {301, 1030}, wide);
    expect_right_with(device, values, "matmul", {45, 1100, 131}, sk::DType::float32);
    if (sk::ops::is_cpu(device)) continue;
    expect_right_with(device, values, "softmax", {5, 3001}, wide);
    // The largest group is the default.
    if (!largest) expect_right_with(device, values, "sum", {5, 3001}, wide);
  }
}

TEST_P(Conformance, TuningHasADefaultAmongTheCandidatesOfEachParameter) {
  const sk::ops::ParameterValues usual = sk::ops::usual_values(device);
  for (std::size_t index = 0; index < usual.size(); ++index)
    EXPECT_TRUE(tunable_parameters[index].allows(usual[index])) << tunable_parameters[index].name;
  for (const sk::bench::Study& study : sk::bench::studies_for(device)) {
    EXPECT_EQ(parameters_of(study).size() == 1, study.full_shapes.empty()) << study.name;
    EXPECT_GE(study.sweep.shapes.size(), 3U) << study.name;
  }
}

}  // namespace
