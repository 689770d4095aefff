// What OpenCL and CUDA allow a driver to do, or forbid a program, though the usual drivers differ.

#include <array>
#include <map>

#include "backends/opencl/api.hpp"
#include "support/conformance.hpp"
#include "support/driver_hook.hpp"
#include "support/numbers.hpp"
#ifdef STOKER_HAS_CUDA
#include <future>

#include "backends/cuda/api.hpp"
#endif

namespace {

using OpenClApi = sk::opencl::Api;
template <auto member>
using OpenClHook = DriverHook<sk::opencl::api, member>;

bool has_plain_buffers(const sk::Device& device) {
  return device.backend() == "opencl" && device.allocate(1).address() == nullptr;
}

TEST_P(Conformance, AKernelNeverGetsABufferBesideItsOwnSubBuffer) {
  if (!has_plain_buffers(device)) GTEST_SKIP() << "this device's buffers are not cl_mem";
  const sk::Buffer data = upload(ramp(2048));
  const sk::Kernel scale = common("scale");
  std::array<void*, 2> held{};
  const OpenClHook<&OpenClApi::clSetKernelArg> watch(
      [&](auto real, cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
        if (index < held.size()) held.at(index) = *static_cast<void* const*>(value);
        return real(kernel, index, size, value);
      });
  const OpenClHook<&OpenClApi::clEnqueueNDRangeKernel> launch([&](auto real, auto... args) {
    for (void* buffer : held) EXPECT_TRUE(buffer != nullptr && buffer != data.native().handle);
    return real(args...);
  });
  queue.launch(scale, {.global = {1024}}, data.sub(0, 4096), data.sub(4096, 4096), 2);
  EXPECT_EQ(held, decltype(held){}) << "the kernel still names a released sub-buffer";
  EXPECT_EQ(download<int>(data.sub(0, 4096)), ramp(1024, 2, 2048));
}

TEST_P(Conformance, AnAllocationThatFailsInItsEventIsOutOfMemory) {
  if (!has_plain_buffers(device)) GTEST_SKIP() << "this device's buffers are not cl_mem";
  device.wait();
  for (const auto kind : {sk::MemoryKind::device, sk::MemoryKind::host, sk::MemoryKind::shared}) {
    device.pool(kind).trim();
  }
  const OpenClHook<&OpenClApi::clWaitForEvents> wait([](auto real, auto... args) {
    real(args...);
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  });
  const OpenClHook<&OpenClApi::clGetEventInfo> cause(
      [](auto, cl_event, cl_event_info, std::size_t, void* value, std::size_t*) {
        *static_cast<cl_int*>(value) = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return CL_SUCCESS;
      });
  EXPECT_TRUE(fails_with(sk::ErrorCode::out_of_memory, {"no room"}, [&] { device.allocate(64); }));
}

TEST_P(Conformance, ADriverMayReadAMigrationsListAfterItHasEnded) {
  if (!has_plain_buffers(device)) GTEST_SKIP() << "this device's buffers are not cl_mem";
  device.wait();
  device.pool().trim();
  std::map<cl_mem, const cl_mem*> lists;
  const OpenClHook<&OpenClApi::clEnqueueMigrateMemObjects> watch(
      [&](auto real, cl_command_queue on, cl_uint count, const cl_mem* list, auto... args) {
        lists[*list] = list;
        return real(on, count, list, args...);
      });
  const std::array buffers{device.allocate(64), device.allocate(64), device.allocate(64)};
  EXPECT_EQ(lists.size(), buffers.size());
  for (const auto& [buffer, list] : lists) EXPECT_EQ(*list, buffer);
}

TEST_P(Conformance, SharedVirtualMemoryHasTheAlignmentOfBuffers) {
  if (device.backend() != "opencl" || !device.properties().addresses) {
    GTEST_SKIP() << "this is not an OpenCL device with SVM";
  }
  const std::size_t alignment = device.properties().alignment;
  device.wait();
  device.pool().trim();
  std::map<void*, void*> blocks;  // By the misaligned address that was given for each.
  const OpenClHook<&OpenClApi::clSVMAlloc> allocate(
      [&](auto real, cl_context context, cl_svm_mem_flags flags, std::size_t size, cl_uint) {
        char* block = static_cast<char*>(real(context, flags, size + alignment, 0));
        char* given = block + (sk::address_of(block) % alignment == 0 ? alignment / 2 : 0);
        blocks[given] = block;
        return given;
      });
  const OpenClHook<&OpenClApi::clSVMFree> release([&](auto real, cl_context context, void* given) {
    real(context, blocks[given]);
    EXPECT_NE(blocks.extract(given).mapped(), nullptr);
  });
  EXPECT_EQ(sk::address_of(device.allocate(64, {.addressable = true}).address()) % alignment, 0U);
  device.pool().trim();
  EXPECT_TRUE(blocks.empty());
}

#ifdef STOKER_HAS_CUDA
using CudaApi = sk::cuda::Api;
template <auto member>
using CudaHook = DriverHook<sk::cuda::api, member>;

TEST_P(Conformance, WorkGoesOnWhileAnotherThreadCapturesACudaGraph) {
  if (device.backend() != "cuda") GTEST_SKIP() << "this is not a CUDA device";
  const CudaApi& cu = sk::cuda::api();
  const sk::Kernel add = common("add");
  device.pool().trim();
  auto* context = static_cast<CUcontext>(device.native().context);
  ASSERT_EQ(cu.cuCtxPushCurrent(context), CUDA_SUCCESS);
  CUstream stream = nullptr;
  ASSERT_EQ(cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  ASSERT_EQ(cu.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
  std::future<Ints> result = std::async(std::launch::async, [&] {
    const sk::Buffer data = upload(ramp(64));
    queue.launch(add, {.global = {64}}, data, 1);
    queue.event().done();
    return download<int>(data);
  });
  result.wait();
  CUgraph graph = nullptr;
  EXPECT_EQ(cu.cuStreamEndCapture(stream, &graph), CUDA_SUCCESS);
  if (graph != nullptr) cu.cuGraphDestroy(graph);
  cu.cuStreamDestroy(stream);
  cu.cuCtxPopCurrent(&context);
  EXPECT_EQ(result.get(), ramp(64, 1, 1));
}

TEST_P(Conformance, SharedMemoryIsPinnedWhereManagedMemoryIsNotConcurrent) {
  if (device.backend() != "cuda") GTEST_SKIP() << "this is not a CUDA device";
  device.pool(sk::MemoryKind::shared).trim();
  const CudaHook<&CudaApi::cuDeviceGetAttribute> deny(
      [](auto real, int* value, CUdevice_attribute name, CUdevice ordinal) {
        const CUresult status = real(value, name, ordinal);
        if (name == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) *value = 0;
        return status;
      });
  const CudaHook<&CudaApi::cuMemAllocManaged> refuse(
      [](auto...) { return CUDA_ERROR_NOT_SUPPORTED; });
  {
    const sk::Buffer data = device.allocate(256, {.kind = sk::MemoryKind::shared});
    std::ranges::fill(data.host_span<int>(), 4);
    queue.launch(common("add"), {.global = {64}}, data, 1);
    EXPECT_TRUE(std::ranges::equal(data.host_span<int>(), Ints(64, 5)));
  }
  device.pool(sk::MemoryKind::shared).trim();
}
#endif

}  // namespace
