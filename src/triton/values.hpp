#pragma once

// Arguments as Python would see them: an integer is a value, whatever type carries it.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "formats/triton/ir.hpp"
#include "stoker/argument.hpp"

namespace stoker::triton {

template <class T>
T value_as(const Argument& argument) {
  T value;
  std::memcpy(&value, argument.bytes().data(), sizeof value);
  return value;
}

inline bool is_number(const Argument& argument) {
  return argument.kind() == Argument::Kind::scalar &&
         argument.bytes().size() == size_of(*argument.dtype());
}

inline bool is_integer(const Argument& argument) {
  return is_number(argument) && stoker::is_integer(*argument.dtype());
}

inline bool is_none(const Argument& argument) {
  return argument.kind() == Argument::Kind::pointer && argument.pointer() == nullptr;
}

/// An integer or a bool. A uint64 from 2^63 up comes out negative.
inline std::int64_t integer_of(const Argument& argument) {
  if (argument.bytes().size() == 8) return value_as<std::int64_t>(argument);
  if (argument.dtype() == DType::int32) return value_as<std::int32_t>(argument);
  switch (*argument.dtype()) {
    case DType::boolean:
    case DType::uint8: return value_as<std::uint8_t>(argument);
    case DType::int8: return value_as<std::int8_t>(argument);
    case DType::int16: return value_as<std::int16_t>(argument);
    case DType::uint16: return value_as<std::uint16_t>(argument);
    default: return value_as<std::uint32_t>(argument);
  }
}

inline bool is_one(const Argument& argument) {
  return is_integer(argument) && integer_of(argument) == 1;
}

/// What descriptor() attaches to a buffer. Strides are in elements.
struct Description {
  std::size_t rank = 0;
  std::array<std::int64_t, formats::max_descriptor_rank> shape{};
  std::array<std::int64_t, formats::max_descriptor_rank> strides{};
  bool nan_padding = false;
  bool round_to_tf32 = false;
};

inline bool is_descriptor(const Argument& argument) {
  return argument.kind() == Argument::Kind::buffer &&
         argument.bytes().size() == sizeof(Description);
}

}  // namespace stoker::triton
