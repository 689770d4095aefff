// Specialisation constants are written into the module, so they work with every driver and are
// part of the cache's key.

#include <algorithm>
#include <bit>

#include "formats/spirv/spirv.hpp"
#include "formats/spirv/types.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::formats {
namespace {

// The bits of a value, or nothing if the type cannot hold it. An integer may have either sign.
std::optional<std::uint64_t> constant_bits(std::string_view text, DType type) {
  if (type == DType::boolean) {
    if (text == "true" || text == "1") return 1;
    return text == "false" || text == "0" ? std::optional<std::uint64_t>(0) : std::nullopt;
  }
  if (type == DType::float32) {
    if (const auto value = parse_whole<float>(text)) return std::bit_cast<std::uint32_t>(*value);
  } else if (type == DType::float64) {
    if (const auto value = parse_whole<double>(text)) return std::bit_cast<std::uint64_t>(*value);
  } else if (is_integer(type)) {
    const std::uint64_t mask = UINT64_MAX >> (64 - 8 * size_of(type));
    const bool negative = take_prefix(text, "-");
    const auto size = parse_whole<std::uint64_t>(text);
    if (size && *size <= (negative ? mask / 2 + 1 : mask))
      return (negative ? 0 - *size : *size) & mask;
  }
  return std::nullopt;
}

std::string describe_constant(const SpecConstant& constant) {
  return constant.name.empty() ? std::to_string(constant.id)
                               : fmt::format("{} ({})", constant.id, constant.name);
}

std::map<std::uint32_t, std::uint64_t> bits_by_id(const std::vector<SpecConstant>& constants,
                                                  const std::map<std::string, std::string>& values,
                                                  std::string_view name) {
  std::map<std::uint32_t, std::uint64_t> chosen;
  for (const auto& [given, text] : values) {
    const std::string& key = given;  // Clang 14 cannot capture a structured binding.
    const auto constant = std::ranges::find_if(constants, [&key](const SpecConstant& known) {
      return (!key.empty() && known.name == key) || std::to_string(known.id) == key;
    });
    if (constant == constants.end()) {
      bad_input("'{}' has no specialisation constant '{}'; it has {}", name, key,
                constants.empty() ? "none" : join(constants, ", ", describe_constant));
    }
    const auto bits = constant_bits(trim(text), constant->type);
    if (!bits) {
      bad_input("cannot set the constant {} of '{}' to '{}': its type is {}{}", key, name, text,
                name_of(constant->type), is_integer(constant->type) ? ", of either sign" : "");
    }
    if (!chosen.emplace(constant->id, *bits).second) {
      bad_input("the constant {} of '{}' is set twice", describe_constant(*constant), name);
    }
  }
  return chosen;
}

}  // namespace

std::string with_constants(std::string_view bytes, std::string_view name,
                           const std::map<std::string, std::string>& values) {
  const SpirvModule module = read_spirv(bytes, name);
  const auto chosen = bits_by_id(module.constants, values, name);
  const spirv::Binary binary(bytes, name);
  const spirv::Declarations declarations(binary, module.address_bits / 8);
  std::vector<spirv::Word> words(binary.words().begin(), binary.words().end());
  for (const spirv::Instruction& instruction : binary.instructions()) {
    const spv::Op op = instruction.op();
    const bool is_bool = op == spv::Op::OpSpecConstantTrue || op == spv::Op::OpSpecConstantFalse;
    if (!is_bool && op != spv::Op::OpSpecConstant) continue;
    const std::optional<spirv::Word> id = declarations.notes(instruction[1]).spec_id;
    if (!id || !chosen.contains(*id)) continue;
    const std::uint64_t bits = chosen.at(*id);
    const std::span own = std::span(words).subspan(
        instruction.words().data() - binary.words().data(), instruction.words().size());
    if (is_bool) {
      const spv::Op chosen_op =
          bits != 0 ? spv::Op::OpSpecConstantTrue : spv::Op::OpSpecConstantFalse;
      own[0] = (own[0] & ~spv::OpCodeMask) | static_cast<spirv::Word>(chosen_op);
    }
    // After the opcode, the type and the result come one or two words, the low one first.
    if (own.size() > 3) own[3] = static_cast<spirv::Word>(bits);
    if (own.size() > 4) own[4] = static_cast<spirv::Word>(bits >> 32U);
  }
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(spirv::Word)};
}

}  // namespace stoker::formats
