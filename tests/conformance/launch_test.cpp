#include <array>

#include "support/conformance.hpp"

namespace {

struct Affine {
  std::int64_t shift;
  int factor;
};

constexpr const char* launch_kernels = R"(
typedef struct { long shift; int factor; } Affine;

__kernel void place(__global int* out) {
  size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  out[(z * get_global_size(1) + y) * get_global_size(0) + x] = x + 100 * y + 10000 * z;
}

__kernel void affine(__global int* data, Affine by, __global const int* optional) {
  size_t i = get_global_id(0);
  data[i] = data[i] * by.factor + by.shift + (optional ? optional[0] : 0);
}

__kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void reverse(__global int* data, __local char* unused, __local int* tile) {
  size_t i = get_local_id(0);
  unused[i] = 1;
  tile[i] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[7 - i] * unused[7 - i];
}

__kernel void sum_columns(__global int* out, __global const ulong* columns) {
  size_t i = get_global_id(0);
  out[i] = ((__global const int*)columns[0])[i] + ((__global const int*)columns[1])[i];
}

__kernel void vectors(__global float4* data, uint count) { data[0] = (float4)(count); }
)";

sk::Kernel launch_kernel(const sk::Device& device, std::string_view name) {
  return sk::build_module(device, {.code = launch_kernels}).kernel(name);
}

TEST_P(Conformance, LaunchesCoverEachItemOfThreeDimensionsOnce) {
  Ints expected;
  for (int z = 0; z < 6; ++z) {
    for (int y = 0; y < 10; ++y) {
      for (int x = 0; x < 14; ++x) expected.push_back(x + 100 * y + 10000 * z);
    }
  }
  for (const sk::Launch& launch :
       {sk::Launch{.global = {14, 10, 6}}, sk::Launch{.global = {14, 10, 6}, .block = {7, 2, 3}},
        sk::Launch{.grid = {2, 5, 2}, .block = {7, 2, 3}}}) {
    const sk::Buffer out = upload(Ints(expected.size(), -1));
    queue.launch(launch_kernel(device, "place"), launch, out);
    EXPECT_EQ(download<int>(out), expected);
  }
}

TEST_P(Conformance, APrimeGlobalSizeRunsNoExtraItems) {
  const sk::Buffer data = upload(Ints(1100, 0));
  queue.launch(common("add"), {.global = {1009}}, data, 1);
  Ints expected(1009, 1);
  expected.resize(1100, 0);
  EXPECT_EQ(download<int>(data), expected);
}

TEST_P(Conformance, StructsNullPointersAndRunTimeListsAreArguments) {
  const sk::Kernel affine = launch_kernel(device, "affine");
  const sk::Buffer data = upload(ramp(64));
  queue.launch(affine, {.global = {64}}, data, Affine{.shift = 5, .factor = 2}, nullptr);
  const std::vector<sk::Argument> arguments{data, Affine{.shift = 0, .factor = 3}, upload(Ints{1})};
  queue.launch(affine, {.global = {64}}, arguments);
  EXPECT_EQ(download<int>(data), ramp(64, 6, 16));
  EXPECT_TRUE(refuses({"(by)", "8 bytes", "16 bytes"}, [&] {
    const sk::Argument short_struct = sk::Argument::from_bytes(std::array<std::byte, 8>{});
    queue.launch(affine, {.global = {64}}, data, short_struct, nullptr);
  }));
}

TEST_P(Conformance, LocalMemoryAndARequiredBlockComeFromTheSignature) {
  const sk::Kernel reverse = launch_kernel(device, "reverse");
  const sk::Buffer data = upload(ramp(8));
  queue.launch(reverse, {.grid = {1}}, data, sk::Local{9}, sk::Local{32});
  EXPECT_EQ(download<int>(data), ramp(8, -1, 7));
  EXPECT_TRUE(refuses({"block is 4", "requires 8"}, [&] {
    queue.launch(reverse, {.grid = {1}, .block = {4}}, data, sk::Local{9}, sk::Local{32});
  }));
  EXPECT_TRUE(refuses({"local memory", std::to_string(device.properties().local_memory)}, [&] {
    queue.launch(reverse, {.grid = {1}}, data, sk::Local{9}, sk::Local{SIZE_MAX});
  }));
}

