#include <cmath>

#include "support/conformance.hpp"

namespace {

namespace bench = sk::bench;
using bench::Status;

const bench::SweepOptions one_warm_round{.cache = sk::Cache::warm, .rounds = 1};

bench::Sweep add_sweep(std::vector<sk::Shape> shapes) {
  bench::Sweep sweep = bench::operation_sweep("add");
  sweep.shapes = std::move(shapes);
  return sweep;
}

std::vector<Status> statuses_of(const bench::Results& results) {
  std::vector<Status> statuses(results.rows.size());
  std::ranges::transform(results.rows, statuses.begin(), &bench::Row::status);
  return statuses;
}

TEST_P(Conformance, SweepChecksEachContenderAndGoesOnAfterAFailure) {
  const sk::Kernel kernel = compile(R"(
    kernel void sum(global const float* a, global const float* b, global float* out, float extra,
                    int unwritten) {
      const int i = get_global_id(0);
      if (i != unwritten) out[i] = a[i] + b[i] + extra;
    })");
  const auto with = [&](float extra, int unwritten) {
    return [&, extra, unwritten](bench::Inputs in, const sk::Array& out) {
      queue.launch(kernel, {.global = {out.size()}}, in[0], in[1], out, extra, unwritten);
    };
  };
  constexpr int size = 1 << 20;  // More than is sampled.
  bench::Sweep sweep = add_sweep({{std::size_t{1} << 40, std::size_t{1} << 40}, {size}});
  sweep.contenders.insert(
      sweep.contenders.end(),
      {{"holed", with(0, size / 3)},
       {"inexact", with(1e-6F, -1)},
       {"throws", [&](bench::Inputs, const sk::Array&) { queue.launch(kernel, {.global = {1}}); }},
       {"lenient", with(1e-6F, -1), 0.1},
       {"right", with(0, -1)}});
  const bench::Results results =
      bench::run_sweeps(device, {sweep}, {.cache = sk::Cache::warm, .rounds = 2});

  std::vector expected(6, Status::skipped);
  expected.insert(expected.end(), {Status::ok, Status::failed, Status::failed, Status::failed,
                                   Status::ok, Status::ok});
  ASSERT_EQ(statuses_of(results), expected);
  EXPECT_TRUE(results.rows[0].reason.starts_with("it needs 1.5e+25 B")) << results.rows[0].reason;
  EXPECT_TRUE(std::isnan(results.rows[7].error));
  const bench::Row& row = results.rows.back();
  EXPECT_EQ(row.rounds_us.size(), 2U);
  EXPECT_GE(row.device_us, std::ranges::min(row.rounds_us));
  EXPECT_LE(row.device_us, std::ranges::max(row.rounds_us));
  EXPECT_GT(row.round_trip_us, 0);
  EXPECT_DOUBLE_EQ(row.rate, 12.0 * size / row.device_us / 1e3);
  EXPECT_DOUBLE_EQ(row.share, row.rate / results.limits.at(0).rate);
}

TEST_P(Conformance, SweepKeepsItsRowsWhenStopped) {
  bench::SweepOptions options = one_warm_round;
  options.on_progress = [](const bench::Progress& now) { return now.results.rows.empty(); };
  const bench::Results results = bench::run_sweeps(device, {add_sweep({{4096}, {8192}})}, options);
  EXPECT_TRUE(results.interrupted);
  EXPECT_EQ(statuses_of(results), std::vector{Status::ok});
}

TEST_P(Conformance, SweepThinsOutWhatItPredictsToBeTooSlow) {
  bench::Sweep sweep = add_sweep({{4096}, {8192}, {16384}});
  sweep.problem = [of_add = sweep.problem](const sk::Device& on, const sk::Shape& shape) {
    bench::Problem problem = of_add(on, shape);
    if (shape[0] == 8192) problem.flops = 1e30;
    return problem;
  };
  bench::SweepOptions options = one_warm_round;
  options.seconds = 1e6;
  EXPECT_EQ(statuses_of(bench::run_sweeps(device, {sweep}, options)),
            (std::vector{Status::ok, Status::thinned, Status::ok}));
}

TEST_P(Conformance, SweepRefusesWhatCannotBeRightBeforeAnyWork) {
  EXPECT_TRUE(refuses({"add", "4x0"}, [&] { bench::run_sweeps(device, {add_sweep({{4, 0}})}); }));
  EXPECT_TRUE(refuses({"twice"}, [&] { bench::run_sweeps(device, {add_sweep({{4}, {4}})}); }));
  bench::Sweep unchecked = add_sweep({{4}});
  unchecked.problem = [](const sk::Device&, const sk::Shape&) { return bench::Problem{}; };
  EXPECT_TRUE(refuses({"no check"}, [&] { bench::run_sweeps(device, {unchecked}); }));
}

TEST_P(Conformance, SweepHasAProblemForEveryOperation) {
  for (const sk::Operation& operation : sk::operations()) {
    const bench::Sweep sweep = bench::operation_sweep(operation.name);
    EXPECT_TRUE(sweep.problem(device, sweep.shapes.at(0)).check) << operation.name;
  }
}

// The arrays are made on the host, so nothing is compiled.
class CheckOf {
 public:
  CheckOf(const sk::Device& device, std::string_view name) : device_(device), name_(name) {}

