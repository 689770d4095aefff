#include "kernel.hpp"

#include <cstring>

#include "strict.hpp"

namespace stoker::ze {
namespace {

using opencl::api;

// Enough to fill vector lanes and a GPU's threads, while leaving many groups to spread.
constexpr std::size_t suggested_group_items = 256;

std::size_t largest_divisor(std::size_t number, std::size_t limit) {
  std::size_t divisor = std::min(number, limit);
  while (number % divisor != 0) --divisor;
  return divisor;
}

bool is_passed_as_address(ParameterKind kind) {
  return kind == ParameterKind::pointer || kind == ParameterKind::local;
}

// Intel's driver takes an integer of any width as unsigned, so programs mix up int and size_t.
bool converts(const Parameter& parameter, const void* value, std::size_t size) {
  if (is_passed_as_address(parameter.kind) || !parameter.dtype || !is_integer(*parameter.dtype))
    return false;
  std::uint64_t number = 0;
  if (!std::has_single_bit(size) || size > sizeof number) return false;
  std::memcpy(&number, value, size);
  return size < parameter.size || (!is_strict() && number >> (8 * parameter.size) == 0);
}

// OpenCL gives none for a program made from SPIR-V.
std::string attributes_of(const Signature& kernel, const formats::SpirvModule& module) {
  std::vector<std::string> attributes;
  const auto add = [&](std::string_view name, const Extent& size) {
    attributes.push_back(fmt::format("{}({},{},{})", name, size[0], size[1], size[2]));
  };
  if (kernel.required_block) add("reqd_work_group_size", kernel.required_block);
  if (module.group_size_hints.contains(kernel.symbol)) {
    add("work_group_size_hint", module.group_size_hints.at(kernel.symbol));
  }
  if (module.sub_group_sizes.contains(kernel.symbol)) {
    attributes.push_back(
        fmt::format("intel_reqd_sub_group_size({})", module.sub_group_sizes.at(kernel.symbol)));
  }
  return join(attributes, " ");
}

}  // namespace

template <class T>
T Kernel::query(cl_kernel_work_group_info what) const {
  return opencl::query<T>(api().clGetKernelWorkGroupInfo, launch_.function->kernel.get(),
                          device_.id(), what);
}

void Kernel::create(const Module& module, const ze_kernel_desc_t& desc,
                    ze_kernel_handle_t& kernel) {
  if (desc.pKernelName == nullptr) refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "the name is null");
  const auto& kernels = module.contents().kernels;
  const auto found = std::ranges::find(kernels, desc.pKernelName, &Signature::symbol);
  if (found == kernels.end()) {
    refuse(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, "the module has no kernel '{}'; it has: {}",
           desc.pKernelName, join(kernels, ", ", &Signature::symbol));
  }
  kernel = new Kernel(module, *found);
}

Kernel::Kernel(const Module& module, const Signature& signature)
    : device_(module.device()),
      signature_(signature),
      module_hash_(module.hash()),
      attributes_(attributes_of(signature, module.contents())),
      is_set_(signature.parameters.size()) {
  launch_.function = std::make_shared<Function>();
  launch_.function->kernel.reset(opencl::create("creating a kernel", api().clCreateKernel,
                                                module.program(), signature.symbol.c_str()));
  const auto limit = device_.query<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
  for (const Parameter& parameter : signature.parameters) {
    const std::size_t size = is_passed_as_address(parameter.kind) ? sizeof(void*) : parameter.size;
    if (size > limit) {
      refuse(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
             "{} takes a value of {} bytes, and the limit is {}", signature.name, size, limit);
    }
    launch_.function->slots.push_back({parameter.kind, launch_.arguments.size(), size});
    launch_.arguments.append(size, '\0');
  }
  const Extent& block = signature.required_block;
  launch_.group = {block[0], block[1], block[2]};
  const auto& sub_groups = module.contents().sub_group_sizes;
  if (sub_groups.contains(signature.symbol)) required_sub_group_ = sub_groups.at(signature.symbol);
  max_group_items_ = query<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE);
  own_local_memory_ = query<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE);
}

std::size_t Kernel::local_memory() const {
  std::size_t total = own_local_memory_;
  for (const Function::Slot& slot : launch_.function->slots) {
    if (slot.kind != ParameterKind::local) continue;
    std::size_t size = 0;
    std::memcpy(&size, &launch_.arguments[slot.offset], sizeof size);
    total += size;
  }
  return total;
}

const Launch& Kernel::checked_launch(const Device& device) const {
  if (&device.root() != &device_) {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "{} was built for another device", signature_.name);
  }
  if (const auto unset = std::find(is_set_.begin(), is_set_.end(), false); unset != is_set_.end()) {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "argument {} of {} is not set",
           unset - is_set_.begin(), to_string(signature_));
  }
  if (const std::size_t size = local_memory(); size > device_.local_memory()) {
    refuse(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "{} needs {} bytes of local memory, of {}",
           signature_.name, size, device_.local_memory());
  }
  return launch_;
}