TEST_P(Conformance, ASubBufferIsPassedAtItsOffsetOrRefused) {
  const std::size_t step = device.properties().alignment;
  const std::size_t skipped = step / sizeof(int);
  const sk::Buffer data = upload(Ints(skipped + 65, 0));
  const sk::Kernel add = common("add");
  queue.launch(add, {.global = {64}}, data.sub(step, 256), 1);
  const auto unaligned = [&] { queue.launch(add, {.global = {64}}, data.sub(step + 4, 256), 2); };
  if (data.address() == nullptr) {
    EXPECT_TRUE(refuses({"multiples of " + std::to_string(step), "offset"}, unaligned));
  } else {
    unaligned();
  }
  const Ints result = download<int>(data);
  EXPECT_EQ(result[skipped - 1], 0);
  EXPECT_EQ(result[skipped], 1);
  EXPECT_EQ(result[skipped + 64], data.address() == nullptr ? 0 : 2);
  EXPECT_TRUE(refuses({"argument 0", "copy it"}, [&] {
    queue.launch(launch_kernel(device, "vectors"), {.global = {1}}, data.sub(4, 16), 1U);
  }));
}

TEST_P(Conformance, RawAndIndirectPointersAreOrderedLikeBuffers) {
  if (!device.properties().addresses) GTEST_SKIP() << "this device has no addresses";
  const sk::Queue other = device.create_queue();
  const sk::Buffer a = device.allocate(65 * sizeof(int), {.addressable = true});
  const sk::Buffer b = device.allocate(64 * sizeof(int), {.addressable = true});
  const sk::Buffer out = device.allocate(b.size());
  const sk::Buffer table = upload(std::vector{a.address(), b.address()});
  const sk::Kernel sum = launch_kernel(device, "sum_columns");
  for (int round = 0; round < 2; ++round) {
    queue.write(a, ramp(65));
    add_one_slowly(queue, a);
    other.launch(common("scale"), {.global = {64}}, static_cast<int*>(b.address()),
                 static_cast<const int*>(a.address()) + 1, 10);
    add_one_slowly(other, b);
    queue.launch(sum, {.global = {64}, .indirect = {sk::read_only(a), b}}, out, table);
    EXPECT_EQ(download<int>(out), ramp(64, 11, 22));
  }
}

constexpr const char* gather_kernel = R"(
typedef struct { float unused; ulong from; } Source;
__kernel void gather(__global int* out, Source source) {
  out[get_global_id(0)] = ((__global const int*)source.from)[get_global_id(0)];
})";

struct PointerInStruct {
  float unused;
  const void* from;
};

TEST_P(Conformance, APointerInAStructIsOrderedAndKeptAlive) {
  if (!device.properties().addresses) GTEST_SKIP() << "this device has no addresses";
  const sk::Kernel gather = compile(gather_kernel);
  const sk::Buffer out = device.allocate(256);
  const auto source = [&](int first) {
    sk::Buffer buffer = device.allocate(260, {.addressable = true});
    queue.write(buffer, ramp(65, 1, first));
    return buffer;
  };
  const auto into = [](const sk::Buffer& buffer) {
    return PointerInStruct{1, buffer.sub(4, 256).address()};
  };
  sk::Buffer first = source(0);
  const sk::Queue other = device.create_queue();
  const sk::HostEvent gate;
  other.wait_for(gate);
  other.fill(first, 7);
  queue.launch(gather, {.global = {64}}, out, into(first));
  EXPECT_THROW(queue.event().wait(std::chrono::milliseconds(50)), sk::Error);
  gate.signal();
  EXPECT_EQ(download<int>(out), Ints(64, 7));

  const sk::Buffer record = device.allocate(sk::timestamps_size);
  const sk::CommandList list = queue.capture(
      [&] { queue.launch(gather, {.global = {64}, .timestamps = record}, out, into(first)); });
  EXPECT_TRUE(refuses({"stored pointer"}, [&] { list.replace(first, source(1)); }));
  list.set_argument(0, 1, into(source(10)));
  EXPECT_TRUE(refuses({"does not use"}, [&] { list.replace(first, source(1)); }));
  first = {};
  const std::array newcomers{source(20), source(30), source(40)};
  queue.submit(list);
  EXPECT_EQ(download<int>(out), ramp(64, 1, 11));
}

