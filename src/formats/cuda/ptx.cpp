#include <algorithm>
#include <array>

#include "formats/cuda/binaries.hpp"
#include "formats/source/constant_expression.hpp"
#include "formats/source/tokens.hpp"
#include "support/error.hpp"

namespace stoker::formats {
namespace {

// CUDA takes under 32 KiB of parameters, and each needs a dozen tokens at most.
constexpr std::size_t max_entry_tokens = 500'000;

[[noreturn]] void refuse_ptx(std::string_view name, std::string_view problem) {
  bad_input("cannot read '{}' as PTX: {}", name, problem);
}

// 0 for anything but a number that a size in PTX can be.
std::size_t ptx_size(Tokens number) {
  const std::int64_t value = evaluate(number).value_or(0);
  return value > 0 && value <= INT32_MAX ? static_cast<std::size_t>(value) : 0;
}

// The bytes in a type such as "u64", or 0 for any other word.
std::size_t ptx_type_size(std::string_view word) {
  if (word.find_first_of("busf") != 0) return 0;
  for (const std::size_t size : {1, 2, 4, 8, 16}) {
    if (word.substr(1) == std::to_string(8 * size)) return size;
  }
  return 0;
}

// From `.param .u64 .ptr .global .align 1 name` or `.param .align 8 .b8 name[16]`.
std::optional<Parameter> read_ptx_parameter(Tokens tokens) {
  const auto find = [&](auto matches) { return std::ranges::find_if(tokens, matches); };
  const auto opaque =
      find([](const Token& t) { return t.is_any({"texref", "surfref", "samplerref"}); });
  if (opaque != tokens.end()) {
    return Parameter{.type = std::string(opaque->text), .kind = ParameterKind::opaque};
  }
  const auto type = find([](const Token& token) { return ptx_type_size(token.text) > 0; });
  if (type == tokens.end()) return std::nullopt;
  const std::size_t size = ptx_type_size(type->text);
  if (tokens.back().is("]")) {
    const std::size_t count = tokens.size() < 3 ? 0 : ptx_size(tokens.last(2).first(1));
    if (count == 0) return std::nullopt;
    return Parameter{.type = fmt::format("{}[{}]", type->text, count), .size = size * count};
  }
  Parameter parameter = untyped_parameter(size);
  parameter.type = type->text;
  if (size == 8 && token_at({type, tokens.end()}, 2).is("ptr")) {
    parameter.kind = ParameterKind::pointer;
  } else if (type->is_any({"f16", "f32", "f64"})) {
    parameter.kind = ParameterKind::scalar;
    parameter.dtype = parse_dtype(fmt::format("float{}", 8 * size));
  } else if (type->text[0] != 'b' && size <= 8) {
    parameter.dtype = integer_dtype(size, false);
  }
  return parameter;
}

Extent read_reqntid(Tokens directives) {
  const Tokens rest{std::ranges::find(directives, "reqntid", &Token::text), directives.end()};
  if (rest.size() < 2) return {};
  std::array<std::size_t, 3> sizes{1, 1, 1};
  for (std::size_t axis = 0; axis < 3 && 2 * axis + 1 < rest.size(); ++axis) {
    if (axis > 0 && !rest[2 * axis].is(",")) break;
    sizes[axis] = ptx_size(rest.subspan(2 * axis + 1, 1));
  }
  return {sizes[0], sizes[1], sizes[2]};
}

// `head` runs from the entry's name to its body.
Signature read_entry(Tokens head, std::string_view name) {
  if (!token_at(head, 0).is_name()) refuse_ptx(name, "an .entry has no name");
  Signature signature{.symbol = std::string(head[0].text)};
  for (const Tokens tokens : split_at_commas(inside_brackets(head, 1))) {
    const std::optional<Parameter> parameter = read_ptx_parameter(tokens);
    if (!parameter) {
      refuse_ptx(name, fmt::format("{} has the malformed parameter '{}'", signature.symbol,
                                   spell(tokens)));
    }
    signature.parameters.push_back(*parameter);
  }
  signature.required_block = read_reqntid(head.subspan(1));
  if (signature.required_block.volume() == 0) {
    refuse_ptx(name, fmt::format("{} has a malformed .reqntid", signature.symbol));
  }
  read_symbol(signature);
  return signature;
}

}  // namespace

std::vector<Signature> read_ptx(std::string_view text, std::string_view name) {
  Lexer lexer(text);
  if (!lexer.next().is(".") || !lexer.next().is("version")) {
    refuse_ptx(name, "it does not start with .version");
  }
  std::vector<Signature> signatures;
  int depth = 0;
  while (const Token token = lexer.next()) {
    depth += static_cast<int>(token.is("{")) - static_cast<int>(token.is("}"));
    if (depth != 0 || !token.is(".") || !lexer.peek().is("entry")) continue;
    lexer.next();
    std::vector<Token> head;
    while (lexer.peek() && !lexer.peek().is("{")) {
      // A semicolon ends a prototype, unless it follows the string of a .pragma.
      if (lexer.peek().is(";") && (head.empty() || head.back().kind != Token::Kind::quoted)) break;
      if (head.size() == max_entry_tokens) {
        refuse_ptx(name, fmt::format("an .entry is over the limit of {} tokens before its body",
                                     max_entry_tokens));
      }
      head.push_back(lexer.next());
    }
    if (!lexer.peek()) refuse_ptx(name, "the file is truncated inside an .entry");
    if (lexer.peek().is("{")) signatures.push_back(read_entry(head, name));
  }
  if (depth != 0) refuse_ptx(name, "its braces do not match, so it may be truncated");
  return signatures;
}

}  // namespace stoker::formats
