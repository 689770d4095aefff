#include <fmt/core.h>

#include <algorithm>

#include "formats/cuda/binaries.hpp"
#include "formats/cuda/demangle.hpp"
#include "formats/source/c_types.hpp"

namespace stoker::formats {
namespace {

// The index of the bracket that opens a function's parameters, or the size if there is none.
std::size_t parameter_list(Tokens tokens) {
  std::size_t last = tokens.size();
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (!tokens[index].is("(")) continue;
    last = index;
    index = closing_bracket(tokens, index);
  }
  return last;
}

Parameter parameter_of_type(Tokens type) {
  if (std::ranges::find(type, "(", &Token::text) != type.end()) {
    // A pointer to a function or an array, or a type from an unnamed namespace.
    const bool is_pointer = type.back().is_any({"*", ")", "]"});
    return {.type = spell(type),
            .kind = is_pointer ? ParameterKind::pointer : ParameterKind::bytes};
  }
  return TypeNames({}, Language::cuda).parameter(read_declaration(type, Language::cuda));
}

}  // namespace

Parameter untyped_parameter(std::size_t size) {
  if (size <= 8 && std::has_single_bit(size)) {
    return {.type = fmt::format("b{}", 8 * size), .kind = ParameterKind::word, .size = size};
  }
  return {.type = fmt::format("b8[{}]", size), .kind = ParameterKind::bytes, .size = size};
}

void take_types(Signature& signature, std::span<const Parameter> typed) {
  if (typed.size() != signature.parameters.size()) return;
  for (std::size_t index = 0; index < typed.size(); ++index) {
    Parameter& parameter = signature.parameters[index];
    const std::size_t size = parameter.size;
    parameter = typed[index];
    parameter.size = size;
  }
}

void take_types(Signature& signature, std::string_view declaration) {
  const std::vector<Token> tokens = tokenize(declaration);
  std::vector<Parameter> typed;
  for (const Tokens type : split_at_commas(inside_brackets(tokens, parameter_list(tokens)), true)) {
    typed.push_back(parameter_of_type(type));
  }
  take_types(signature, typed);
}

void read_symbol(Signature& signature) {
  const std::string declaration = demangle(signature.symbol);
  const std::vector<Token> tokens = tokenize(declaration);
  signature.name = signature.symbol;
  if (declaration == signature.symbol) return;
  signature.name = spell(Tokens(tokens).first(parameter_list(tokens)));
  for (const std::string_view noise : {"void ", "(anonymous namespace)::"}) {
    if (signature.name.starts_with(noise)) signature.name.erase(0, noise.size());
  }
  take_types(signature, declaration);
}

}  // namespace stoker::formats
