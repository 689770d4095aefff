#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <sstream>

#include "support/conformance.hpp"
#include "support/opencl_c_samples.hpp"

namespace {

// Runs a kernel of CHECK lines, and fails with the text of each that did not hold.
void expect_checks_hold(const sk::Device& device, const std::string& checks) {
  std::vector<std::string> lines(1);
  std::istringstream stream(checks);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  const sk::Kernel kernel =
      sk::build_module(device, {.code = samples::checks_header + checks}).kernel();
  const sk::Array output = sk::asarray(device, std::vector<int>(lines.size()));
  device.queue().launch(kernel, {.global = {1}}, output, 1);
  const std::vector<int> verdicts = output.to_vector<int>();
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    if (line == "#ifdef cl_khr_fp64" && !device.properties().float64) break;
    if (line.starts_with("  CHECK(") || line.starts_with("  SAME(") ||
        line.starts_with("  NEAR(")) {
      EXPECT_EQ(verdicts[index], 1) << line;
    }
  }
}

TEST_P(Conformance, OpenClCLanguage) { expect_checks_hold(device, samples::language_checks); }

TEST_P(Conformance, OpenClCFunctions) { expect_checks_hold(device, samples::function_checks); }

// In the order of samples::math, with the error in ulps that OpenCL allows each.
std::vector<std::pair<long double, int>> math_on_host(long double x) {
  constexpr long double y = 1.5;
  constexpr long double pi = std::numbers::pi_v<long double>;
  return {{acosl(x), 4},     {acoshl(x + y), 4}, {asinl(x), 4},     {asinhl(x), 4},
          {atanl(x), 5},     {atanhl(x), 5},     {atan2l(x, y), 6}, {cbrtl(x), 2},
          {cosl(x), 4},      {coshl(x), 4},      {erfl(x), 16},     {erfcl(x), 16},
          {expl(x), 3},      {exp2l(x), 3},      {powl(10, x), 3},  {expm1l(x), 3},
          {hypotl(x, y), 4}, {logl(x), 3},       {log2l(x), 3},     {log10l(x), 3},
          {log1pl(x), 2},    {powl(x, y), 16},   {powl(x, y), 16},  {1 / sqrtl(x), 2},
          {sinl(x), 4},      {sinhl(x), 4},      {sqrtl(x), 3},     {tanl(x), 5},
          {tanhl(x), 5},     {tgammal(x), 16},   {sinl(pi * x), 4}, {acosl(x) / pi, 5}};
}

template <class Real>
void expect_accurate_math(const sk::Device& device, const std::string& type) {
  std::vector<Real> inputs(63);
  for (std::size_t index = 0; index < inputs.size(); ++index) inputs[index] = Real(index + 1) / 64;
  const std::size_t functions = math_on_host(0.5).size();
  const sk::Array output = sk::empty(device, {functions, inputs.size()}, sk::dtype_of<Real>);
  const sk::Module module =
      sk::build_module(device, {.code = samples::math}, {.macros = {{"REAL", type}}});
  device.queue().launch(module.kernel(), {.global = {inputs.size()}}, sk::asarray(device, inputs),
                        output);
  const std::vector<Real> results = output.to_vector<Real>();
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const auto expected = math_on_host(inputs[index]);
    for (std::size_t function = 0; function < functions; ++function) {
      const auto [exact, ulps] = expected[function];
      const long double ulp = ldexpl(std::numeric_limits<Real>::epsilon(), ilogbl(exact));
      EXPECT_LE(fabsl(results[function * inputs.size() + index] - exact) / ulp, ulps)
          << type << " function " << function << " of " << inputs[index];
    }
  }
}

TEST_P(Conformance, OpenClCMathIsAccurate) {
  expect_accurate_math<float>(device, "float");
  if (device.properties().float64) expect_accurate_math<double>(device, "double");
}

sk::Kernel group_kernel(const sk::Device& device, std::string_view name) {
  return sk::build_module(device, {.code = samples::groups}).kernel(name);
}

std::vector<int> counting_from_zero(std::size_t size) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_P(Conformance, OpenClCWorkItemsKnowTheirPlace) {
  const sk::Extent block{4, 3, 2};
  const sk::Extent grid{2, 3, 4};
  std::vector<std::uint64_t> expected;
  for (std::size_t item = 0; item < block.volume() * grid.volume(); ++item) {
    const std::array id{item % 8, item / 8 % 9, item / 72};
    for (std::size_t axis = 0; axis < 3; ++axis) expected.push_back(id[axis] % block[axis]);
    for (std::size_t axis = 0; axis < 3; ++axis) expected.push_back(id[axis] / block[axis]);
    expected.insert(expected.end(), {402, 303, 204, 3, 0, 8});
  }
  const sk::Buffer output = device.allocate(expected.size() * sizeof(std::uint64_t));
  queue.launch(group_kernel(device, "places"), {.grid = grid, .block = block}, output);
  EXPECT_EQ(download<std::uint64_t>(output), expected);
}

TEST_P(Conformance, OpenClCLocalArraysAndRequiredGroupSize) {
  const sk::Kernel transpose = group_kernel(device, "transpose");
  EXPECT_EQ(transpose.signature().required_block, sk::Extent(8, 8));
  const sk::Buffer data = upload(counting_from_zero(128));
  queue.launch(transpose, {.grid = {2}}, data);
  std::vector<int> expected = counting_from_zero(128);
  for (int& value : expected) value = value / 64 * 64 + value % 8 * 8 + value / 8 % 8;
  EXPECT_EQ(download<int>(data), expected);
}

TEST_P(Conformance, OpenClCLocalAndVectorParameters) {
  constexpr int group = 37;  // The marks end off the alignment that the vectors need.
  struct alignas(16) {
    int lanes[4] = {0, 1000, 2000, 3000};
  } const offset;
  const sk::Buffer data = upload(counting_from_zero(2 * group * 4));
  queue.launch(group_kernel(device, "reverse"), {.grid = {2}, .block = {group}}, data,
               sk::Local{group}, offset, sk::Local{group * sizeof(offset)});
  std::vector<int> expected = counting_from_zero(2 * group * 4);
  for (int& value : expected) {
    const int item = value / 4;
    value = (item / group * group + group - 1 - item % group) * 4 + value % 4 * 1001;
  }
  EXPECT_EQ(download<int>(data), expected);
}

TEST_P(Conformance, OpenClCAtomics) {
  const sk::Buffer totals = upload(std::vector<int>(12));
  queue.launch(group_kernel(device, "atomics"), {.grid = {4}, .block = {64}}, totals);
  const int float_one = std::bit_cast<int>(1.0F);
  EXPECT_EQ(download<int>(totals),
            (std::vector{256, -255 * 128, -256, -250, 250, -1, 255, 256, 7, 1, float_one, 1}));
}

}  // namespace
