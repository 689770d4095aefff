#include <array>

#include "support/conformance.hpp"

namespace {

sk::Source spirv_file(const std::string& name) {
  return sk::read_source(STOKER_SOURCE_DIR "/tests/fixtures/spirv/" + name + ".spv");
}

#define NEEDS_SPIRV() \
  if (!device.accepts(sk::Language::spirv)) GTEST_SKIP() << "this device takes no SPIR-V"

TEST_P(Conformance, SpirvRunsWithItsArgumentsCheckedOrIsRefused) {
  if (!device.accepts(sk::Language::spirv)) {
    EXPECT_NE(device.backend(), "level_zero");
    EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"SPIR-V", device.id()},
                           [&] { sk::build_module(device, spirv_file("kernels")); }));
    return;
  }
  const sk::Module module = sk::build_module(device, spirv_file("kernels"));
  const sk::Buffer data = upload(ramp(64));
  queue.launch(module.kernel("add"), {.global = {64}}, data, 3);
  EXPECT_EQ(download<int>(data), ramp(64, 1, 3));
  EXPECT_TRUE(refuses({"(amount)", "float32"},
                      [&] { queue.launch(module.kernel("add"), {.global = {64}}, data, 1.0F); }));
  EXPECT_TRUE(refuses({"absent", "reverse"}, [&] { module.kernel("absent"); }));
}

TEST_P(Conformance, ASyclKernelAndItsRangeRoundingWrapperRun) {
  NEEDS_SPIRV();
  const sk::Module module = sk::build_module(device, spirv_file("vec_add_usm"));
  const auto addressable = [&](float value) {
    sk::Buffer buffer = device.allocate(64 * sizeof(float), {.addressable = true});
    queue.fill(buffer, value);
    return buffer;
  };
  const sk::Buffer a = addressable(1);
  const sk::Buffer b = addressable(2);
  const sk::Buffer c = addressable(0);
  queue.launch(module.kernel("vec_add_usm"), {.global = {64}}, c, a, b);
  EXPECT_EQ(download<float>(c), std::vector<float>(64, 3));

  // The wrapper takes the true range, and then the lambda by value.
  const std::array captures{a.address(), b.address(), c.address()};
  queue.launch(module.kernel("kernel_wrapper"), {.global = {64}}, std::size_t{50}, captures);
  std::vector<float> expected(50, 5);
  expected.resize(64, 1);
  EXPECT_EQ(download<float>(a), expected);
  EXPECT_TRUE(refuses({"2 kernels", "_ZTS11vec_add_usm"}, [&] { module.kernel("vec_add"); }));
}

TEST_P(Conformance, SpecialisationConstantsAreSetByNameOrNumber) {
  NEEDS_SPIRV();
  const sk::Buffer out = device.allocate(sizeof(std::int64_t));
  const auto result = [&](const std::map<std::string, std::string>& constants) {
    queue.zero(out);
    const sk::Module module =
        sk::build_module(device, spirv_file("constants"), {.macros = constants});
    queue.launch(module.kernel(), {.global = {1}}, out, 0);
    return download<std::int64_t>(out)[0];
  };
  EXPECT_EQ(result({}), 42);
  EXPECT_EQ(result({{"value", "-5000000000"}}), -5'000'000'000);
  EXPECT_EQ(result({{"7", "1"}, {"9", "false"}}), 0);
  EXPECT_TRUE(refuses({"other", "7 (value)"}, [&] { result({{"other", "1"}}); }));
  EXPECT_TRUE(refuses({"1.5", "uint64"}, [&] { result({{"value", "1.5"}}); }));
  EXPECT_TRUE(refuses({"twice"}, [&] { result({{"value", "1"}, {"7", "2"}}); }));
}

TEST_P(Conformance, ADriversRefusalOfSpirvIsABuildFailure) {
  NEEDS_SPIRV();
  EXPECT_TRUE(fails_with(sk::ErrorCode::build_failed, {"kernels.spv"}, [&] {
    sk::build_module(device, spirv_file("kernels"), {.flags = {"-cl-no-such-flag"}});
  }));
}

TEST_P(Conformance, BrokenAndForeignSpirvNeverReachesTheDriver) {
  NEEDS_SPIRV();
  sk::Source source = spirv_file("kernels");
  const auto building = [&] { sk::build_module(device, source); };
  source.code[5] = 99;  // The minor version.
  EXPECT_THROW(building(), sk::Error);
  source = spirv_file("kernels");
  source.code.resize(source.code.size() / 8 * 4);
  EXPECT_TRUE(refuses({"kernels.spv", "truncated"}, building));
  source = spirv_file("shader");
  EXPECT_TRUE(refuses({"shader.spv", "Vulkan"}, building));
}

}  // namespace
