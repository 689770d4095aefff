#include "raw_driver.hpp"

#include <array>
#include <cstdint>

#include "library.hpp"
#include "raw_level_zero.hpp"

namespace race {
namespace {

constexpr const char* add_opencl = R"(
kernel void add(global const float* a, global const float* b, global float* c, uint n) {
  const uint i = get_global_id(0);
  if (i < n) c[i] = a[i] + b[i];
})";

constexpr const char* add_ptx = R"(
.version 7.0
.target sm_52
.address_size 64
.visible .entry add(.param .u64 a, .param .u64 b, .param .u64 c, .param .u32 n) {
  .reg .pred %past;
  .reg .u32 %group, %size, %item, %i, %n;
  .reg .u64 %a, %b, %c;
  .reg .f32 %x, %y;
  mov.u32 %group, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %item, %tid.x;
  mad.lo.u32 %i, %group, %size, %item;
  ld.param.u32 %n, [n];
  setp.ge.u32 %past, %i, %n;
  @%past ret;
  ld.param.u64 %a, [a];
  ld.param.u64 %b, [b];
  ld.param.u64 %c, [c];
  mad.wide.u32 %a, %i, 4, %a;
  mad.wide.u32 %b, %i, 4, %b;
  mad.wide.u32 %c, %i, 4, %c;
  ld.f32 %x, [%a];
  ld.f32 %y, [%b];
  add.f32 %x, %x, %y;
  st.f32 [%c], %x;
  ret;
})";

const Library& cuda() {
  static const Library library{"libcuda.so.1"};
  return library;
}

const Library& opencl() {
  static const Library library{"libOpenCL.so.1"};
  return library;
}

bool is_cuda(const sk::Device& device) { return device.backend() == "cuda"; }

bool is_opencl(const sk::Device& device) { return device.backend() == "opencl"; }
bool is_level_zero(const sk::Device& device) { return device.backend() == "level_zero"; }

void* handle_of(const sk::Array& array) {
  return is_opencl(array.device()) ? array.buffer().native().handle : array.buffer().address();
}

using Handles = std::array<void*, 3>;

struct CudaKernel {
  std::string image = add_ptx;
  const char* name = "add";
  std::size_t threads = add_block;
};

std::function<void()> cuda_call(const sk::Device& device, Handles arrays, std::uint32_t n,
                                const CudaKernel& code) {
  make_cuda_current(device);
  void* module = nullptr;
  void* kernel = nullptr;
  cuda().call("cuModuleLoadData", &module, code.image.c_str());
  cuda().call("cuModuleGetFunction", &kernel, module, code.name);
  auto* const launch = cuda()
                           .find<int(void*, unsigned, unsigned, unsigned, unsigned, unsigned,
                                     unsigned, unsigned, void*, void**, void**)>("cuLaunchKernel");
  return [=, threads = code.threads, stream = device.queue().native()]() mutable {
    const auto value = [](auto& argument) { return static_cast<void*>(&argument); };
    void* scratch = nullptr;  // Only Triton's kernel takes these two.
    std::array arguments{value(arrays[0]), value(arrays[1]), value(arrays[2]),
                         value(n),         value(scratch),   value(scratch)};
    Library::check("cuLaunchKernel", launch(kernel, (n + add_block - 1) / add_block, 1, 1, threads,
                                            1, 1, 0, stream, arguments.data(), nullptr));
  };
}

std::function<void()> cuda_add(const sk::Device& device, Handles arrays, std::uint32_t n) {
  return cuda_call(device, arrays, n, {});
}

std::function<void()> opencl_add(const sk::Device& device, Handles arrays, std::uint32_t n) {
  const sk::NativeDevice native = device.native();
  void* const program =
      opencl().create("clCreateProgramWithSource", native.context, 1U, &add_opencl, nullptr);
  opencl().call("clBuildProgram", program, 1U, &native.device, "", nullptr, nullptr);
  void* const kernel = opencl().create("clCreateKernel", program, "add");
  auto* const set = opencl().find<int(void*, unsigned, std::size_t, const void*)>("clSetKernelArg");
  auto* const launch =
      opencl()
          .find<int(void*, void*, unsigned, const std::size_t*, const std::size_t*,
                    const std::size_t*, unsigned, void*, void*)>("clEnqueueNDRangeKernel");
  return [=, queue = device.queue().native()] {
    for (unsigned index = 0; index < arrays.size(); ++index) {
      Library::check("clSetKernelArg",
                     set(kernel, index, sizeof(void*), static_cast<const void*>(&arrays[index])));
    }
    Library::check("clSetKernelArg", set(kernel, arrays.size(), sizeof(n), &n));
    const std::size_t global = (n + add_block - 1) / add_block * add_block;
    Library::check("clEnqueueNDRangeKernel",
                   launch(queue, kernel, 1, nullptr, &global, &add_block, 0, nullptr, nullptr));
  };
}

