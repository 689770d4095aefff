#include "triton/call.hpp"

#include <algorithm>

#include "backends/pci.hpp"
#include "runtime/access.hpp"
#include "runtime/launches/arguments.hpp"
#include "runtime/launches/geometry.hpp"
#include "support/error.hpp"
#include "triton/shortlist.hpp"
#include "triton/values.hpp"

namespace stoker::triton {
namespace {

// With no flag for its registers, Intel's Triton rebuilds a kernel that spills with twice as many,
// and does not record that.
stoker::Kernel build_entry(const Device& device, const Entry& entry, const Source& code) {
  constexpr std::size_t most_spilled_bytes = 1000;
  constexpr std::size_t most_warps = 32;
  BuildOptions options = build_options(entry, device.properties());
  stoker::Kernel kernel = build_module(device, code, options).kernel(entry.symbol);
  if (backend::is_intel_gpu(device.properties()) &&
      entry.build_flags.find("GRF") == std::string::npos &&
      kernel.properties().private_memory > most_spilled_bytes && entry.warps <= most_warps) {
    options.flags.emplace_back("-cl-intel-256-GRF-per-thread");
    ignoring_errors([&] { kernel = build_module(device, code, options).kernel(entry.symbol); });
  }
  return kernel;
}

TensorLayout layout_of(TensorLayout layout, const Description& given) {
  for (std::size_t axis = given.rank; axis-- > 0;) {
    layout.shape.push_back(static_cast<std::uint64_t>(given.shape[axis]));
    if (axis + 1 == given.rank) continue;
    layout.strides.push_back(static_cast<std::uint64_t>(given.strides[axis]) *
                             size_of(layout.dtype));
  }
  layout.nan_fill = given.nan_padding;
  layout.round_to_tf32 = given.round_to_tf32;
  return layout;
}

// Fills a command's operands in order. Their types need no second check: the arguments fit the IR,
// and the IR was compared with the binary when it was read.
class Call {
 public:
  explicit Call(runtime::Command& command) : command_(command) {}

  void add(const Argument& argument) { bind_checked(command_, next_++, argument); }
  void add_null() { command_.work.operands[next_++].set_pointer(nullptr); }

  void add_scalar(DType dtype, const Argument& number) {
    if (stoker::is_integer(dtype)) return add_value(integer_of(number), size_of(dtype));
    if (number.dtype() == dtype) return add(number);
    if (dtype == DType::float64) return add_value(double{value_as<float>(number)});
    add_value(static_cast<float>(value_as<double>(number)));
  }

  void add_descriptor(const formats::TritonDescriptor& descriptor, const Argument& array) {
    const auto given = value_as<Description>(array);
    const auto add_layout = [&](std::size_t bytes_in_a_size) {
      for (std::size_t axis = 0; axis < given.rank; ++axis)
        add_value(given.shape[axis], bytes_in_a_size);
      for (std::size_t axis = 0; axis < given.rank; ++axis) add_value(given.strides[axis]);
    };
    if (descriptor.map) {
      add_indirect(command_, array);
      add_value(make_tensor_map(array.buffer(), layout_of(*descriptor.map, given)));
    } else {
      add(array);
      add_layout(8);
      if (descriptor.flags >= 1) add_value(given.nan_padding);
      if (descriptor.flags >= 2) add_value(given.round_to_tf32);
    }
    add_layout(4);
  }

  void add_scratch(const Queue& queue, const formats::TritonScratch& scratch, const Extent& groups,
                   std::vector<Buffer>& held) {
    if (scratch.size == 0 || groups.volume() == 0) return add_null();
    const std::size_t size = Extent{groups.volume(), scratch.size}.volume();
    held.push_back(queue.allocate(size, {.alignment = scratch.alignment}));
    if (scratch.zeroed) queue.zero(held.back());
    add(held.back());
  }

 private:
  // An integer is narrowed by taking its first bytes.
  template <class T>
  void add_value(const T& value, std::size_t size = sizeof(T)) {
    static_assert(std::endian::native == std::endian::little);
    command_.work.operands[next_++].set_value(std::as_bytes(std::span{&value, 1}).first(size));
  }

  runtime::Command& command_;
  std::size_t next_ = 0;
};

}  // namespace

BuiltEntry::BuiltEntry(const Device& device, const Entry& entry, const Source& code)
    : entry_(entry),
      kernel_(build_entry(device, entry, code)),
      geometry_(geometry_of_one_program(entry.variant.cooperative)) {}

backend::LaunchKernel BuiltEntry::geometry_of_one_program(bool cooperative) const {
  return resolve_geometry(*runtime::Access::shared(kernel_),
                          {.grid = entry_.cluster ? entry_.cluster : Extent{1},
                           .block = {entry_.variant.threads},
                           .shared_bytes = entry_.capability != 0 ? entry_.variant.shared_bytes : 0,
                           .cluster = entry_.cluster,
                           .cooperative = cooperative});
}

std::vector<Buffer> BuiltEntry::bind(runtime::LaunchCommand& command, const Queue& queue,
                                     const Launch& launch, const Extent& grid,
                                     Arguments arguments) const {
  const Variant& variant = entry_.variant;
  backend::LaunchKernel& geometry =
      start_launch(queue, command, *runtime::Access::shared(kernel_), true);
  geometry = geometry_;
  if (launch.cooperative) geometry = geometry_of_one_program(true);
  geometry.grid = grid;
  if (entry_.cluster) {
    const auto groups = [&](std::size_t axis) {
      return Extent{grid[axis], entry_.cluster[axis]}.volume();
    };
    geometry.grid = {groups(0), groups(1), groups(2)};
  }
  // A kernel that starts early would write to scratch memory that the one before may still use.
  geometry.dependent = (launch.dependent || variant.dependent) && variant.scratch_bytes == 0;
  geometry.timestamps = static_cast<bool>(launch.timestamps);
  check_grid(*command.kernel, geometry);

  std::vector<Buffer> held;
  Call call(command);
  auto descriptor = entry_.descriptors.begin();
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = variant.parameters[index];
    if (parameter.kind == ParameterKind::scalar) {
      call.add_scalar(parameter.dtype, arguments[index]);
    } else if (parameter.kind == ParameterKind::descriptor) {
      call.add_descriptor(*descriptor++, arguments[index]);
    } else if (parameter.kind < ParameterKind::one) {
      call.add(arguments[index]);
    }
  }
  for (const formats::TritonScratch& scratch : entry_.scratch)
    call.add_scratch(queue, scratch, geometry.grid, held);
  if (entry_.takes_local_memory) call.add(Local{std::max<std::size_t>(variant.shared_bytes, 1)});
  return held;
}

}  // namespace stoker::triton
