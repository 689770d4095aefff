#pragma once

#include <atomic>
#include <deque>

#include "device.hpp"

struct _ze_driver_handle_t {};

namespace stoker::ze {

/// One OpenCL platform. It lives as long as the process.
class Driver : public _ze_driver_handle_t {
 public:
  Driver(cl_platform_id platform, std::span<const cl_device_id> devices);

  /// One OpenCL context holds all devices and sub-devices, and serves every Level Zero context.
  cl_context context() const { return context_; }
  /// What all of its devices have.
  bool has_svm(cl_device_svm_capabilities capability) const { return (svm_ & capability) != 0; }
  /// The least of its devices' limits.
  std::size_t max_allocation() const;
  /// A function of an OpenCL extension. Refuses if the platform lacks it.
  template <class Type>
  Type* function(const char* name) const {
    void* found = opencl::api().clGetExtensionFunctionAddressForPlatform(platform_, name);
    if (found == nullptr) refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "OpenCL lacks {}", name);
    return reinterpret_cast<Type*>(found);
  }

  /// After a command fails, later ones are skipped and every wait reports a lost device.
  void lose(std::string_view cause);
  bool is_lost() const { return cause_of_loss_.load(std::memory_order_acquire) != nullptr; }
  void check_not_lost() const;

  void get_api_version(ze_api_version_t& version) const;
  void get_properties(ze_driver_properties_t& properties) const;
  void get_ipc_properties(ze_driver_ipc_properties_t& properties) const;
  void get_extensions(std::uint32_t& count, ze_driver_extension_properties_t* extensions) const;
  void get_last_error(const char*& description) const;
  void get_devices(std::uint32_t& count, ze_device_handle_t* devices) const;

 private:
  cl_platform_id platform_;
  std::deque<Device> devices_;
  std::vector<Device*> shown_devices_;
  cl_context context_ = nullptr;
  cl_device_svm_capabilities svm_ = ~cl_device_svm_capabilities{0};
  std::atomic<const std::string*> cause_of_loss_{nullptr};
};

void init(ze_init_flags_t flags);
void get_drivers(std::uint32_t& count, ze_driver_handle_t* drivers);

/// ze_init_driver_type_desc_t, from API 1.10.
struct DriverTypes {
  ze_structure_type_t stype;
  const void* next;
  std::uint32_t flags;
};

void init_drivers(std::uint32_t& count, ze_driver_handle_t* drivers, const DriverTypes& types);

}  // namespace stoker::ze
