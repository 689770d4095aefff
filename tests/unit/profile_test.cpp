// The arithmetic of the timer, the trace and the probe, on made-up data; and the probe's header,
// compiled for hardware that is not here.

#include "backends/cuda/compiler.hpp"
#include "backends/level_zero/ocloc.hpp"
#include "profile/probe_analysis.hpp"
#include "runtime/trace/host_clock.hpp"
#include "stoker/timer.hpp"
#include "support/testing.hpp"

namespace {

using sk::profile::ProbeAnalysis;
using sk::profile::ProbeForm;
using sk::profile::ThreadStamps;

TEST(Samples, IgnoreOutliers) {
  const sk::Samples samples({12, 9, 1000, 10, 11, 8, 10, 10, 0.1});
  EXPECT_EQ(samples.seconds.front(), 0.1);
  EXPECT_EQ(samples.median, 10);
  EXPECT_NEAR(samples.spread, (11 - 9) / 1.349 / 10, 1e-9);
  EXPECT_EQ(sk::Samples({1, 2}).median, 1.5);
  EXPECT_EQ(sk::Samples({3}).spread, 0);
  EXPECT_EQ(sk::Samples(std::vector<double>{}).median, 0);
}

TEST(Samples, GrowSurerWithTheRootOfTheirNumber) {
  const auto uncertainty = [](int count) {
    std::vector<double> even(count);
    for (int index = 0; index < count; ++index) even[index] = 0.5 + index / (count - 1.0);
    return sk::Samples(even).uncertainty;
  };
  EXPECT_NEAR(uncertainty(100), 0.098, 1e-9);
  EXPECT_NEAR(uncertainty(400), 0.049, 1e-9);
}

TEST(TraceClock, FollowsADeviceThatDrifts) {
  const int some_object = 0;  // Only its address is used.
  const auto* device = reinterpret_cast<const sk::runtime::DeviceState*>(&some_object);
  const auto on_device = [](std::int64_t host) { return 7'000'000'000 + host + host / 20'000; };
  // Each second, one command starts at once and one waits a millisecond for it.
  std::vector<sk::runtime::Span> spans;
  for (std::int64_t second = 0; second < 100'000'000'000; second += 1'000'000'000) {
    for (const std::int64_t start : {second, second + 1'000'000}) {
      spans.push_back({.device = device,
                       .start = on_device(start),
                       .end = on_device(start + 1'000'000),
                       .submitted = second});
    }
  }
  move_to_host_clock(spans);
  for (std::size_t index = 0; index < spans.size(); index += 2) {
    EXPECT_EQ(spans[index].start, spans[index].submitted + 1);
    EXPECT_LE(spans[index].end, spans[index + 1].start);
    EXPECT_LT(std::abs(spans[index + 1].start - spans[index].start - 1'000'000), 200);
  }
}

std::uint64_t stamp_place(ProbeForm form, std::uint64_t threads_in_group, std::uint64_t unit,
                          std::uint64_t slot) {
  return static_cast<std::uint64_t>(form) << 60 | threads_in_group << 48 | unit << 8 | slot;
}

ThreadStamps stamps_at(std::uint64_t place, std::uint64_t start, std::uint64_t end) {
  return {{start, 0, place}, {end, 0, place}};
}

std::string levels_text(const sk::ProbeResult& result) {
  std::string text;
  for (const auto& [name, seen, claimed] : result.levels)
    text += name + " " + std::to_string(seen) + "/" + std::to_string(claimed) + "; ";
  return text;
}

// Two slices of three dual subslices of two subslices of eight EUs, whose numbers have a gap. Each
// EU runs 7 threads at once for 1000 cycles, but the last dual subslice gets nothing.
std::vector<ThreadStamps> intel_threads(std::uint64_t second_slice_starts) {
  std::vector<ThreadStamps> threads;
  for (std::uint64_t dual = 0; dual < 5; ++dual) {
    const std::uint64_t start = dual < 3 ? 5000 : second_slice_starts;
    for (std::uint64_t eu = 0; eu < 16; ++eu) {
      const std::uint64_t unit =
          dual / 3 << 32 | dual % 3 << 24 | eu / 8 << 16 | (eu % 4 + (eu & 4) * 2);
      for (std::uint64_t slot = 0; slot < 7; ++slot)
        threads.push_back(
            stamps_at(stamp_place(ProbeForm::intel, 4, unit, slot), start, start + 1000));
    }
  }
  return threads;
}

sk::ProbeResult analyse_intel(std::uint64_t second_slice_starts) {
  sk::DeviceProperties device;
  device.compute_units = 96;
  device.threads_per_unit = 7;
  device.slices = 2;
  device.subslices = 6;
  ProbeAnalysis analysis(device);
  for (int launch = 0; launch < 2; ++launch)
    analysis.add_launch(intel_threads(second_slice_starts), 140, 1e-6);
  return analysis.result();
}

TEST(ProbeAnalysis, FindsAnIntelGpusTopology) {
  const sk::ProbeResult result = analyse_intel(5100);
  EXPECT_EQ(levels_text(result),
            "slice 2/2; dual subslice 5/6; subslice 10/12; EU 80/96; thread 560/672; ");
  EXPECT_EQ(result.samples, 1120U);
  EXPECT_EQ(result.bad_samples, 0U);
  EXPECT_EQ(result.mean_cycles, 1000);
  EXPECT_EQ(result.spread_cycles, 0);
  EXPECT_DOUBLE_EQ(result.clock_mhz, 1000);
  EXPECT_DOUBLE_EQ(result.imbalance, 96.0 / 80 - 1);
  EXPECT_EQ(result.units.back().name, "slice 1 / dual subslice 1 / subslice 1 / EU 11");
  EXPECT_EQ(result.units.back().samples, 14U);
  EXPECT_DOUBLE_EQ(result.units.back().busy_seconds, 1e-6);
  ASSERT_EQ(result.records.size(), 560U);
  EXPECT_EQ(result.records.back().unit, 79U);
  EXPECT_DOUBLE_EQ(result.records.back().start, 0.1e-6);
  EXPECT_EQ(analyse_intel(900'000'000).records.back().start, 0);
}

TEST(ProbeAnalysis, PutsSmsOnOneClockAndLeavesOutBadSamples) {
  const auto warp = [](std::uint64_t sm, std::uint64_t start, std::uint64_t end) {
    // Each SM's counter has its own zero, and runs at 2 GHz.
    const std::uint64_t place = stamp_place(ProbeForm::nvidia, 2, sm, 0);
    return ThreadStamps{{sm * 77'000 + 2 * start, start, place},
                        {sm * 77'000 + 2 * end, end, place}};
  };
  ThreadStamps moved = warp(0, 100, 200);
  moved.end = warp(1, 100, 200).end;
  const ThreadStamps unfinished{warp(0, 100, 200).start, {}};
  sk::DeviceProperties device;
  device.compute_units = 2;
  ProbeAnalysis analysis(device);
  // Of eight warps, the last found no room.
  analysis.add_launch({warp(1, 500, 600), warp(0, 100, 300), warp(0, 200, 500), warp(0, 900, 1000),
                       warp(0, 300, 250), moved, unfinished},
                      4, 1);
  const sk::ProbeResult result = analysis.result();
  EXPECT_EQ(levels_text(result), "SM 2/2; warp 2/0; ");
  EXPECT_EQ(result.samples, 8U);
  EXPECT_EQ(result.bad_samples, 4U);
  EXPECT_DOUBLE_EQ(result.mean_cycles, 350);
  EXPECT_NEAR(result.spread_cycles, 165.83, 0.01);
  EXPECT_DOUBLE_EQ(result.clock_mhz, 2000);
  EXPECT_DOUBLE_EQ(result.imbalance, 500.0 / 300 - 1);
  EXPECT_DOUBLE_EQ(result.records.back().start, 400e-9);
  EXPECT_DOUBLE_EQ(result.records.back().end, 500e-9);
}

TEST(ProbeAnalysis, SurvivesALaunchWithNoGoodSample) {
  ProbeAnalysis analysis({});
  analysis.add_launch({stamps_at(stamp_place(ProbeForm::x86, 1, 0, 0), 9, 9)}, 1, 1);
  const sk::ProbeResult result = analysis.result();
  EXPECT_EQ(result.bad_samples, 1U);
  EXPECT_TRUE(result.records.empty());
  EXPECT_EQ(to_string(result).find("nan"), std::string::npos);
}

sk::formats::TranslationUnit probed_gemm_unit(const sk::BuildOptions& options = {}) {
  return sk::formats::prepare(sk::read_source(STOKER_SOURCE_DIR "/examples/probed_gemm.cl"),
                              options);
}

TEST(ProbeHeader, CompilesForThreeIntelGenerations) {
  try {
    sk::level_zero::ocloc_identity();
  } catch (const sk::Error& error) {
    SKIP_EXCEPT_IN_CI(error.what());
  }
  using sk::level_zero::OclocStage;
  const auto unit = probed_gemm_unit({.macros = {{"STOKER_INTEL_GPU", "1"}}});
  const std::string spirv = run_ocloc(unit, "tgllp", OclocStage::spirv).binary;
  EXPECT_NE(spirv.find("intel_get_cycle_counter"), std::string::npos);
  for (const char* target : {"tgllp", "dg2", "pvc"})
    EXPECT_TRUE(run_ocloc(unit, target, OclocStage::native).binary.starts_with("\177ELF"))
        << target;
}

TEST(ProbeHeader, CompilesWithNvrtcInBothLanguages) {
  try {
    sk::cuda::compiler_identity(sk::Language::cuda);
  } catch (const sk::Error& error) {
    SKIP_EXCEPT_IN_CI(error.what());
  }
  const sk::Source cuda{sk::Language::cuda, R"(
      #include "stoker/probe.h"
      __global__ void marked(STOKER_PROBE) { STOKER_PROBE_BEGIN(); STOKER_PROBE_END(); })"};
  for (const auto& unit : {probed_gemm_unit(), sk::formats::prepare(cuda, {})}) {
    const sk::cuda::CompiledImage compiled = sk::cuda::compile(unit, 90);
    EXPECT_EQ(compiled.info.log, "");
    EXPECT_TRUE(takes_probe(compiled.info.signatures.at(0)));
  }
}

}  // namespace
