// Languages and launch features that only CUDA devices have.

#include "backends/cuda/compiler.hpp"
#include "support/conformance.hpp"
#include "support/opencl_c_samples.hpp"

namespace {

constexpr const char* store_ptx = R"(
.version 7.0
.target sm_52
.address_size 64
.visible .entry store(.param .u64 out, .param .f32 value) {
  .reg .u64 %address;
  .reg .f32 %value;
  ld.param.u64 %address, [out];
  ld.param.f32 %value, [value];
  st.f32 [%address], %value;
  ret;
}
)";

constexpr const char* cuda_kernels = R"(
extern "C" __global__ void through_shared(int* data, int last) {
  extern __shared__ int tile[];
  tile[last] = data[0];
  __syncthreads();
  data[1] = tile[last] + 1;
}

namespace mine {
__global__ void cluster_rank(int* out) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  out[blockIdx.x] += rank;
#endif
}
}

__global__ void count_arrivals(int* out) {
  atomicAdd(out, 1);
  while (atomicAdd(out, 0) < gridDim.x) {}
  atomicAdd(out + 1, 1);
}
)";

sk::Module cuda_module(const sk::Device& device) {
  return sk::build_module(device, {.language = sk::Language::cuda, .code = cuda_kernels});
}

TEST_P(Conformance, PtxRunsWithItsParametersChecked) {
  const sk::Source source{.language = sk::Language::ptx, .code = store_ptx};
  if (device.backend() != "cuda") {
    EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"PTX", device.id()},
                           [&] { sk::build_module(device, source); }));
    return;
  }
  const sk::Kernel store = sk::build_module(device, source).kernel("store");
  const sk::Buffer out = device.allocate(sizeof(float));
  queue.launch(store, {.global = {1}}, out, 2.5F);
  EXPECT_EQ(download<float>(out)[0], 2.5F);
  EXPECT_TRUE(refuses({"float64"}, [&] { queue.launch(store, {.global = {1}}, out, 2.5); }));
  EXPECT_TRUE(refuses({"int32"}, [&] { queue.launch(store, {.global = {1}}, 1, 2.5F); }));
  sk::Source broken = source;
  broken.code.replace(broken.code.find("ret;"), 3, "nonsense");
  EXPECT_TRUE(fails_with(sk::ErrorCode::build_failed, {"nonsense"},
                         [&] { sk::build_module(device, broken); }));
}

TEST_P(Conformance, AMaximumOf16BitsComparesRightly) {
  if (device.backend() != "cuda") GTEST_SKIP() << "this is not a CUDA device";
  using Shorts = std::vector<short>;
  const sk::Source source{.language = sk::Language::cuda, .code = samples::compared_maximum};
  const sk::Kernel kernel = sk::build_module(device, source).kernel();
  for (const auto& [given, expected] : {std::pair{Shorts{3, 0, 7}, Shorts{3, 3, 1}},
                                        {Shorts{0, 3, 7}, Shorts{0, 3, 0}},
                                        {Shorts{-3, 2, 7}, Shorts{-3, 2, 0}}}) {
    const sk::Buffer data = upload(given);
    queue.launch(kernel, {.global = {1}}, data);
    EXPECT_EQ(download<short>(data), expected);
  }
}

TEST_P(Conformance, ACubinFileRuns) {
  if (device.backend() != "cuda") GTEST_SKIP() << "this is not a CUDA device";
  const sk::Source source{.language = sk::Language::cuda, .code = cuda_kernels};
  const int capability = std::stoi(device.properties().architecture.substr(3));
  const std::string image = sk::cuda::compile(sk::formats::prepare(source, {}), capability).image;
  const TemporaryFolder folder;
  const sk::Kernel kernel =
      sk::load_module(device, folder.write("k.cubin", image)).kernel("through_shared");
  const sk::Buffer data = upload(Ints{41, 0});
  queue.launch(kernel, {.global = {1}, .shared_bytes = 4}, data, 0);
  EXPECT_EQ(download<int>(data)[1], 42);
}

TEST_P(Conformance, CudaKernelsGetAllOfSharedMemory) {
  if (device.backend() != "cuda") GTEST_SKIP() << "this is not a CUDA device";
  const sk::Kernel kernel = cuda_module(device).kernel("through_shared");
  const std::size_t all = device.properties().local_memory;
  const sk::Buffer data = upload(Ints{41, 0});
  queue.launch(kernel, {.global = {1}, .shared_bytes = all}, data, static_cast<int>(all / 4 - 1));
  EXPECT_EQ(download<int>(data)[1], 42);
  EXPECT_TRUE(refuses({std::to_string(all)}, [&] {
    queue.launch(kernel, {.global = {1}, .shared_bytes = all + 1}, data, 0);
  }));
  EXPECT_TRUE(refuses({"70000", "65535"},
                      [&] { queue.launch(kernel, {.grid = {1, 70000}, .block = {1}}, data, 0); }));
}

TEST_P(Conformance, ClustersAndDependentLaunchesRunDirectlyAndInAList) {
  const sk::Buffer out = upload(Ints(8, 0));
  const sk::Launch launch{.grid = {8}, .block = {1}, .cluster = {4}, .dependent = true};
  if (!device.properties().clusters) {
    EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"clusters"},
                           [&] { queue.launch(common("add"), launch, out, 1); }));
    return;
  }
  const sk::Kernel kernel = cuda_module(device).kernel("mine::cluster_rank");
  queue.launch(kernel, launch, out);
  const sk::CommandList list = queue.capture([&] { queue.launch(kernel, launch, out); });
  queue.submit(list);
  list.set_grid(0, {4});
  queue.submit(list);
  EXPECT_EQ(download<int>(out), (Ints{0, 3, 6, 9, 0, 2, 4, 6}));
  EXPECT_TRUE(refuses({"cluster 4", "grid 6"}, [&] { list.set_grid(0, {6}); }));
}

TEST_P(Conformance, ACooperativeLaunchRunsAllItsGroupsAtOnce) {
  if (!device.properties().cooperative_launch) GTEST_SKIP() << "this device has none";
  if (device.backend() != "cuda") GTEST_SKIP() << "the kernel is CUDA C++";
  const sk::Kernel kernel = cuda_module(device).kernel("count_arrivals");
  const int groups = static_cast<int>(device.properties().compute_units);
  const sk::Buffer out = upload(Ints{0, 0});
  queue.launch(kernel, {.grid = {groups}, .block = {1}, .cooperative = true}, out);
  EXPECT_EQ(download<int>(out), (Ints{groups, groups}));
  EXPECT_TRUE(refuses({"count_arrivals", "TOO_LARGE"}, [&] {
    queue.launch(kernel, {.grid = {1000 * groups}, .block = {1}, .cooperative = true}, out);
  }));
}

TEST_P(Conformance, AFaultingKernelIsReportedAsALostDevice) {
  if (device.backend() != "cuda") GTEST_SKIP() << "on a CPU the fault would be the process's own";
  const auto fault = [&] {
    queue.launch(common("add"), {.global = {64}}, nullptr, 1);
    const bool reported =
        fails_with(sk::ErrorCode::device_lost, {"ILLEGAL_ADDRESS"}, [&] { queue.wait(); });
    std::exit(reported ? 0 : 1);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(0), "");
}

}  // namespace
