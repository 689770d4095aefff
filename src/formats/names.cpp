// The names of the public value types.

#include <algorithm>
#include <array>

#include "stoker/dtype.hpp"
#include "stoker/signature.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

// In the order of the enumeration.
constexpr std::array<std::string_view, 13> dtype_names{
    "bool",   "int8",   "int16",   "int32",    "int64",   "uint8",  "uint16",
    "uint32", "uint64", "float16", "bfloat16", "float32", "float64"};

}  // namespace

std::string_view name_of(DType type) { return dtype_names.at(static_cast<std::size_t>(type)); }

DType parse_dtype(std::string_view name) {
  const auto* found = std::ranges::find(dtype_names, name);
  if (found == dtype_names.end()) {
    bad<TypeError>("unknown type '{}'; the types are {}", name, join(dtype_names, ", "));
  }
  return static_cast<DType>(found - dtype_names.begin());
}

std::string_view name_of(Language language) {
  constexpr std::array names{"OpenCL C", "CUDA C++", "PTX", "cubin", "SPIR-V"};
  return names.at(static_cast<std::size_t>(language));
}

std::string_view name_of(ParameterKind kind) {
  constexpr std::array names{"pointer", "local", "scalar", "bytes", "word", "opaque"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string to_string(const Extent& extent) {
  std::string text = std::to_string(extent[0]);
  for (std::size_t axis = 1; axis < extent.rank(); ++axis) {
    text += fmt::format(" x {}", extent[axis]);
  }
  return text;
}

std::string to_string(const Signature& signature) {
  const auto declaration = [](const Parameter& parameter) {
    return parameter.name.empty() ? parameter.type : parameter.type + " " + parameter.name;
  };
  return fmt::format("{}({})", signature.name, join(signature.parameters, ", ", declaration));
}

}  // namespace stoker
