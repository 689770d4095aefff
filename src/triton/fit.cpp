#include "triton/fit.hpp"

#include <algorithm>

#include "runtime/memory/position.hpp"
#include "support/error.hpp"
#include "triton/values.hpp"

namespace stoker::triton {
namespace {

using Fault = Fit::Fault;

bool is_memory(const Argument& argument) {
  if (argument.kind() == Argument::Kind::pointer) return !is_none(argument);
  return argument.kind() == Argument::Kind::buffer && argument.buffer();
}

inline bool has_elements_of(const Parameter& parameter, const Argument& memory) {
  const DType given = memory.dtype().value_or(parameter.dtype);
  return given == parameter.dtype || (parameter.signless && stoker::is_integer(given) &&
                                      size_of(given) == size_of(parameter.dtype));
}

// For all but pointers and integers, which fit_of checks itself.
bool has_type_of(const Parameter& parameter, const Argument& argument) {
  const auto is_wide_float = [](DType dtype) { return dtype >= DType::float32; };
  switch (parameter.kind) {
    case ParameterKind::scalar:
      return is_number(argument) &&
             (argument.dtype() == parameter.dtype ||
              (is_wide_float(parameter.dtype) && is_wide_float(*argument.dtype())));
    case ParameterKind::descriptor:
      return is_descriptor(argument) && has_elements_of(parameter, argument);
    case ParameterKind::tensor_map:
      return argument.kind() == Argument::Kind::bytes &&
             argument.bytes().size() == sizeof(TensorMap);
    case ParameterKind::one: return is_one(argument);
    case ParameterKind::none: return is_none(argument);
    default: return is_one(argument) || is_none(argument);
  }
}

bool is_in_range(std::int64_t value, DType dtype) {
  const std::size_t bits = 8 * size_of(dtype);
  if (is_signed_integer(dtype)) return value >> (bits - 1) == value >> 63;
  return value >= 0 && value >> (bits - 1) <= 1;
}

inline std::uint64_t place_of(const Argument& memory) {
  return memory.kind() == Argument::Kind::buffer ? runtime::position_of(memory.buffer())
                                                 : address_of(memory.pointer());
}

// The integer, or the address, that may have to be a multiple.
std::uint64_t bits_of(const Argument& argument) {
  if (is_memory(argument)) return place_of(argument);
  return is_integer(argument) ? static_cast<std::uint64_t>(integer_of(argument)) : 0;
}

// Empty if nothing does.
std::string what_forbids(const formats::TritonDescriptor& descriptor, const Argument& argument) {
  const auto given = value_as<Description>(argument);
  if (given.rank != descriptor.rank)
    return fmt::format("has {} axes, not {}", given.rank, descriptor.rank);
  const std::size_t flags = descriptor.map ? 2 : descriptor.flags;
  if (given.nan_padding != descriptor.nan_padding.value_or(given.nan_padding && flags >= 1)) {
    return fmt::format("is padded with {}, which this variant cannot do",
                       given.nan_padding ? "NaN" : "zero");
  }
  if (given.round_to_tf32 && flags < 2) return "is rounded to TF32, which this variant cannot do";
  for (const auto& [of_stride, axis, is_multiple, value] : descriptor.assumptions) {
    const std::int64_t actual = (of_stride ? given.strides : given.shape)[axis];
    if (is_multiple ? actual % value == 0 : actual == value) continue;
    return fmt::format("has the {} {} on axis {}, not {}{}", of_stride ? "stride" : "size", actual,
                       axis, is_multiple ? "a multiple of " : "", value);
  }
  return {};
}

const formats::TritonDescriptor& descriptor_at(const Entry& entry, std::size_t index) {
  const auto before = std::span{entry.variant.parameters}.first(index);
  return entry.descriptors[static_cast<std::size_t>(
      std::ranges::count(before, ParameterKind::descriptor, &Parameter::kind))];
}

std::string describe_value(const Argument& argument) {
  const std::string_view type = argument.dtype() ? name_of(*argument.dtype()) : "";
  if (is_none(argument)) return "nullptr, which stands for None";
  if (is_descriptor(argument)) return fmt::format("a descriptor of {}", type);
  if (is_memory(argument)) return type.empty() ? "a buffer" : fmt::format("an array of {}", type);
  if (is_integer(argument)) {
    return argument.dtype() == DType::uint64 ? std::to_string(bits_of(argument))
                                             : std::to_string(integer_of(argument));
  }
  if (is_number(argument)) return fmt::format("a scalar of type {}", type);
  if (argument.kind() == Argument::Kind::buffer) return "a null Buffer";
  return argument.kind() == Argument::Kind::local ? "local memory" : "a struct";
}

std::string describe_need(const Parameter& parameter) {
  if (parameter.kind >= ParameterKind::one) return "was compiled in as " + parameter.type;
  return fmt::format(
      "must be {}{}", parameter.type,
      parameter.kind == ParameterKind::descriptor ? ", from triton::descriptor" : "");
}

}  // namespace

std::int64_t evaluate(const formats::TritonRule& rule, Arguments arguments) {
  return rule.evaluate([&arguments](std::size_t index) {
    const std::int64_t value = integer_of(arguments[index]);
    if (value < 0 && arguments[index].dtype() == DType::uint64) {
      bad_input("launch: argument {} is 2^63 or more, which is too large for the bundle's rules",
                index);
    }
    return value;
  });
}

Fit fit_of(const Entry& entry, Arguments arguments) {
  const std::vector<Parameter>& parameters = entry.variant.parameters;
  if (arguments.size() != parameters.size()) return {Fault::count};
  Fit fit;
  const auto note = [&](Fault fault, std::size_t index) {
    if (fit.holds()) fit = {fault, index, fit.slack};
  };
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = parameters[index];
    const Argument& argument = arguments[index];
    std::uint64_t bits = 0;
    if (parameter.kind == ParameterKind::pointer) {
      if (!is_memory(argument) || !argument.bytes().empty() ||
          !has_elements_of(parameter, argument))
        return {Fault::type, index};
      bits = place_of(argument);
    } else if (parameter.kind == ParameterKind::scalar && stoker::is_integer(parameter.dtype)) {
      if (!is_integer(argument)) return {Fault::type, index};
      const std::int64_t value = integer_of(argument);
      const bool is_huge = value < 0 && argument.dtype() == DType::uint64;
      if (is_huge ? parameter.dtype != DType::uint64 : !is_in_range(value, parameter.dtype))
        return {Fault::range, index};
      if (value == 1) ++fit.slack;
      if (size_of(parameter.dtype) == 8 && !is_huge && is_in_range(value, DType::int32))
        ++fit.slack;
      bits = static_cast<std::uint64_t>(value);
    } else {
      if (!has_type_of(parameter, argument)) return {Fault::type, index};
      if (parameter.kind == ParameterKind::descriptor &&
          !what_forbids(descriptor_at(entry, index), argument).empty()) {
        note(Fault::descriptor, index);
      }
      bits = bits_of(argument);
    }
    if (parameter.multiple_of > 1 && (bits & (parameter.multiple_of - 1)) != 0)
      note(Fault::multiple, index);
  }
  if (fit.holds() && entry.rules && entry.rules->where &&
      evaluate(*entry.rules->where, arguments) == 0) {
    fit.fault = Fault::where;
  }
  return fit;
}

