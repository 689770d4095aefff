#include "runtime/launches/geometry.hpp"

#include <algorithm>
#include <array>

#include "runtime/device_state.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::runtime {
namespace {

template <class... Args>
[[noreturn]] void refuse_launch(const KernelState& kernel, fmt::format_string<Args...> format,
                                Args&&... args) {
  bad_input("launch of {}: {}", kernel.signature->name,
            fmt::format(format, std::forward<Args>(args)...));
}

template <class Predicate>
bool on_every_axis(const Extent& a, const Extent& b, Predicate holds) {
  return holds(a[0], b[0]) && holds(a[1], b[1]) && holds(a[2], b[2]);
}

bool divides(const Extent& part, const Extent& whole) {
  return on_every_axis(
      part, whole, [](std::size_t p, std::size_t w) { return p == 1 || (p != 0 && w % p == 0); });
}

// Not every back end has partial groups, so the block must divide the global size.
Extent choose_block(const KernelState& kernel, const Extent& global) {
  const Extent& limit = kernel.module->device.properties().max_block;
  std::size_t room = kernel.properties.suggested_group_size;
  std::array<std::size_t, 3> block{1, 1, 1};
  for (std::size_t axis = 0; axis < global.rank(); ++axis) {
    std::size_t size = std::min(room, limit[axis]);
    if (global[axis] != 0) size = std::min(size, global[axis]);
    while (global[axis] % size != 0) --size;
    block[axis] = size;
    room /= size;
  }
  return {block[0], block[1], block[2]};
}

void check_block(const KernelState& kernel, const Extent& block) {
  const DeviceState& device = kernel.module->device;
  const Extent& required = kernel.signature->required_block;
  if (required && block != required) {
    refuse_launch(kernel, "the block is {}, but the kernel requires {}", to_string(block),
                  to_string(required));
  }
  if (block.volume() == 0) refuse_launch(kernel, "the block {} is empty", to_string(block));
  const std::size_t most =
      std::min(kernel.properties.max_group_size, device.properties().max_group_size);
  if (block.volume() > most) {
    refuse_launch(kernel, "a block of {} is too large; on {} its group holds at most {} work items",
                  to_string(block), device.id(), most);
  }
  if (!on_every_axis(block, device.properties().max_block, std::less_equal{})) {
    refuse_launch(kernel, "a block of {} is too large; {} allows up to {}", to_string(block),
                  device.id(), to_string(device.properties().max_block));
  }
}

void check_features(const KernelState& kernel, const Launch& launch) {
  const DeviceState& device = kernel.module->device;
  const auto lacks = [&](const char* feature) {
    fail(ErrorCode::unsupported, "launch of {}: {} has no {}", kernel.signature->name, device.id(),
         feature);
  };
  if (launch.cluster.volume() != 1 && !device.properties().clusters) lacks("clusters");
  if (launch.cooperative && !device.properties().cooperative_launch) lacks("cooperative launch");
  if (launch.shared_bytes != 0 && kernel.module->language == Language::opencl_c) {
    refuse_launch(kernel,
                  "OpenCL C has no shared_bytes; pass Local{{bytes}} to a __local parameter");
  }
}

}  // namespace

backend::LaunchKernel resolve_geometry(const KernelState& kernel, const Launch& launch) {
  if (static_cast<bool>(launch.grid) == static_cast<bool>(launch.global)) {
    refuse_launch(kernel, "give either a grid, in groups, or a global size, in work items");
  }
  check_features(kernel, launch);
  Extent block = launch.block ? launch.block : kernel.signature->required_block;
  if (!block) {
    if (launch.grid) refuse_launch(kernel, "a grid needs a block; or give a global size instead");
    block = choose_block(kernel, launch.global);
  }
  check_block(kernel, block);

  Extent grid = launch.grid;
  if (const Extent& global = launch.global) {
    if (!divides(block, global)) {
      refuse_launch(
          kernel,
          "the block {} does not divide the global size {}; leave the block out, or round "
          "up and check the bounds in the kernel",
          to_string(block), to_string(global));
    }
    grid = {global[0] / block[0], global[1] / block[1], global[2] / block[2]};
  }
  const backend::LaunchKernel resolved{
      .kernel = kernel.native.get(),
      .argument_count = kernel.signature->parameters.size(),
      .grid = grid,
      .block = block,
      // A cluster of one is kept: some cluster instructions fault in a launch with no cluster.
      .cluster = kernel.module->device.properties().clusters ? launch.cluster : Extent{},
      .shared_bytes = launch.shared_bytes,
      .cooperative = launch.cooperative,
      .dependent = launch.dependent,
      .timestamps = static_cast<bool>(launch.timestamps)};
  check_grid(kernel, resolved);
  return resolved;
}

void check_grid(const KernelState& kernel, const backend::LaunchKernel& launch) {
  const DeviceState& device = kernel.module->device;
  // Far beyond any real launch, and below where a negative size lands.
  constexpr std::size_t most_work_items = std::size_t{1} << 56;
  if (Extent{launch.grid.volume(), launch.block.volume()}.volume() > most_work_items) {
    refuse_launch(kernel, "the size is negative, or over 2^56 work items");
  }
  if (!on_every_axis(launch.grid, device.properties().max_grid, std::less_equal{})) {
    refuse_launch(kernel, "a grid of {} groups is too large; {} allows up to {}",
                  to_string(launch.grid), device.id(), to_string(device.properties().max_grid));
  }
  if (launch.cluster && !divides(launch.cluster, launch.grid)) {
    refuse_launch(kernel, "the cluster {} does not divide the grid {}", to_string(launch.cluster),
                  to_string(launch.grid));
  }
}

void check_local_memory(const KernelState& kernel, const backend::Command& launch) {
  const DeviceState& device = kernel.module->device;
  const std::size_t limit = device.properties().local_memory;
  std::size_t total = kernel.properties.local_memory;
  const auto add = [&](std::size_t size) {
    if (!fits_within(total, size, limit)) {
      refuse_launch(kernel, "{} bytes of local memory on top of {} is more than the {} that {} has",
                    size, total, limit, device.id());
    }
    total += size;
  };
  add(std::get<backend::LaunchKernel>(launch.action).shared_bytes);
  for (const backend::Operand& operand : launch.operands) {
    if (operand.kind != backend::Operand::Kind::local) continue;
    total = round_up(total, backend::local_alignment);
    add(operand.size);
  }
}

}  // namespace stoker::runtime
