#include "runtime/launches/arguments.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/memory/position.hpp"
#include "runtime/modules/module_state.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::runtime {
namespace {

using Kind = Argument::Kind;
using backend::Operand;

std::string describe(const Argument& argument) {
  const std::string_view type = argument.dtype() ? name_of(*argument.dtype()) : "";
  switch (argument.kind()) {
    case Kind::buffer: return type.empty() ? "a buffer" : fmt::format("an array of {}", type);
    case Kind::pointer: return type.empty() ? "a pointer" : fmt::format("a pointer to {}", type);
    case Kind::scalar: return fmt::format("a scalar of type {}", type);
    case Kind::bytes: return fmt::format("a struct of {} bytes", argument.bytes().size());
    case Kind::local: break;
  }
  return "local memory";
}

std::string describe(const Parameter& parameter) {
  const std::string_view type = parameter.dtype ? name_of(*parameter.dtype) : "";
  switch (parameter.kind) {
    case ParameterKind::pointer:
      return type.empty() ? "an array or buffer" : fmt::format("an array of {} or a buffer", type);
    case ParameterKind::local: return "a size of local memory";
    case ParameterKind::scalar: return fmt::format("a scalar of type {}", type);
    case ParameterKind::bytes:
      return parameter.size == 0 ? "a value" : fmt::format("a value of {} bytes", parameter.size);
    case ParameterKind::word:
      return fmt::format("{} of {} bytes", type.empty() ? "a value" : "an integer", parameter.size);
    case ParameterKind::opaque: break;
  }
  return "an image, sampler or pipe, which Stoker cannot pass";
}

// OpenCL C has no bool in memory, and without an extension no half, so kernels use integers.
bool is_stored_as(DType given, DType declared) {
  if (given == declared) return true;
  const bool has_no_c_type = given == DType::boolean || (is_float(given) && size_of(given) == 2);
  return has_no_c_type && is_integer(declared) && size_of(declared) == size_of(given);
}

bool has_same_value_as(const Argument& scalar, DType declared) {
  const DType given = *scalar.dtype();
  if (is_stored_as(given, declared)) return true;
  // Signed and unsigned integers of one size agree while the top bit is clear.
  return is_integer(given) && is_integer(declared) && size_of(given) == size_of(declared) &&
         scalar.bytes().back() < std::byte{0x80};
}

bool fits(const Argument& argument, const Parameter& parameter) {
  const Kind kind = argument.kind();
  const bool is_memory = kind == Kind::buffer || kind == Kind::pointer;
  const bool is_value = kind == Kind::scalar || kind == Kind::bytes;
  const std::optional<DType> dtype = argument.dtype();
  const std::size_t size = argument.bytes().size();
  switch (parameter.kind) {
    case ParameterKind::pointer:
      return is_memory && (!dtype || !parameter.dtype || is_stored_as(*dtype, *parameter.dtype));
    case ParameterKind::local: return kind == Kind::local;
    case ParameterKind::scalar:
      return kind == Kind::scalar && size == size_of(*parameter.dtype) &&
             has_same_value_as(argument, *parameter.dtype);
    case ParameterKind::bytes:
      return is_value && size != 0 && (parameter.size == 0 || size == parameter.size);
    case ParameterKind::word:
      if (is_memory) return parameter.size == sizeof(void*);
      return is_value && size == parameter.size &&
             !(parameter.dtype && dtype >= std::optional(DType::float32));
    case ParameterKind::opaque: break;
  }
  return false;
}

// One argument of one launch.
class Binding {
 public:
  Binding(Command& launch, std::size_t index, const Argument& argument, const Parameter* parameter)
      : device_(launch.kernel->module->device),
        signature_(*launch.kernel->signature),
        index_(index),
        argument_(argument),
        parameter_(parameter),
        operand_(launch.work.operands[index]),
        use_(launch.uses[index]),
        has_struct_(launch.has_struct) {}

  void bind() {
    switch (argument_.kind()) {
      case Kind::buffer: return bind_buffer(argument_.buffer());
      case Kind::pointer: return bind_pointer(argument_.pointer());
      case Kind::local:
        if (argument_.local_size() == 0) refuse("asks for 0 bytes of local memory");
        operand_ = {.kind = Operand::Kind::local, .size = argument_.local_size()};
        break;
      case Kind::bytes: has_struct_ = true; [[fallthrough]];
      case Kind::scalar: operand_.set_value(argument_.bytes()); break;
    }
  }

