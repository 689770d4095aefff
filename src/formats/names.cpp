// The names of the public value types.

#include <algorithm>
#include <array>

#include "stoker/dtype.hpp"
#include "stoker/signature.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

struct DTypeRow {
  std::string_view name;
  std::size_t size;
};

// In the order of the enumeration.
constexpr std::array<DTypeRow, 13> dtype_rows{{{"bool", 1},
                                               {"int8", 1},
                                               {"int16", 2},
                                               {"int32", 4},
                                               {"int64", 8},
                                               {"uint8", 1},
                                               {"uint16", 2},
                                               {"uint32", 4},
                                               {"uint64", 8},
                                               {"float16", 2},
                                               {"bfloat16", 2},
                                               {"float32", 4},
                                               {"float64", 8}}};

}  // namespace

std::size_t size_of(DType type) { return dtype_rows.at(static_cast<std::size_t>(type)).size; }

std::string_view name_of(DType type) { return dtype_rows.at(static_cast<std::size_t>(type)).name; }

DType parse_dtype(std::string_view name) {
  const auto* row = std::ranges::find(dtype_rows, name, &DTypeRow::name);
  if (row == dtype_rows.end()) {
    bad<TypeError>("unknown type '{}'; the types are {}", name,
                   join(dtype_rows, ", ", &DTypeRow::name));
  }
  return static_cast<DType>(row - dtype_rows.begin());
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