  bool passes(const sk::Shape& shape, const std::vector<std::vector<float>>& inputs,
              const std::vector<float>& result) const {
    const bench::Problem problem = bench::operation_sweep(name_).problem(device_, shape);
    std::vector<bench::HostArray> arrays;
    arrays.reserve(inputs.size());
    for (const auto& input : inputs)
      arrays.emplace_back(asarray(device_, input, problem.inputs.at(arrays.size()).shape));
    const sk::Shape result_shape =
        name_ == "matmul" ? problem.output.shape : sk::Shape{result.size()};
    const bench::Check check =
        problem.check(arrays, bench::HostArray(asarray(device_, result, result_shape)));
    return check.error <= check.tolerance;
  }

 private:
  sk::Device device_;
  std::string_view name_;
};

TEST_P(Conformance, SweepChecksTellRightResultsFromWrong) {
  struct Case {
    const char* name;
    std::vector<std::vector<float>> inputs;
    std::vector<float> right;
    std::vector<float> wrong;
  };
  const std::vector<float> x{3, 1, 3, 2};
  const std::vector<Case> cases{
      {"sum", {x}, {9}, {9.001F}},
      {"prod", {x}, {18}, {18.001F}},
      {"var", {x}, {0.6875}, {0.9167F}},
      {"argmax", {x}, {0}, {2}},
      {"cumsum", {x}, {3, 4, 7, 9}, {0, 3, 4, 7}},
      {"softmax", {{1, 1, 1, 1}}, {.25, .25, .25, .25}, {.25, .25, .25, .25001F}},
      {"sort", {x}, {1, 2, 3, 3}, {1, 2, 2, 3}},
      {"sort", {x}, {1, 2, 3, 3}, {2, 1, 3, 3}},
      {"argsort", {x}, {1, 3, 0, 2}, {1, 3, 2, 0}},
      {"extract", {{0, 1, 0, 1}, x}, {1, 2}, {1}},
      {"scatter_add", {x, {0, 0, 3, 1}, x}, {7, 3, 3, 5}, {4, 3, 3, 5}},
      {"sqrt", {{1, 4, 9, 16}}, {1, 2, 3, 4}, {1, 2, 3, 4.0001F}},
  };
  for (const Case& each : cases) {
    EXPECT_TRUE(CheckOf(device, each.name).passes({4}, each.inputs, each.right)) << each.name;
    EXPECT_FALSE(CheckOf(device, each.name).passes({4}, each.inputs, each.wrong)) << each.name;
  }
}

TEST_P(Conformance, SweepFindsOneWrongElementOfALargeProduct) {
  constexpr std::size_t side = 1024;
  const std::vector<float> ones(4 * side, 1);
  std::vector<float> product(side * side, 4);
  const CheckOf matmul(device, "matmul");
  EXPECT_TRUE(matmul.passes({side, 4, side}, {ones, ones}, product));
  for (const std::size_t index : {123'456, 500'001, 999'999}) {
    product[index] = 4.01F;
    EXPECT_FALSE(matmul.passes({side, 4, side}, {ones, ones}, product)) << index;
    product[index] = 4;
  }
}

}  // namespace