void opencl_transfer(const char* function, const sk::Array& array, const void* host) {
  constexpr unsigned blocking = 1;
  opencl().call(function, array.device().queue().native(), handle_of(array), blocking,
                std::size_t{0}, array.buffer().size(), host, 0U, nullptr, nullptr);
}

}  // namespace

sk::Source add_source(const sk::Device& device) {
  if (is_cuda(device)) return {.language = sk::Language::ptx, .code = add_ptx};
  return {.code = add_opencl};
}

void make_cuda_current(const sk::Device& device) {
  cuda().call("cuCtxSetCurrent", device.native().context);
}

sk::Array in_driver_memory(const sk::Array& array) {
  const sk::Device device = array.device();
  if (!is_opencl(device)) return array.copy();
  constexpr std::uint64_t read_write = 1;
  const std::size_t size = array.buffer().size();
  void* const memory =
      opencl().create("clCreateBuffer", device.native().context, read_write, size, nullptr);
  auto* const release = opencl().find<int(void*)>("clReleaseMemObject");
  const sk::Buffer buffer = device.adopt_memory({.handle = memory}, size, [=] { release(memory); });
  return sk::copy(array, {.out = {buffer, array.dtype(), array.shape()}});
}

std::function<void()> raw_add(const sk::Array& a, const sk::Array& b, const sk::Array& c) {
  const sk::Device device = a.device();
  auto* add = is_cuda(device) ? cuda_add : opencl_add;
  if constexpr (has_level_zero) add = is_level_zero(device) ? level_zero_add : add;
  return add(device, {handle_of(a), handle_of(b), handle_of(c)},
             static_cast<std::uint32_t>(c.size()));
}

std::function<void()> raw_triton_add(const sk::triton::Variant& variant, const sk::Array& a,
                                     const sk::Array& b, const sk::Array& c) {
  const sk::Source cubin =
      sk::read_source(std::filesystem::path(variant.path).replace_extension(".cubin"));
  return cuda_call(a.device(), {handle_of(a), handle_of(b), handle_of(c)},
                   static_cast<std::uint32_t>(a.size()),
                   {cubin.code, "add_kernel", variant.threads});
}

std::function<void()> raw_graph(const sk::Device& device, const std::function<void()>& call,
                                std::size_t count) {
  constexpr int this_thread_only = 1;
  void* const stream = device.queue().native();
  void* graph = nullptr;
  void* ready = nullptr;
  cuda().call("cuStreamBeginCapture_v2", stream, this_thread_only);
  for (std::size_t i = 0; i < count; ++i) call();
  cuda().call("cuStreamEndCapture", stream, &graph);
  cuda().call("cuGraphInstantiateWithFlags", &ready, graph, std::uint64_t{0});
  auto* const launch = cuda().find<int(void*, void*)>("cuGraphLaunch");
  return [=] { Library::check("cuGraphLaunch", launch(ready, stream)); };
}

void raw_write(const sk::Array& to, std::span<const std::byte> from) {
  if constexpr (has_level_zero) {
    if (is_level_zero(to.device()))
      return level_zero_copy(to.device(), handle_of(to), from.data(), from.size());
  }
  if (is_opencl(to.device())) return opencl_transfer("clEnqueueWriteBuffer", to, from.data());
  cuda().call("cuMemcpyHtoDAsync_v2", handle_of(to), from.data(), from.size(),
              to.device().queue().native());
}

void raw_read(std::span<std::byte> to, const sk::Array& from) {
  if constexpr (has_level_zero) {
    if (is_level_zero(from.device()))
      return level_zero_copy(from.device(), to.data(), handle_of(from), to.size());
  }
  if (is_opencl(from.device())) return opencl_transfer("clEnqueueReadBuffer", from, to.data());
  cuda().call("cuMemcpyDtoHAsync_v2", to.data(), handle_of(from), to.size(),
              from.device().queue().native());
}

}  // namespace race