void Kernel::set_argument(std::uint32_t index, std::size_t size, const void* value) {
  if (index >= is_set_.size()) {
    refuse(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX, "{} has no argument {}",
           to_string(signature_), index);
  }
  const Function::Slot& slot = launch_.function->slots[index];
  const auto require = [&](bool met, ze_result_t result, std::string_view fault) {
    if (met) return;
    refuse(result, "argument {} of {}, given {} bytes, {}", index, to_string(signature_), size,
           fault);
  };
  constexpr ze_result_t bad_size = ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  require(slot.kind != ParameterKind::opaque, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
          "is an image, sampler or pipe, which this driver lacks");
  char* target = &launch_.arguments[slot.offset];
  if (slot.kind == ParameterKind::local) {
    require(size <= UINT32_MAX, bad_size, "is over any device's local memory");
    // Level Zero takes a size of 0, and OpenCL does not.
    size = std::max<std::size_t>(size, 1);
    std::memcpy(target, &size, sizeof size);
  } else if (slot.kind == ParameterKind::pointer && value == nullptr) {
    std::memset(target, 0, slot.size);
  } else {
    require(value != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "needs a value");
    require(size == slot.size || converts(signature_.parameters[index], value, size), bad_size,
            "has another size");
    std::memset(target, 0, slot.size);
    std::memcpy(target, value, std::min(size, slot.size));
  }
  is_set_[index] = true;
}

void Kernel::set_group_size(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  const Extent group(x, y, z);
  const Sizes& limits = device_.max_group();
  if (group.volume() == 0 || group.volume() > max_group_items_ || x > limits[0] || y > limits[1] ||
      z > limits[2]) {
    refuse(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, "{} takes groups of 1 to {} items, not {}",
           signature_.name, max_group_items_, to_string(group));
  }
  if (signature_.required_block && group != signature_.required_block) {
    refuse(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, "{} requires groups of {}, not {}",
           signature_.name, to_string(signature_.required_block), to_string(group));
  }
  launch_.group = {x, y, z};
}

void Kernel::suggest_group_size(std::uint32_t global_x, std::uint32_t global_y,
                                std::uint32_t global_z, std::uint32_t& x, std::uint32_t& y,
                                std::uint32_t& z) const {
  const Extent global(global_x, global_y, global_z);
  if (global.volume() == 0) {
    refuse(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, "the size {} is empty",
           to_string(global));
  }
  const std::array results{&x, &y, &z};
  std::size_t room = std::min(max_group_items_, suggested_group_items);
  for (std::size_t axis = 0; axis < results.size(); ++axis) {
    const std::size_t size =
        largest_divisor(global[axis], std::min(room, device_.max_group()[axis]));
    room /= size;
    const Extent& required = signature_.required_block;
    *results[axis] = static_cast<std::uint32_t>(required ? required[axis] : size);
  }
}

void Kernel::set_global_offset(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  launch_.offset = {x, y, z};
}

void Kernel::set_indirect_access(ze_kernel_indirect_access_flags_t flags) {
  launch_.indirect_access = flags;
}

void Kernel::get_indirect_access(ze_kernel_indirect_access_flags_t& flags) const {
  flags = launch_.indirect_access;
}

void Kernel::get_source_attributes(std::uint32_t& size, char** text) const {
  report_text(size, text != nullptr ? *text : nullptr, attributes_);
}

void Kernel::get_properties(ze_kernel_properties_t& properties) const {
  const auto narrow = [](std::size_t value) { return static_cast<std::uint32_t>(value); };
  const auto sub_group_query = [&](cl_kernel_sub_group_info what, std::size_t input_size) {
    if (api().clGetKernelSubGroupInfo == nullptr) return 0U;
    return narrow(opencl::query<std::size_t>(
        api().clGetKernelSubGroupInfo, launch_.function->kernel.get(), device_.id(), what,
        input_size, input_size != 0 ? &max_group_items_ : nullptr));
  };
  clear(properties);
  properties.numKernelArgs = narrow(is_set_.size());
  if (const Extent& block = signature_.required_block) {
    properties.requiredGroupSizeX = narrow(block[0]);
    properties.requiredGroupSizeY = narrow(block[1]);
    properties.requiredGroupSizeZ = narrow(block[2]);
  }
  properties.requiredNumSubGroups = sub_group_query(CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0);
  properties.requiredSubgroupSize = required_sub_group_;
  properties.maxSubgroupSize =
      std::max(1U, sub_group_query(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof(std::size_t)));
  properties.maxNumSubgroups = narrow(max_group_items_ / properties.maxSubgroupSize);
  properties.localMemSize = narrow(local_memory());
  properties.privateMemSize = narrow(query<cl_ulong>(CL_KERNEL_PRIVATE_MEM_SIZE));
  write_uuid(properties.uuid.kid, {module_hash_, signature_.symbol});
  write_uuid(properties.uuid.mid, {module_hash_});
  if (auto* preferred = find_extension<ze_kernel_preferred_group_size_properties_t>(
          properties.pNext, ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES)) {
    preferred->preferredMultiple =
        narrow(query<std::size_t>(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
  }
  // ze_kernel_max_group_size_properties_ext_t, from API 1.5.
  constexpr auto max_group_size_type = static_cast<ze_structure_type_t>(0x10013);
  if (auto* most = find_extension<OneWordExtension>(properties.pNext, max_group_size_type)) {
    most->value = narrow(max_group_items_);
  }
}

void Kernel::get_name(std::size_t& size, char* name) const {
  report_text(size, name, signature_.symbol);
}

}  // namespace stoker::ze
