#include <algorithm>

#include "backends/opencl/memory.hpp"
#include "backends/opencl/module.hpp"
#include "backends/opencl/queue.hpp"
#include "backends/opencl/spirv_support.hpp"
#include "support/error.hpp"
#include "support/lazy.hpp"

namespace stoker::opencl {
namespace {

class Device final : public backend::Device {
 public:
  explicit Device(cl_device_id device, cl_context adopted = nullptr)
      : device_(device), adopted_(adopted), properties_(read_properties(device)) {}

  const DeviceProperties& properties() const override { return properties_; }
  NativeDevice native() override { return {context().context, device_}; }

  bool is_open_as(NativeDevice other) {
    return context_.has_value() && other == NativeDevice{context().context, device_};
  }

  std::unique_ptr<backend::Memory> allocate(std::size_t size,
                                            const AllocationOptions& options) override {
    return context().blaming_loss([&] { return allocate_memory(context(), size, options); });
  }

  std::unique_ptr<backend::Memory> adopt_memory(NativeMemory memory, std::size_t size) override {
    return wrap_memory(context(), memory, size);
  }

  std::unique_ptr<backend::Queue> create_queue(bool /*copy_only*/) override {
    return context().blaming_loss([&] { return make_queue(context(), context().create_queue()); });
  }

  std::unique_ptr<backend::Queue> adopt_queue(void* handle) override {
    if (handle == nullptr) bad_input("adopt_queue: the cl_command_queue is null");
    auto* const queue = static_cast<cl_command_queue>(handle);
    const auto info = api().clGetCommandQueueInfo;
    if (NativeDevice{query<cl_context>(info, queue, CL_QUEUE_CONTEXT),
                     query<cl_device_id>(info, queue, CL_QUEUE_DEVICE)} != native()) {
      bad_input("adopt_queue: the queue is of another context or device; use adopt_context first");
    }
    if ((query<cl_command_queue_properties>(info, queue, CL_QUEUE_PROPERTIES) &
         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      bad_input("adopt_queue: the queue is out of order; pass an in-order one");
    }
    check(api().clRetainCommandQueue(queue), "adopt_queue");
    return make_queue(context(), QueueHandle(queue));
  }

  bool accepts(Language language) const override {
    return language == Language::opencl_c ||
           (language == Language::spirv && spirv_support(device_).version.major != 0);
  }

  std::string compiler_identity(Language /*language*/) override {
    auto* const platform =
        query<cl_platform_id>(api().clGetDeviceInfo, device_, CL_DEVICE_PLATFORM);
    return fmt::format("{}\n{}\n{}\n{}\n{}", properties_.name, properties_.driver_version,
                       query_text(api().clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
                       query_text(api().clGetDeviceInfo, device_, CL_DEVICE_VERSION),
                       query_text(api().clGetDeviceInfo, device_, CL_DEVICE_EXTENSIONS));
  }

  std::unique_ptr<backend::Module> build(const formats::TranslationUnit& unit) override {
    return context().blaming_loss([&] { return build_program(context(), unit); });
  }

  std::unique_ptr<backend::Module> load(const std::string& binary,
                                        backend::ModuleInfo info) override {
    return load_program(context(), binary, std::move(info));
  }

 private:
  const Context& context() { return context_.get(device_, adopted_, properties_); }

  cl_device_id device_;
  cl_context adopted_;
  DeviceProperties properties_;
  Lazy<Context> context_;
};

bool is_usable(cl_device_id device) {
  const std::string version = query_text(api().clGetDeviceInfo, device, CL_DEVICE_VERSION);
  return query<cl_bool>(api().clGetDeviceInfo, device, CL_DEVICE_AVAILABLE) != CL_FALSE &&
         !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1");
}

}  // namespace

std::vector<backend::DriverAndDevices> discover() {
  std::vector<backend::DriverAndDevices> drivers;
  for (cl_platform_id platform : list_platforms()) {
    backend::DriverAndDevices& found = drivers.emplace_back();
    found.driver.name = query_text(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    found.driver.version = query_text(api().clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
    for (cl_device_id device : list_devices(platform)) {
      if (is_usable(device)) found.devices.push_back(std::make_unique<Device>(device));
    }
    if (found.devices.empty()) {
      found.driver.problem = found.driver.name + " has no available device of OpenCL 1.2 or later";
    }
  }
  if (drivers.empty()) {
    fail(ErrorCode::unsupported,
         "no OpenCL driver is installed; install your GPU's, or for the CPU on Debian: "
         "apt install pocl-opencl-icd");
  }
  return drivers;
}

backend::Device* adopt(NativeDevice native, std::span<backend::Device* const> known) {
  for (backend::Device* device : known) {
    if (static_cast<Device*>(device)->is_open_as(native)) return device;
  }
  auto* const context = static_cast<cl_context>(native.context);
  auto* const id = static_cast<cl_device_id>(native.device);
  const auto members =
      query_list<cl_device_id>(api().clGetContextInfo, context, CL_CONTEXT_DEVICES);
  if (std::ranges::find(members, id) == members.end()) {
    bad_input("adopt_context: the cl_device_id is not one of the context's devices");
  }
  auto device = std::make_unique<Device>(id, context);
  device->native();  // Retains the context now.
  return device.release();
}

}  // namespace stoker::opencl
