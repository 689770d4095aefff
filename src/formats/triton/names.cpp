// Variants as text.

#include <fmt/core.h>

#include <array>

#include "stoker/triton_variant.hpp"
#include "support/text.hpp"

namespace stoker::triton {

std::string_view name_of(ParameterKind kind) {
  constexpr std::array names{"pointer", "scalar", "descriptor", "tensor_map",
                             "one",     "none",   "one_or_none"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string signature_of(const Variant& variant) {
  return fmt::format(
      "{}({})", variant.name, join(variant.parameters, ", ", [](const Parameter& parameter) {
        return fmt::format(
            "{}{}{}{}", parameter.name, parameter.name.empty() ? "" : ": ", parameter.type,
            parameter.multiple_of > 1 ? fmt::format(":{}", parameter.multiple_of) : "");
      }));
}

std::string settings_of(const Variant& variant) {
  std::string text = join(variant.constants, " ", [](const auto& constant) {
    return constant.first + "=" + constant.second;
  });
  if (variant.ranges.empty()) return text;
  return fmt::format("{}, ranges of {}", text, join(variant.ranges, " and "));
}

}  // namespace stoker::triton