std::string explain(const Fit& fit, const Entry& entry, Arguments arguments) {
  const Variant& variant = entry.variant;
  if (fit.fault == Fault::count) {
    return fmt::format("it takes {} arguments, not {}", variant.parameters.size(),
                       arguments.size());
  }
  if (fit.fault == Fault::where) return "it is only for " + variant.where;
  const Parameter& parameter = variant.parameters[fit.argument];
  const Argument& argument = arguments[fit.argument];
  const std::string subject =
      fmt::format("argument {}{}", fit.argument,
                  parameter.name.empty() ? "" : fmt::format(" ({})", parameter.name));
  const std::string value = describe_value(argument);
  switch (fit.fault) {
    case Fault::type:
      return fmt::format("{} is {}, but {}", subject, value, describe_need(parameter));
    case Fault::range:
      return fmt::format("{} is {}, which does not fit {}", subject, value, parameter.type);
    case Fault::descriptor:
      return fmt::format("{} {}", subject,
                         what_forbids(descriptor_at(entry, fit.argument), argument));
    default: break;
  }
  if (is_integer(argument))
    return fmt::format("{} is {}, not a multiple of {}", subject, value, parameter.multiple_of);
  return fmt::format("{} starts {} bytes past a multiple of {}", subject,
                     bits_of(argument) % parameter.multiple_of, parameter.multiple_of);
}

}  // namespace stoker::triton
