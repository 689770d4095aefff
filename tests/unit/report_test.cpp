#include "stoker/report.hpp"

#include <cmath>

#include "support/testing.hpp"

namespace {

namespace bench = sk::bench;

constexpr const char* hostile_name = "=cmd(\"a,b\")</title><script>&'\n\x1b[2J";

bench::Results hostile_results() {
  bench::Row row{.op = hostile_name,
                 .kernel = hostile_name,
                 .dtype = "float32",
                 .shape = "64x64",
                 .rounds_us = {2.5},
                 .device_us = 2.5,
                 .bytes = 100,
                 .flops = 10,
                 .rate = 0.04,
                 .unit = "GB/s",
                 .share_of = "copy",
                 .check = hostile_name};
  return {.device = "opencl:0",
          .name = hostile_name,
          .limits = {{"copy", 10, "GB/s"}, {hostile_name, 100, "GFLOP/s"}},
          .rows = {row}};
}

std::size_t count_in(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Report, NamesStayText) {
  const bench::Results results = hostile_results();
  const TemporaryFolder folder;
  EXPECT_EQ(bench::load_results(folder.write("r.json", to_json(results))).rows.at(0).kernel,
            hostile_name);
  EXPECT_EQ(count_in(to_csv(results), "\"'=cmd(\"\"a,b\"\")"), 4U);
  EXPECT_EQ(count_in(to_table(results), "\x1b"), 0U);
  const std::string page = to_html(results);
  EXPECT_EQ(count_in(page, "<svg"), 2U);
  EXPECT_EQ(count_in(page, "=cmd("),
            count_in(page, "=cmd(&quot;a,b&quot;)&lt;/title&gt;&lt;script&gt;&amp;&#39;"));
  EXPECT_GT(count_in(page, "=cmd("), 0U);
}

TEST(Report, JsonKeepsFailedAndSkippedRows) {
  bench::Results results = hostile_results();
  results.rows[0].status = bench::Status::failed;
  results.rows[0].error = NAN;
  results.rows.push_back(
      {.op = "not UTF-8: \xff", .status = bench::Status::skipped, .reason = "large"});
  const TemporaryFolder folder;
  const bench::Results read = bench::load_results(folder.write("r.json", to_json(results)));
  EXPECT_TRUE(std::isnan(read.rows.at(0).error));
  EXPECT_EQ(read.rows.at(1).reason, "large");
  EXPECT_EQ(count_in(to_html(read), "<svg"), 0U);
}

TEST(Report, OpensVersionOneOfTheFormat) {
  const bench::Results results =
      bench::load_results(STOKER_SOURCE_DIR "/tests/fixtures/bench/v1.json");
  EXPECT_EQ(results.device + ' ' + results.name, "cuda:0 NVIDIA H100 80GB HBM3");
  EXPECT_NEAR(results.limits.at(0).rate, 3031.5, 0.1);
  EXPECT_EQ(results.controls.at(1).rounds_us.at(1), 854.445);
  ASSERT_EQ(results.rows.size(), 23U);
  const bench::Row& row = results.rows.back();
  EXPECT_EQ(row.op + ' ' + row.shape + ' ' + row.path, "matmul 8192x8192x8192 hopper");
  EXPECT_EQ(row.rounds_us.size(), 19U);
  EXPECT_NEAR(row.device_us, 4690, 10);
  EXPECT_NEAR(row.rate, 235, 1);
  EXPECT_EQ(row.unit, "TFLOP/s");
}

TEST(Report, TimelineHasALineForEachUnitAndABoundedSize) {
  sk::ProbeResult probe{.kernel = hostile_name,
                        .has_counter = true,
                        .unit_kind = "SM",
                        .units = {{"SM 0"}, {"SM <1>"}},
                        .records = {{.unit = 1, .start = 0.5, .end = 1}}};
  probe.records.resize(100'001, {.unit = 0, .start = 0, .end = 0.25});
  const std::string page = bench::to_html(probe);
  EXPECT_EQ(count_in(page, R"(<title>SM 0</title><rect x="0" width="120" )"), 1U);
  EXPECT_EQ(count_in(page, R"(<title>SM &lt;1&gt;</title><rect x="240" width="240" )"), 1U);
  EXPECT_EQ(count_in(page, "<rect"), 2U);
  EXPECT_EQ(count_in(page, "<script"), 0U);
  EXPECT_EQ(count_in(bench::to_html(sk::ProbeResult{}), "no cycle counter"), 1U);
}

}  // namespace
