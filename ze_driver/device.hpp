#pragma once

#include <array>
#include <memory>

#include "backends/opencl/api.hpp"
#include "formats/spirv/spirv.hpp"
#include "result.hpp"

struct _ze_device_handle_t {};

namespace stoker::ze {

class Driver;

/// By ordinal. A copy queue takes everything but launches.
enum class QueueGroup : std::uint32_t { compute, copy };

QueueGroup queue_group(std::uint32_t ordinal);

inline constexpr std::uint32_t queues_per_group = 4;
inline constexpr std::size_t max_fill_pattern = 128;

/// An OpenCL device, or a part of one. It lives as long as the process.
class Device : public _ze_device_handle_t {
 public:
  static bool can_serve(cl_device_id id);

  /// `index` counts within the parent, or with none, within the driver.
  Device(Driver& driver, cl_device_id id, Device* parent, std::size_t index);

  Driver& driver() const { return driver_; }
  cl_device_id id() const { return id_; }
  const Device& root() const { return parent_ != nullptr ? *parent_ : *this; }
  const std::vector<std::unique_ptr<Device>>& sub_devices() const { return sub_devices_; }
  /// Makes a sub-device pass for a whole one.
  void hide_parent() { shown_parent_ = nullptr; }
  /// Differs wherever native binaries may.
  const std::string& identity() const { return identity_; }
  std::size_t max_allocation() const { return max_allocation_; }
  std::size_t local_memory() const { return local_memory_; }
  const std::array<std::size_t, 3>& max_group() const { return max_group_; }
  formats::SpirvSupport spirv_support() const;
  bool has_extension(std::string_view name) const;

  template <class T>
  T query(cl_device_info what) const {
    return opencl::query<T>(opencl::api().clGetDeviceInfo, id_, what);
  }

  void get_sub_devices(std::uint32_t& count, ze_device_handle_t* devices) const;
  void get_root_device(ze_device_handle_t& device) const { device = shown_parent_; }
  void get_properties(ze_device_properties_t& properties) const;
  void get_compute_properties(ze_device_compute_properties_t& properties) const;
  void get_module_properties(ze_device_module_properties_t& properties) const;
  void get_queue_groups(std::uint32_t& count, ze_command_queue_group_properties_t* groups) const;
  void get_memories(std::uint32_t& count, ze_device_memory_properties_t* memories) const;
  void get_memory_access(ze_device_memory_access_properties_t& properties) const;
  void get_caches(std::uint32_t& count, ze_device_cache_properties_t* caches) const;
  void get_image_properties(ze_device_image_properties_t& properties) const;
  void get_external_memory(ze_device_external_memory_properties_t& properties) const;
  void get_peer_properties(const Device& peer, ze_device_p2p_properties_t& properties) const;
  void can_access_peer(const Device& peer, ze_bool_t& answer) const;
  void get_status() const;
  void get_timestamps(std::uint64_t& host, std::uint64_t& device) const;

 private:
  std::string text(cl_device_info what) const;
  std::vector<cl_device_id> partition() const;
  bool reaches(const Device& peer) const;

  Driver& driver_;
  cl_device_id id_;
  Device* parent_;
  Device* shown_parent_;
  std::size_t index_;
  std::string identity_;
  std::size_t max_allocation_;
  std::size_t local_memory_;
  std::array<std::size_t, 3> max_group_{1, 1, 1};
  std::vector<std::unique_ptr<Device>> sub_devices_;
};

}  // namespace stoker::ze