  std::string name() const {
    if (parameter_ == nullptr) {
      return fmt::format("launch of {}: indirect entry {}", signature_.name,
                         index_ - signature_.parameters.size());
    }
    return fmt::format("launch of {}: argument {}{}", to_string(signature_), index_,
                       parameter_->name.empty() ? "" : fmt::format(" ({})", parameter_->name));
  }

  [[noreturn]] void refuse(std::string_view fault) const { bad_input("{} {}", name(), fault); }

 private:
  void bind_buffer(const Buffer& buffer) {
    if (!buffer) refuse("is a null handle; pass nullptr for a null pointer");
    Allocation& block = *Access::shared(buffer);
    if (block.device != &device_) {
      refuse(fmt::format("is on {}, not {}; copy it over with Queue::copy", buffer.device().id(),
                         device_.id()));
    }
    operand_.set_memory(*block.memory, buffer.offset(), buffer.size());
    if (const void* address = block.memory->address(buffer.offset())) {
      check_alignment(address);
    } else if (parameter_ == nullptr) {
      refuse("has no address; allocate it as `addressable`");
    } else if (buffer.size() != 0 && buffer.offset() % device_.properties().alignment != 0) {
      refuse(fmt::format(
          "starts at byte {}, but {} passes only multiples of {}; copy it, or pass the whole "
          "buffer and an offset",
          buffer.offset(), device_.id(), device_.properties().alignment));
    }
    const bool read_only =
        argument_.is_read_only() || (parameter_ != nullptr && parameter_->read_only);
    if (!read_only && block.protection == Protection::read_only) {
      refuse("is read-only memory; copy it, or if the kernel only reads it, pass read_only(it)");
    }
    use_.history = &block.history;
    use_.writes = !read_only;
  }

  void bind_pointer(const void* pointer) {
    if (pointer != nullptr) {
      if (const Buffer buffer = device_.find_buffer(pointer)) return bind_buffer(buffer);
      // A kernel may be given the end of a range, which is one past its memory.
      const void* last = static_cast<const std::byte*>(pointer) - 1;
      if (!device_.backend().can_reach(pointer) && !device_.find_buffer(last)) {
        refuse(
            fmt::format("points to {}, which is not memory of {}; copy the data to a buffer, "
                        "or use Device::adopt_memory",
                        pointer, device_.id()));
      }
      check_alignment(pointer);
    }
    operand_.set_pointer(pointer);
  }

  // A misaligned access faults on a GPU, which loses the device.
  void check_alignment(const void* address) const {
    if (parameter_ == nullptr || parameter_->alignment <= 1) return;
    if (const std::size_t past = address_of(address) & (parameter_->alignment - 1); past != 0) {
      refuse(fmt::format("is {} bytes past a multiple of {}, which its type needs; copy it", past,
                         parameter_->alignment));
    }
  }

  DeviceState& device_;
  const Signature& signature_;
  std::size_t index_;
  const Argument& argument_;
  const Parameter* parameter_;  // Null for an indirect entry.
  Operand& operand_;
  Use& use_;
  bool& has_struct_;
};

inline void check_and_bind(Command& launch, std::size_t index, const Argument& argument) {
  const Parameter& parameter = launch.kernel->signature->parameters[index];
  Binding binding(launch, index, argument, &parameter);
  if (!fits(argument, parameter)) {
    bad<TypeError>("{} is {}, but the kernel takes {}", binding.name(), describe(argument),
                   describe(parameter));
  }
  binding.bind();
}

}  // namespace

void bind_arguments(Command& launch, std::span<const Argument> arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    check_and_bind(launch, index, arguments[index]);
  }
}

void rebind_argument(Command& launch, std::size_t index, const Argument& argument) {
  launch.uses[index] = {};
  check_and_bind(launch, index, argument);
}

void bind_checked(Command& launch, std::size_t index, const Argument& argument) {
  Binding(launch, index, argument, &launch.kernel->signature->parameters[index]).bind();
}

void bind_indirect(Command& launch, std::size_t index, const Argument& argument) {
  Binding binding(launch, index, argument, nullptr);
  if (argument.kind() != Kind::buffer && argument.kind() != Kind::pointer) {
    binding.refuse(fmt::format("is {}, not memory", describe(argument)));
  }
  binding.bind();
}

void add_timestamps(Command& launch, const Buffer& record) {
  check_buffer_on(launch.kernel->module->device, record, "timestamps");
  if (record.size() != timestamps_size || position_of(record) % timestamps_size != 0) {
    bad_input("timestamps: the buffer has {} bytes at offset {}; give {} at a multiple of that",
              record.size(), record.offset(), timestamps_size);
  }
  launch.add(record, true);
}

}  // namespace stoker::runtime
