// Working beside code that calls a driver itself.

#include <future>

#include "backends/opencl/api.hpp"
#include "support/conformance.hpp"
#ifdef STOKER_HAS_CUDA
#include "backends/cuda/api.hpp"
#include "support/shared_library.hpp"
#endif

namespace {

using namespace std::chrono_literals;

// The same hardware in a context of the test's own, which Stoker sees as another device.
sk::Device in_another_context(const sk::Device& device) {
#ifdef STOKER_HAS_CUDA
  if (device.backend() == "cuda") {
    PFN_cuCtxCreate_v3020 create = nullptr;
    sk::SharedLibrary({"libcuda.so.1"}, "").load(create, "cuCtxCreate_v2");
    CUcontext context = nullptr;
    sk::cuda::check(create(&context, 0, std::stoi(device.id().substr(5))), "test");
    sk::cuda::api().cuCtxPopCurrent(&context);
    return sk::adopt_context("cuda", {.context = context});
  }
#endif
  auto* id = static_cast<cl_device_id>(device.native().device);
  cl_context context = sk::opencl::create("test", sk::opencl::api().clCreateContext, nullptr, 1,
                                          &id, nullptr, nullptr);
  const sk::Device adopted = sk::adopt_context("opencl", {context, id});
  sk::opencl::api().clReleaseContext(context);
  return adopted;
}

TEST_P(Conformance, OperationsRefuseArraysAndQueuesOfAnotherDevice) {
  if (device.backend() == "level_zero") GTEST_SKIP() << "an adopted context would count as a leak";
  const sk::Device other = in_another_context(device);
  const sk::Array here = sk::empty(device, {2, 2}, sk::DType::int32);
  const sk::Array there = sk::empty(other, {2, 2}, sk::DType::int32);
  const auto refused = [&](std::string_view name, const std::function<void()>& action) {
    EXPECT_TRUE(refuses({name, device.id(), other.id(), "use one device"}, action));
  };
  for (const sk::Operation& row : sk::operations()) {
    // The others take numbers.
    if (row.arity == 0 || row.name == "full" || row.name == "arange" || row.name == "eye") continue;
    SCOPED_TRACE(row.name);
    std::vector<sk::Operand> operands(row.arity, here);
    if (row.name == "fill") operands.back() = 1;
    std::optional<sk::DType> dtype;
    if (row.name == "astype") dtype = sk::DType::int8;
    refused("output", [&] { row.apply(operands, {.out = there, .dtype = dtype}); });
    refused("queue", [&] { row.apply(operands, {.queue = other.queue(), .dtype = dtype}); });
    if (row.arity == 1 || row.name == "fill") continue;
    operands.back() = there;
    refused(row.name, [&] { row.apply(operands); });
  }
  refused("matmul", [&] { sk::matmul(here, here, {.bias = there}); });
  refused("output", [&] { sk::zeros(device, {2, 2}, there.dtype(), {.out = there}); });
  refused("queue", [&] { sk::arange(device, 0, 4, 1, {.queue = other.queue()}); });
  const sk::Fused both({sk::Expr::input(0) + 1, sk::Expr::input(0) - 1});
  refused("output",
          [&] { both.apply_all(std::array<sk::Operand, 1>{here}, std::array{here, there}); });
}

TEST_P(Conformance, BuffersAndEventsCrossBetweenDevices) {
  EXPECT_TRUE(sk::adopt_context(device.backend(), device.native()) == device);
  std::vector<sk::Device> others = sk::devices();
  std::erase(others, device);
  // level_zero_test.cpp does this for Level Zero.
  if (device.backend() != "level_zero") others.push_back(in_another_context(device));
  for (const sk::Device& other : others) {
    SCOPED_TRACE(other.id());
    const sk::Buffer here = upload(ramp(100'000));
    const sk::Buffer there = other.allocate(here.size());
    add_one_slowly(queue, here.sub(0, 4));
    other.queue().copy(there, here);
    other.queue().fill(there.sub(4, 4), -1);
    queue.zero(here);
    queue.copy(here, there);
    Ints expected = ramp(100'000);
    expected[0] = 1;
    expected[1] = -1;
    EXPECT_EQ(download<int>(here), expected);

    add_one_slowly(queue, here.sub(0, 4));
    const sk::Event done_here = queue.event();
    other.queue().wait_for(done_here);
    other.queue().wait();
    EXPECT_TRUE(done_here.done());

    std::promise<void> waited;  // A callback can wait across devices too.
    done_here.on_complete([&] {
      add_one_slowly(queue, here.sub(0, 4));
      other.queue().wait_for(queue.event());
      other.queue().wait();
      waited.set_value();
    });
    ASSERT_EQ(waited.get_future().wait_for(60s), std::future_status::ready);

    EXPECT_TRUE(refuses({other.id(), device.id()},
                        [&] { queue.launch(common("add"), {.global = {1}}, there, 1); }));
    EXPECT_TRUE(refuses({other.id(), device.id()},
                        [&] { other.queue().launch(common("add"), {.global = {1}}, there, 1); }));
  }
}

TEST_P(Conformance, AdoptingTrackedMemoryKeepsItOrdered) {
  if (!device.properties().addresses) GTEST_SKIP() << "this device has no addresses";
  const sk::Buffer data = device.allocate(16, {.addressable = true});
  queue.write(data, ramp(4));
  add_one_slowly(queue, data);
  std::promise<void> released;
  Ints seen(2);
  device.create_queue().read(seen, device.adopt_memory({.address = data.sub(8, 8).address()}, 8,
                                                       [&] { released.set_value(); }));
  EXPECT_EQ(seen, ramp(2, 1, 3));
  EXPECT_EQ(released.get_future().wait_for(20s), std::future_status::ready);
}

TEST_P(Conformance, OverlappingAdoptionsAreOrderedAsOne) {
  const sk::Buffer own = device.allocate(256);
  queue.zero(own);
  const auto adopt = [&](std::size_t size) { return device.adopt_memory(own.native(), size); };
  const sk::Queue other = device.create_queue();
  const sk::Buffer inner = adopt(4);
  const sk::Buffer outer = adopt(256);
  EXPECT_TRUE(inner.overlaps(outer));
  add_one_slowly(other, inner);
  EXPECT_EQ(download<int>(outer)[0], 1);
  add_one_slowly(other, adopt(8));  // Its handle is gone before the work is.
  EXPECT_EQ(download<int>(adopt(8)), (Ints{2, 1}));
}

TEST_P(Conformance, AdoptedSubBuffersOverlapAsTheirRegionsDo) {
  if (device.backend() != "opencl") GTEST_SKIP() << "this is not an OpenCL device";
  const sk::opencl::Api& cl = sk::opencl::api();
  const std::size_t step = device.properties().alignment;
  const sk::opencl::MemoryHandle memory(sk::opencl::create(
      "test", cl.clCreateBuffer, static_cast<cl_context>(device.native().context),
      CL_MEM_READ_WRITE, 4 * step, nullptr));
  const auto part = [&](std::size_t first_step) {
    const cl_buffer_region region{first_step * step, 2 * step};
    const sk::opencl::MemoryHandle handle(sk::opencl::create(
        "test", cl.clCreateSubBuffer, memory.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
    return device.adopt_memory({.handle = handle.get()}, region.size);
  };
  const sk::Buffer whole = device.adopt_memory({.handle = memory.get()}, 4 * step);
  const sk::Buffer low = part(0);
  const sk::Buffer middle = part(1);
  EXPECT_TRUE(low.overlaps(middle));
  EXPECT_TRUE(whole.sub(2 * step, 1).overlaps(middle));
  EXPECT_FALSE(whole.sub(0, step).overlaps(middle));
  EXPECT_FALSE(low.overlaps(part(2)));

  const std::size_t count = 2 * step / sizeof(int);
  queue.write(whole, ramp(2 * count));
  add_one_slowly(device.create_queue(), low);
  sk::add(sk::Array(low, sk::DType::int32, {count}), 1,
          {.out = sk::Array(middle, sk::DType::int32, {count})});
  EXPECT_EQ(download<int>(middle), ramp(count, 1, 2));
}

TEST_P(Conformance, AFailureInHeldWorkReachesAReaderOnAnotherQueue) {
  if (device.backend() != "opencl")
    GTEST_SKIP() << "only OpenCL has a queue that refuses timestamps";
  const sk::opencl::QueueHandle plain(
      sk::opencl::create("test", sk::opencl::api().clCreateCommandQueue,
                         static_cast<cl_context>(device.native().context),
                         static_cast<cl_device_id>(device.native().device), 0));
  const sk::Queue adopted = device.adopt_queue(plain.get());
  const sk::Buffer data = upload(ramp(64));
  const sk::Launch timed{.global = {64}, .timestamps = device.allocate(sk::timestamps_size)};
  const sk::HostEvent gate;
  adopted.wait_for(gate);
  adopted.launch(common("add"), timed, data, 1);
  gate.signal();
  EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"PROFILING"}, [&] { download<int>(data); }));

  // What ran before the failure in a list is still ordered.
  const sk::CommandList list = queue.capture([&] {
    add_one_slowly(queue, data);
    queue.launch(common("add"), timed, data, 1);
  });
  EXPECT_THROW(adopted.submit(list), sk::Error);
  EXPECT_EQ(download<int>(data), ramp(64, 1, 1));
}

TEST_P(Conformance, AnOpenClQueueAndBufferAreAdopted) {
  if (device.backend() != "opencl") GTEST_SKIP() << "this is not an OpenCL device";
  const sk::opencl::Api& cl = sk::opencl::api();
  auto* context = static_cast<cl_context>(device.native().context);
  auto* id = static_cast<cl_device_id>(device.native().device);
  const sk::opencl::QueueHandle own_queue(
      sk::opencl::create("test", cl.clCreateCommandQueue, context, id, 0));
  const sk::opencl::MemoryHandle memory(
      sk::opencl::create("test", cl.clCreateBuffer, context, CL_MEM_READ_WRITE, 256, nullptr));
  const int seven = 7;
  ASSERT_EQ(
      cl.clEnqueueFillBuffer(own_queue.get(), memory.get(), &seven, 4, 0, 256, 0, nullptr, nullptr),
      CL_SUCCESS);

  const sk::Queue adopted = device.adopt_queue(own_queue.get());
  EXPECT_EQ(adopted.native(), own_queue.get());
  const sk::HostEvent gate;
  std::promise<void> released;
  adopted.wait_for(gate);
  add_one_slowly(adopted,
                 device.adopt_memory({.handle = memory.get()}, 256, [&] { released.set_value(); }));
  std::future<void> release = released.get_future();
  EXPECT_EQ(release.wait_for(5ms), std::future_status::timeout);
  gate.signal();
  ASSERT_EQ(release.wait_for(60s), std::future_status::ready);

  // Read on another queue, so that only the callback says that the work is done.
  Ints seen(64);
  cl.clEnqueueReadBuffer(static_cast<cl_command_queue>(queue.native()), memory.get(), CL_TRUE, 0,
                         256, seen.data(), 0, nullptr, nullptr);
  EXPECT_EQ(seen, Ints(64, 8));
  EXPECT_TRUE(refuses({"256", "300"}, [&] { device.adopt_memory({.handle = memory.get()}, 300); }));
}

#ifdef STOKER_HAS_CUDA
TEST_P(Conformance, ACudaStreamAndPointerAreAdopted) {
  if (device.backend() != "cuda") GTEST_SKIP() << "this is not a CUDA device";
  const sk::cuda::Api& cu = sk::cuda::api();
  auto* context = static_cast<CUcontext>(device.native().context);
  ASSERT_EQ(cu.cuCtxPushCurrent(context), CUDA_SUCCESS);
  CUstream stream = nullptr;
  CUdeviceptr pointer = 0;
  ASSERT_EQ(cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  ASSERT_EQ(cu.cuMemAlloc(&pointer, 256), CUDA_SUCCESS);
  std::promise<void> released;
  const sk::Buffer out = device.allocate(256);
  {
    const sk::Queue adopted = device.adopt_queue(stream);
    EXPECT_EQ(adopted.native(), stream);
    const sk::Buffer data = device.adopt_memory({.address = reinterpret_cast<void*>(pointer)}, 256,
                                                [&] { released.set_value(); });
    EXPECT_EQ(data.kind(), sk::MemoryKind::device);
    // The caller's calls and Stoker's alternate on the stream.
    cu.cuMemsetD32Async(pointer, 7, 64, stream);
    add_one_slowly(adopted, data);
    cu.cuMemsetD32Async(pointer, 0, 32, stream);
    adopted.launch(common("scale"), {.global = {64}}, out, reinterpret_cast<int*>(pointer), 2);
  }
  cu.cuStreamDestroy(stream);
  Ints expected(32, 0);
  expected.resize(64, 16);
  EXPECT_EQ(download<int>(out), expected);
  EXPECT_EQ(released.get_future().wait_for(20s), std::future_status::ready);

  const sk::Queue default_stream = device.adopt_queue(nullptr);
  default_stream.launch(common("add"), {.global = {64}}, reinterpret_cast<int*>(pointer), 1);
  default_stream.wait();
  cu.cuMemFree(pointer);
  cu.cuCtxPopCurrent(&context);
}
#endif

}  // namespace
