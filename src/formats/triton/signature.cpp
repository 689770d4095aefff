// Which parameter of a Triton binary is which. Versions differ, and equal version strings can hide
// different conventions, so the binary decides.

#include "formats/triton/entry.hpp"
#include "support/error.hpp"

namespace stoker::formats {
namespace {

class BinaryParameters {
 public:
  BinaryParameters(const Signature& signature, const std::string& file)
      : all_(signature.parameters), file_(file) {}

  bool take_pointer() {
    return take_if([](const Parameter& next) {
      return next.kind == ParameterKind::pointer ||
             (next.kind == ParameterKind::word && next.size == 8);
    });
  }
  bool take_value(std::size_t size) {
    return take_if([&](const Parameter& next) {
      return next.kind != ParameterKind::pointer && next.kind != ParameterKind::local &&
             next.size == size;
    });
  }
  bool take_local() {
    return take_if([](const Parameter& next) { return next.kind == ParameterKind::local; });
  }

  bool take_values(std::size_t count, std::size_t size) {
    while (count > 0 && take_value(size)) --count;
    return count == 0;
  }

  bool take_descriptor(TritonDescriptor& descriptor) {
    if (descriptor.map) {
      if (!take_value(sizeof(TensorMap))) return false;
    } else {
      if (!take_pointer() || !take_values(2 * descriptor.rank, 8)) return false;
      while (descriptor.flags < 2 && take_value(1)) ++descriptor.flags;
    }
    return take_values(descriptor.rank, 4) && take_values(descriptor.rank, 8);
  }

  std::size_t left() const { return all_.size() - next_; }

  [[noreturn]] void refuse(std::string_view expected) const {
    if (left() == 0) bad_input("cannot read '{}': it lacks a parameter for {}", file_, expected);
    bad_input("cannot read '{}': its parameter {} ({}) is not {}", file_, next_, all_[next_].type,
              expected);
  }

 private:
  template <class Test>
  bool take_if(Test test) {
    if (left() == 0 || !test(all_[next_])) return false;
    ++next_;
    return true;
  }

  const std::vector<Parameter>& all_;
  const std::string& file_;
  std::size_t next_ = 0;
};

}  // namespace

void explain_signature(TritonEntry& entry, const Signature& signature, const std::string& file) {
  using Kind = triton::ParameterKind;
  BinaryParameters binary(signature, file);
  auto descriptor = entry.descriptors.begin();
  const auto take = [&](const triton::Parameter& parameter) {
    switch (parameter.kind) {
      case Kind::pointer: return binary.take_pointer();
      case Kind::descriptor: return binary.take_descriptor(*descriptor++);
      case Kind::tensor_map: return binary.take_value(sizeof(TensorMap));
      default: return binary.take_value(size_of(parameter.dtype));
    }
  };
  for (const triton::Parameter& parameter : entry.variant.parameters) {
    if (!take(parameter)) binary.refuse(fmt::format("the IR's {}", parameter.type));
  }

  std::size_t pointers = 0;
  while (pointers < entry.scratch.size() && binary.take_pointer()) ++pointers;
  // Intel's Triton 3.4 has the fields for scratch memory before it has the parameter.
  if (pointers < entry.scratch.size() && entry.capability != 0)
    binary.refuse("the scratch memory in its JSON");
  entry.scratch.resize(pointers);
  entry.takes_local_memory = binary.take_local();
  if (binary.left() != 0) {
    bad_input(
        "cannot read '{}': the last {} of its {} parameters are hidden ones that Stoker does not "
        "know; turn off Triton's sanitizers, or use a newer Stoker",
        file, binary.left(), signature.parameters.size());
  }
}

}  // namespace stoker::formats