TEST_P(Conformance, ATemporaryBehindAStoredPointerIsNotReused) {
  if (!device.properties().addresses) GTEST_SKIP() << "this device has no addresses";
  const sk::Kernel gather = compile(gather_kernel);
  const sk::Buffer out = device.allocate(256);
  sk::Buffer input;
  const sk::CommandList list = queue.capture([&] {
    {
      const sk::Buffer temporary = queue.allocate(256, {.addressable = true});
      queue.fill(temporary, 1);
      queue.launch(gather, {.global = {64}}, out, PointerInStruct{1, temporary.address()});
    }
    input = queue.allocate(256, {.addressable = true});
  });
  queue.fill(input, 2);
  queue.submit(list);
  EXPECT_EQ(download<int>(out), Ints(64, 1));
  EXPECT_EQ(download<int>(input), Ints(64, 2));
}

TEST_P(Conformance, WrongArgumentsAreRefusedByName) {
  const sk::Kernel add = common("add");
  const sk::Buffer data = upload(ramp(64));
  const auto launching = [&](const auto&... arguments) {
    return [=, this] { queue.launch(add, {.global = {64}}, arguments...); };
  };
  EXPECT_TRUE(refuses({"add(", "2 arguments", "got 1"}, launching(data)));
  EXPECT_TRUE(refuses({"argument 1 (amount)", "float32", "int32"}, launching(data, 1.0F)));
  EXPECT_TRUE(refuses({"int64", "int32"}, launching(data, std::int64_t{1})));
  EXPECT_TRUE(refuses({"uint32", "int32"}, launching(data, 0x80000000U)));
  EXPECT_TRUE(refuses({"argument 0 (data)", "scalar"}, launching(std::size_t{0}, 1)));
  EXPECT_TRUE(refuses({"argument 1", "buffer"}, launching(data, data)));
  EXPECT_TRUE(refuses({"local memory"}, launching(sk::Local{4}, 1)));
  EXPECT_TRUE(refuses({"null handle"}, launching(sk::Buffer{}, 1)));
  EXPECT_TRUE(refuses({"array of float32"}, launching(sk::Argument(data, sk::DType::float32), 1)));
  if (device.backend() == "opencl") {  // Some CUDA systems do reach ordinary memory.
    Ints host(64);
    EXPECT_TRUE(refuses({"not memory of"}, launching(host.data(), 1)));
  }
  launching(data, 1U)();
  EXPECT_EQ(download<int>(data), ramp(64, 1, 1));
}

TEST_P(Conformance, WrongSizesAreRefusedByName) {
  const sk::Buffer data = upload(ramp(64));
  const auto launching = [&](const sk::Launch& launch) {
    return [=, this] { queue.launch(common("add"), launch, data, 1); };
  };
  const std::size_t most = device.properties().max_group_size;
  EXPECT_TRUE(refuses({std::to_string(2 * most), "too large", std::to_string(most)},
                      launching({.grid = {1}, .block = {2 * most}})));
  EXPECT_TRUE(refuses({"either"}, launching({})));
  EXPECT_TRUE(refuses({"either"}, launching({.grid = {1}, .global = {1}})));
  EXPECT_TRUE(refuses({"needs a block"}, launching({.grid = {1}})));
  EXPECT_TRUE(refuses({"empty"}, launching({.grid = {1}, .block = {0}})));
  EXPECT_TRUE(refuses({"48", "divide", "64"}, launching({.global = {64}, .block = {48}})));
  EXPECT_TRUE(refuses({"negative"}, launching({.global = {-1}})));
  EXPECT_TRUE(refuses({"__local"}, launching({.global = {64}, .shared_bytes = 4})));
  EXPECT_EQ(download<int>(data), ramp(64));
}

}  // namespace
