#include <future>

#include "support/conformance.hpp"

namespace {

constexpr const char* store_value = R"(
#include "value.h"
__kernel void store(__global int* out) { out[0] = VALUE + EXTRA; }
)";

// No earlier run can have left this in a cache.
std::string fresh_comment() { return "// " + std::to_string(std::random_device{}()) + "\n"; }

TEST_P(Conformance, AModuleListsItsKernelsAndTheirNeeds) {
  const sk::Module module = sk::build_module(device, {.code = R"(
    typedef float real;
    __kernel void first(__global const real* in, __global uchar* out, real factor, ulong count) {
      __local int tile[100];
      tile[get_local_id(0)] = in[get_global_id(0)] * factor;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[count];
    }
    __kernel void second(void) {})"});
  EXPECT_EQ(module.signatures().size(), 2U);
  const sk::Kernel first = module.kernel("first");
  const std::vector<sk::Parameter>& parameters = first.signature().parameters;
  ASSERT_EQ(parameters.size(), 4U);
  EXPECT_EQ(parameters[0].name, "in");
  EXPECT_EQ(parameters[0].dtype, sk::DType::float32);
  EXPECT_TRUE(parameters[0].read_only);
  EXPECT_EQ(parameters[1].kind, sk::ParameterKind::pointer);
  EXPECT_FALSE(parameters[1].read_only);
  EXPECT_EQ(parameters[2].kind, sk::ParameterKind::scalar);
  EXPECT_EQ(parameters[2].dtype, sk::DType::float32);
  EXPECT_EQ(parameters[3].dtype, sk::DType::uint64);

  const sk::KernelProperties& needs = first.properties();
  EXPECT_GT(needs.simd_width, 0U);
  // Some OpenCL drivers do not give the figure.
  EXPECT_TRUE(needs.local_memory >= 400 || (needs.local_memory == 0 && device.backend() != "cuda"));
  EXPECT_GT(needs.suggested_group_size, 0U);
  EXPECT_LE(needs.suggested_group_size, needs.max_group_size);
  EXPECT_TRUE(needs.registers > 0 || device.backend() != "cuda");

  queue.launch(module.kernel("second"), {.global = {1}});
  EXPECT_TRUE(refuses({"third", "first", "second"}, [&] { module.kernel("third"); }));
  EXPECT_TRUE(refuses({"2 kernels"}, [&] { module.kernel(); }));
}

TEST_P(Conformance, AFailedBuildGivesTheLogWithTheUsersLine) {
  const TemporaryFolder folder;
  const auto path = folder.write("broken.cl", "\n\n__kernel void k(void) { no_such_name = 1; }\n");
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_TRUE(fails_with(sk::ErrorCode::build_failed, {"broken.cl", "no_such_name", "3"},
                           [&] { sk::load_module(device, path, {.macros = {{"A", "1"}}}); }));
  }
  EXPECT_TRUE(
      refuses({"absent.cl"}, [&] { sk::load_module(device, folder.path() / "absent.cl"); }));
}

TEST_P(Conformance, MacrosFlagsAndIncludedFilesEachHaveTheirOwnCacheEntry) {
  const TemporaryFolder folder;
  const auto path = folder.write("my kernels/store.cl", store_value);
  const sk::Buffer out = device.allocate(sizeof(int));
  const auto result = [&](const sk::BuildOptions& options) {
    queue.launch(sk::load_module(device, path, options).kernel(), {.global = {1}}, out);
    return download<int>(out)[0];
  };
  folder.write("my kernels/value.h", "#define VALUE 10\n");
  EXPECT_EQ(result({.macros = {{"EXTRA", "(3 - 2)"}}}), 11);
  EXPECT_EQ(result({.flags = {"-DEXTRA=2"}}), 12);
  folder.write("my kernels/value.h", "#define VALUE 20\n");
  EXPECT_EQ(result({.flags = {"-DEXTRA=2"}}), 22);
  EXPECT_EQ(result({.flags = {"-DEXTRA=2"}, .headers = {{"value.h", "#define VALUE 30"}}}), 32);
}

TEST_P(Conformance, ThreadsThatWantOneModuleShareOneBuild) {
  const sk::Source source{.code = fresh_comment() + "__kernel void k(void) {}"};
  const sk::CacheStatistics before = sk::cache_statistics();
  std::vector<std::future<std::string>> threads(32);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async,
                        [&] { return sk::build_module(device, source).kernel().signature().name; });
  }
  for (auto& thread : threads) EXPECT_EQ(thread.get(), "k");
  EXPECT_EQ(sk::cache_statistics().builds, before.builds + 1);
  EXPECT_EQ(sk::cache_statistics().memory_hits, before.memory_hits + 31);
}

}  // namespace
