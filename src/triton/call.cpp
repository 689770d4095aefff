#include "triton/call.hpp"

#include <algorithm>
#include <memory_resource>

#include "runtime/access.hpp"
#include "triton/values.hpp"

namespace stoker::triton {
namespace {

// The arguments as the binary takes them. They borrow the caller's buffers, and for most kernels
// they are kept on the stack.
class Call {
 public:
  Call(const Queue& queue, Launch& launch, std::size_t count)
      : queue_(queue), launch_(launch), arguments_(&memory_) {
    arguments_.reserve(count);
  }

  Arguments arguments() const { return arguments_; }

  template <class T>
  void add(T&& argument) {
    arguments_.emplace_back(std::forward<T>(argument));
  }

  // The element type is left out: it is checked already, and Intel's binaries do not keep it.
  void add_memory(const Argument& memory) {
    if (memory.kind() == Argument::Kind::buffer) {
      add(runtime::Access::borrowed(memory.buffer()));
    } else {
      add(memory.pointer());
    }
    if (memory.is_read_only()) arguments_.back() = read_only(std::move(arguments_.back()));
  }

  // A binary's integers have no sign.
  void add_scalar(DType dtype, const Argument& number) {
    if (!stoker::is_integer(dtype)) {
      if (number.dtype() == dtype) return add(number);
      if (dtype == DType::float64) return add(double{value_as<float>(number)});
      return add(static_cast<float>(value_as<double>(number)));
    }
    const auto bits = static_cast<std::uint64_t>(integer_of(number));
    switch (size_of(dtype)) {
      case 1: return add(static_cast<std::uint8_t>(bits));
      case 2: return add(static_cast<std::uint16_t>(bits));
      case 4: return add(static_cast<std::uint32_t>(bits));
      default: return add(bits);
    }
  }

  void add_descriptor(const formats::TritonDescriptor& descriptor, const Argument& array) {
    const auto given = value_as<Description>(array);
    if (descriptor.map) {
      add(make_tensor_map(array.buffer(), layout_of(*descriptor.map, given)));
      launch_.indirect.push_back(array);
    } else {
      add_memory(array);
      add_layout<std::uint64_t>(given);
      if (descriptor.flags >= 1) add(given.nan_padding);
      if (descriptor.flags >= 2) add(given.round_to_tf32);
    }
    add_layout<std::uint32_t>(given);
  }

  void add_scratch(const formats::TritonScratch& scratch) {
    if (scratch.size == 0 || launch_.grid.volume() == 0) return add(nullptr);
    const std::size_t size = Extent{launch_.grid.volume(), scratch.size}.volume();
    add(queue_.allocate(size, {.alignment = scratch.alignment}));
    if (scratch.zeroed) queue_.zero(arguments_.back().buffer());
  }

 private:
  static TensorLayout layout_of(TensorLayout layout, const Description& given) {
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

  template <class Size>
  void add_layout(const Description& given) {
    for (std::size_t axis = 0; axis < given.rank; ++axis) add(static_cast<Size>(given.shape[axis]));
    for (std::size_t axis = 0; axis < given.rank; ++axis)
      add(static_cast<std::uint64_t>(given.strides[axis]));
  }

  const Queue& queue_;
  Launch& launch_;
  alignas(Argument) std::array<std::byte, 32 * sizeof(Argument)> stack_;
  std::pmr::monotonic_buffer_resource memory_{stack_.data(), stack_.size()};
  std::pmr::vector<Argument> arguments_;
};

}  // namespace

void launch_entry(const Queue& queue, const stoker::Kernel& kernel, const Entry& entry,
                  const Launch& launch, const Extent& grid, Arguments arguments) {
  const Variant& variant = entry.variant;
  const auto groups = [&](std::size_t axis) {
    return Extent{grid[axis], entry.cluster[axis]}.volume();
  };
  Launch whole = launch;
  whole.grid = {groups(0), groups(1), groups(2)};
  whole.block = {variant.threads};
  whole.shared_bytes = entry.capability != 0 ? variant.shared_bytes : 0;
  whole.cluster = entry.cluster;
  whole.cooperative |= variant.cooperative;
  // A kernel that starts early would write to scratch memory that the one before may still use.
  whole.dependent = (launch.dependent || variant.dependent) && variant.scratch_bytes == 0;
  whole.specialised = true;

  Call call(queue, whole, kernel.signature().parameters.size());
  auto descriptor = entry.descriptors.begin();
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = variant.parameters[index];
    switch (parameter.kind) {
      case ParameterKind::pointer: call.add_memory(arguments[index]); break;
      case ParameterKind::scalar: call.add_scalar(parameter.dtype, arguments[index]); break;
      case ParameterKind::descriptor: call.add_descriptor(*descriptor++, arguments[index]); break;
      case ParameterKind::tensor_map: call.add(arguments[index]); break;
      default: break;  // It is compiled in.
    }
  }
  for (const formats::TritonScratch& scratch : entry.scratch) call.add_scratch(scratch);
  if (entry.takes_local_memory) call.add(Local{std::max<std::size_t>(variant.shared_bytes, 1)});
  queue.launch(kernel, whole, call.arguments());
}

}  // namespace stoker::triton
