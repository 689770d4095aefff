#pragma once

#include <mutex>

#include "module.hpp"

struct _ze_kernel_handle_t {};

namespace stoker::ze {

using Sizes = std::array<std::size_t, 3>;

/// OpenCL does not promise that any two groups run at the same time.
inline constexpr std::uint32_t max_cooperative_groups = 1;

/// An OpenCL kernel, shared by a handle and the launches made from it.
struct Function {
  /// Where an argument lies in Launch::arguments. Local memory is there as its size.
  struct Slot {
    ParameterKind kind;
    std::size_t offset;
    std::size_t size;
  };

  opencl::KernelHandle kernel;
  std::vector<Slot> slots;
  /// Held from setting the arguments to enqueueing, as queues share the kernel.
  std::mutex mutex;
  /// What the OpenCL kernel holds now; empty at first.
  std::string bound_arguments;
};

/// A kernel's settings at the moment that a launch was appended.
struct Launch {
  std::shared_ptr<Function> function;
  std::string arguments;
  Sizes group{1, 1, 1};
  Sizes offset{};
  ze_kernel_indirect_access_flags_t indirect_access = 0;
};

class Kernel : public _ze_kernel_handle_t {
 public:
  Kernel(const Module& module, const Signature& signature);

  static void create(const Module& module, const ze_kernel_desc_t& desc,
                     ze_kernel_handle_t& kernel);

  /// Refuses what OpenCL would refuse only later, when no caller is there to tell.
  const Launch& checked_launch(const Device& device) const;

  void set_argument(std::uint32_t index, std::size_t size, const void* value);
  void set_group_size(std::uint32_t x, std::uint32_t y, std::uint32_t z);
  void suggest_group_size(std::uint32_t global_x, std::uint32_t global_y, std::uint32_t global_z,
                          std::uint32_t& x, std::uint32_t& y, std::uint32_t& z) const;
  void suggest_cooperative_groups(std::uint32_t& count) const { count = max_cooperative_groups; }
  void set_global_offset(std::uint32_t x, std::uint32_t y, std::uint32_t z);
  void set_indirect_access(ze_kernel_indirect_access_flags_t flags);
  void get_indirect_access(ze_kernel_indirect_access_flags_t& flags) const;
  void set_cache_config(ze_cache_config_flags_t /*hint*/) const {}
  void get_source_attributes(std::uint32_t& size, char** text) const;
  void get_properties(ze_kernel_properties_t& properties) const;
  void get_name(std::size_t& size, char* name) const;

 private:
  template <class T>
  T query(cl_kernel_work_group_info what) const;
  std::size_t local_memory() const;

  const Device& device_;
  Signature signature_;
  std::string module_hash_;
  std::string attributes_;
  std::uint32_t required_sub_group_ = 0;
  std::size_t max_group_items_ = 0;
  std::size_t own_local_memory_ = 0;
  std::vector<bool> is_set_;
  Launch launch_;
};

}  // namespace stoker::ze
