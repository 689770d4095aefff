#include "driver.hpp"

#include <array>

#include "affinity.hpp"
#include "clock.hpp"
#include "engine.hpp"
#include "support/ze_identity.hpp"

namespace stoker::ze {
namespace {

using opencl::api;

constexpr std::array driver_extensions{
    "ZE_extension_event_query_kernel_timestamps",
    ZE_FLOAT_ATOMICS_EXT_NAME,
    ZE_GLOBAL_OFFSET_EXP_NAME,
    ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
};

// A platform that fails to start is left out, so that it cannot hide the others.
std::vector<Driver*> find_drivers() {
  std::vector<Driver*> drivers;
  watch_for_fork();
  if (api().clCreateProgramWithIL == nullptr) return drivers;
  for (cl_platform_id platform : opencl::list_platforms()) {
    ignoring_errors([&] {
      std::vector<cl_device_id> devices = opencl::list_devices(platform);
      std::erase_if(devices, [](cl_device_id device) { return !Device::can_serve(device); });
      if (!devices.empty()) drivers.push_back(new Driver(platform, devices));
    });
  }
  timer();
  Engine::stop_at_exit();
  return drivers;
}

const std::vector<Driver*>& all_drivers() {
  static const auto* const drivers = [] {
    auto* found = new std::vector<Driver*>();
    ignoring_errors([&] { *found = find_drivers(); });
    return found;
  }();
  if (drivers->empty()) {
    refuse(ZE_RESULT_ERROR_UNINITIALIZED, "no OpenCL device has SVM and takes SPIR-V");
  }
  return *drivers;
}

}  // namespace

Driver::Driver(cl_platform_id platform, std::span<const cl_device_id> devices)
    : platform_(platform) {
  std::vector<cl_device_id> members;
  for (cl_device_id id : devices) {
    Device& device = devices_.emplace_back(*this, id, nullptr, devices_.size());
    svm_ &= device.query<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES);
    members.push_back(id);
    for (const auto& part : device.sub_devices()) members.push_back(part->id());
  }
  shown_devices_ = devices_to_show(devices_);
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
  context_ = opencl::create("creating a context", api().clCreateContext, properties.data(),
                            static_cast<cl_uint>(members.size()), members.data(), nullptr, nullptr);
}

std::size_t Driver::max_allocation() const {
  return std::ranges::min_element(devices_, {}, &Device::max_allocation)->max_allocation();
}

void Driver::lose(std::string_view cause) {
  const std::string* none = nullptr;
  const auto* text = new std::string(cause);
  if (!cause_of_loss_.compare_exchange_strong(none, text)) delete text;
}

void Driver::check_not_lost() const {
  if (is_lost()) refuse(ZE_RESULT_ERROR_DEVICE_LOST, "{}", *cause_of_loss_.load());
}

void Driver::get_api_version(ze_api_version_t& version) const { version = ZE_API_VERSION_1_4; }

void Driver::get_properties(ze_driver_properties_t& properties) const {
  static_assert(ze_driver_uuid.size() == ZE_MAX_DRIVER_UUID_SIZE);
  std::ranges::copy(ze_driver_uuid, properties.uuid.id);
  properties.driverVersion = STOKER_DRIVER_VERSION;
}

void Driver::get_ipc_properties(ze_driver_ipc_properties_t& properties) const { clear(properties); }

void Driver::get_extensions(std::uint32_t& count,
                            ze_driver_extension_properties_t* extensions) const {
  report_list(count, extensions, driver_extensions.size(), [](auto& extension, auto index) {
    write_text(extension.name, driver_extensions[index]);
    extension.version = ZE_MAKE_VERSION(1, 0);
  });
}

void Driver::get_last_error(const char*& description) const { description = last_error(); }

void Driver::get_devices(std::uint32_t& count, ze_device_handle_t* devices) const {
  report_list(count, devices, shown_devices_.size(),
              [&](auto& device, auto index) { device = shown_devices_[index]; });
}

// Most programs ask for GPUs alone, and the point of this driver is to stand in for one.
void init(ze_init_flags_t flags) {
  if (flags != 0 && (flags & ZE_INIT_FLAG_GPU_ONLY) == 0) {
    refuse(ZE_RESULT_ERROR_UNINITIALIZED, "this driver has no NPU");
  }
  all_drivers();
}

void get_drivers(std::uint32_t& count, ze_driver_handle_t* drivers) {
  report_list(count, drivers, all_drivers().size(),
              [](auto& driver, auto index) { driver = all_drivers()[index]; });
}

void init_drivers(std::uint32_t& count, ze_driver_handle_t* drivers, const DriverTypes& types) {
  // The GPU flag has the same bit in both calls. A failure would make the loader drop the driver.
  if ((types.flags & ZE_INIT_FLAG_GPU_ONLY) != 0) return get_drivers(count, drivers);
  count = 0;
}

}  // namespace stoker::ze
