#include <cstdlib>

#include "backends/level_zero/graph.hpp"
#include "backends/level_zero/memory.hpp"
#include "backends/level_zero/module.hpp"
#include "backends/level_zero/ocloc.hpp"
#include "backends/level_zero/queue.hpp"
#include "support/error.hpp"
#include "support/lazy.hpp"

namespace stoker::level_zero {
namespace {

struct SharedContext {
  Context& get() { return context.get(driver, adopted); }

  ze_driver_handle_t driver = nullptr;
  ze_context_handle_t adopted = nullptr;
  Lazy<Context> context{};
};

class Device final : public backend::Device {
 public:
  Device(std::shared_ptr<SharedContext> context, ze_device_handle_t device)
      : context_(std::move(context)), hardware_(context_->driver, device) {}

  const DeviceProperties& properties() const override { return hardware_.properties; }
  NativeDevice native() override { return {context_->get().handle, hardware_.device}; }

  const Hardware& hardware() const { return hardware_; }
  /// Null unless this device is in that context.
  std::shared_ptr<SharedContext> context_if(void* handle) const {
    const bool is_known = context_->adopted != nullptr || context_->context.has_value();
    return is_known && context_->get().handle == handle ? context_ : nullptr;
  }

  std::unique_ptr<backend::Memory> allocate(std::size_t size,
                                            const AllocationOptions& options) override {
    return allocate_memory(open(), size, options);
  }

  std::unique_ptr<backend::Memory> adopt_memory(NativeMemory memory, std::size_t size) override {
    return wrap_memory(open(), memory.address, size);
  }

  std::unique_ptr<backend::Queue> create_queue(bool copy_only) override {
    return make_queue(open(), copy_only);
  }

  std::unique_ptr<backend::Queue> adopt_queue(void* list) override {
    if (list == nullptr) bad_input("adopt_queue: the immediate command list is null");
    return wrap_list(open(), static_cast<ze_command_list_handle_t>(list));
  }

  bool accepts(Language language) const override {
    return language == Language::opencl_c || language == Language::spirv;
  }

  std::string compiler_identity(Language language) override {
    const DeviceProperties& device = properties();
    return fmt::format("{}\n{:x}:{:x}\n{}\n{}\n{}", device.name, device.vendor_id, device.device_id,
                       device.driver_version, device.max_allocation,
                       language == Language::opencl_c ? ocloc_identity() : "");
  }

  std::unique_ptr<backend::Module> build(const formats::TranslationUnit& unit) override {
    return build_module(open(), unit);
  }

  std::unique_ptr<backend::Module> load(const std::string& binary,
                                        backend::ModuleInfo info) override {
    return load_native(open(), binary, std::move(info));
  }

  std::vector<KernelTimes> kernel_times(std::span<const backend::KernelTicks> records) override {
    return clock_.kernel_times(records);
  }

  std::vector<std::unique_ptr<backend::Device>> sub_devices() override {
    std::vector<std::unique_ptr<backend::Device>> parts;
    for (ze_device_handle_t part :
         enumerate(ze_device_handle_t{}, api().zeDeviceGetSubDevices, hardware_.device)) {
      parts.push_back(std::make_unique<Device>(context_, part));
    }
    return parts;
  }

  bool is_leak_checked() const override {
    return environment("ZEL_ENABLE_BASIC_LEAK_CHECKER") == "1";
  }

  void close() override {
    if (context_->context.has_value()) context_->get().close();
  }

  bool can_reach(const void* address) override { return kind_at(open(), address).has_value(); }

  bool is_peer(backend::Device& other) override {
    const auto* peer = dynamic_cast<Device*>(&other);
    return peer != nullptr && peer->context_ == context_ &&
           hardware_.reaches(peer->hardware_.device);
  }

  std::unique_ptr<backend::Graph> build_graph(std::span<const backend::Command> commands,
                                              bool unordered) override {
    return make_graph(open(), commands, unordered);
  }

 private:
  OpenDevice open() { return {context_->get(), hardware_, clock_}; }

  std::shared_ptr<SharedContext> context_;
  Hardware hardware_;
  Clock clock_{hardware_};
};

backend::DriverAndDevices describe(ze_driver_handle_t driver) {
  backend::DriverAndDevices found;
  found.driver.name = is_stokers_own(driver) ? "Stoker's Level Zero over OpenCL" : "Level Zero";
  found.driver.version = driver_version(driver);
  const auto context = std::make_shared<SharedContext>();
  context->driver = driver;
  for (ze_device_handle_t device : enumerate(ze_device_handle_t{}, api().zeDeviceGet, driver)) {
    // One device that is not for computing, such as a neural unit, must not hide the others.
    try {
      found.devices.push_back(std::make_unique<Device>(context, device));
    } catch (const Error& error) {
      if (error.code() == ErrorCode::out_of_memory) throw;
      found.driver.problem = error.what();
    }
  }
  return found;
}

}  // namespace

std::vector<backend::DriverAndDevices> discover() {
  std::vector<backend::DriverAndDevices> drivers;
  if (answered(api().zeInit(0), "starting Level Zero")) {
    for (ze_driver_handle_t driver : enumerate(ze_driver_handle_t{}, api().zeDriverGet)) {
      drivers.push_back(describe(driver));
    }
  }
  if (drivers.empty()) {
    fail(ErrorCode::unsupported,
         "no Level Zero driver has a device; for an Intel GPU on Debian 12: apt install "
         "intel-opencl-icd. With none, `stoker ze PROGRAM` gives a program the "
         "OpenCL devices that take SPIR-V");
  }
  return drivers;
}

backend::Device* adopt(NativeDevice native, std::span<backend::Device* const> known) {
  std::shared_ptr<SharedContext> context;
  ze_driver_handle_t driver = nullptr;
  for (backend::Device* candidate : known) {
    const Device& device = *static_cast<Device*>(candidate);
    const std::shared_ptr<SharedContext> its_context = device.context_if(native.context);
    if (its_context) context = its_context;
    if (device.hardware().device != native.device) continue;
    if (its_context) return candidate;
    driver = device.hardware().driver;
  }
  if (driver == nullptr) bad_input("adopt_context: no Level Zero driver has this device handle");
  if (!context) {
    context = std::make_shared<SharedContext>();
    context->driver = driver;
    context->adopted = static_cast<ze_context_handle_t>(native.context);
  }
  return new Device(context, static_cast<ze_device_handle_t>(native.device));
}

}  // namespace stoker::level_zero
