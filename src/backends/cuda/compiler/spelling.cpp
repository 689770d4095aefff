#include <fmt/core.h>

#include <algorithm>

#include "backends/cuda/compiler/edits.hpp"
#include "formats/source/c_types.hpp"
#include "formats/source/constant_expression.hpp"
#include "formats/source/macros.hpp"
#include "support/text.hpp"

namespace stoker::cuda {
namespace {

using formats::Token;
using formats::Tokens;

std::string_view take_rounding(std::string_view& name) {
  for (const std::string_view mode : {"_rte", "_rtz", "_rtp", "_rtn"}) {
    if (take_suffix(name, mode)) return mode.substr(1);
  }
  return "usual";
}

bool is_number_type(std::string_view name) {
  return formats::number_type(name, Language::opencl_c).has_value();
}

std::string cuda_type(std::string_view name) {
  return name == "char" ? "signed char" : std::string(name);
}

// The template that stands for a name such as `vload4` or `vstorea_half8_rtz`, if any.
std::string memory_template(std::string_view name) {
  const bool loads = take_prefix(name, "vload");
  if (!loads && !take_prefix(name, "vstore")) return {};
  const bool aligned = take_prefix(name, "a_half");
  const bool halves = aligned || take_prefix(name, "_half");
  const std::string_view rounding = halves && !loads ? take_rounding(name) : "usual";
  if (!is_number_type(fmt::format("int{}", name)) || (name.empty() && !halves)) return {};
  const std::string_view lanes = name.empty() ? "1" : name;
  const std::string_view verb = loads ? "load" : "store";
  if (!halves) return fmt::format("{}_lanes<{}>", verb, lanes);
  return fmt::format("{}_halves<{}, {}{}>", verb, lanes, aligned && name == "3" ? "4" : lanes,
                     loads ? "" : fmt::format(", ::stoker::Rounding::{}", rounding));
}

// The same for `as_float` and `convert_int4_sat_rte`.
std::string conversion_template(std::string_view name) {
  if (take_prefix(name, "as_")) {
    return is_number_type(name) ? fmt::format("reinterpret<{}>", cuda_type(name)) : "";
  }
  if (!take_prefix(name, "convert_")) return {};
  const std::string_view rounding = take_rounding(name);
  const bool saturates = take_suffix(name, "_sat");
  if (!is_number_type(name)) return {};
  return fmt::format("convert<{}, {}, ::stoker::Rounding::{}>", cuda_type(name), saturates,
                     rounding);
}

// OpenCL's char is signed, and CUDA's is whatever the host's is.
bool lacks_sign(Tokens tokens, std::size_t index) {
  for (const int step : {-1, 1}) {
    for (std::size_t at = index + step; token_at(tokens, at).is_name(); at += step) {
      if (tokens[at].is_any({"signed", "unsigned"})) return false;
    }
  }
  return true;
}

std::string respell_name(Tokens tokens, std::size_t index) {
  const Token& token = tokens[index];
  if (const auto space = formats::address_space(token.text)) {
    return *space == formats::DeclaredParameter::Space::constant ? "const" : "";
  }
  if (token.is("restrict")) return "__restrict__";
  if (token.is("_Bool")) return "bool";
  if (token.is("_Static_assert")) return "static_assert";
  if (token.is("char") && lacks_sign(tokens, index)) return "signed char";
  if (token_at(tokens, index + 1).is_any({"(", ")"})) {
    const std::string call = memory_template(token.text) + conversion_template(token.text);
    if (!call.empty()) return " ::stoker::" + call;
  }
  return cuda_identifier(token.text);
}

// `a << b` becomes `a << Shift() << b`, which has the same precedence and can mask the count.
void mask_shift(Edits& edits, std::size_t index) {
  const Tokens tokens = edits.tokens();
  const Token& sign = tokens[index];
  const bool is_small = index + 1 < tokens.size() &&
                        formats::evaluate(tokens.subspan(index + 1, 1)).value_or(32) < 32 &&
                        token_at(tokens, index + 2).is_any({")", "]", ";", ",", "|", "&", "^"});
  if (is_small) return;
  edits[sign] += fmt::format(" ::stoker::Shift() {}", sign.text.ends_with('=') ? "=" : sign.text);
}

// In C++, `(T)(a, b)` would drop `a`, and `(T){a, b}` is an error. Both work without the first
// brackets, as does a call of a function whose name is in brackets.
void rewrite_literal(Edits& edits, std::size_t open) {
  const Tokens tokens = edits.tokens();
  const Token& before = token_at(tokens, open - 1);
  if (before.is_name() && !before.is_any({"return", "else", "do", "sizeof"})) return;
  const std::size_t close = closing_bracket(tokens, open);
  const Token& after = token_at(tokens, close + 1);
  const bool is_vector =
      after.is("(") && split_at_commas(inside_brackets(tokens, close + 1)).size() > 1;
  const bool is_compound = after.is("{") && !before.is(")");
  if (!is_vector && !is_compound) return;
  edits[tokens[open]] = " ";
  edits[tokens[close]].clear();
  for (const Token& token : inside_brackets(tokens, open)) {
    if (token.is_any({"const", "constant", "__constant", "struct", "union"})) edits[token].clear();
  }
}

// Hints go, as NVRTC is told to refuse every attribute that it does not know.
void drop_hints(Edits& edits, Tokens attributes) {
  for (const Tokens attribute : split_at_commas(attributes)) {
    if (token_at(attribute, 0)
            .is_any({"reqd_work_group_size", "work_group_size_hint", "nosvm", "vec_type_hint",
                     "opencl_unroll_hint", "overloadable"})) {
      edits.erase(attribute);
    }
  }
}

// NVRTC takes `packed` only before the body of a struct.
void move_packed_forward(Edits& edits, std::size_t keyword) {
  const Tokens tokens = edits.tokens();
  const std::size_t open = keyword + (token_at(tokens, keyword + 1).is("{") ? 1 : 2);
  if (!token_at(tokens, open).is("{")) return;
  const std::size_t after = closing_bracket(tokens, open) + 1;
  if (!token_at(tokens, after).is("__attribute__")) return;
  for (const Token& token : inside_brackets(tokens, after + 1)) {
    if (!token.is_any({"packed", "__packed__"})) continue;
    edits[token].clear();
    edits[tokens[keyword]] += " __attribute__((packed))";
  }
}

bool is_double_literal(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  return text.find_first_of(is_hex ? "pP" : ".eE") != std::string_view::npos &&
         text.find_last_of("0123456789.") + 1 == text.size();
}

// Passing a vector through CUDA's printf would compile, and print something else.
void check_format(Tokens arguments) {
  for (const Token& token : arguments) {
    if (token.kind != Token::Kind::quoted) continue;
    for (std::size_t at = token.text.find('%'); at != std::string_view::npos;
         at = token.text.find('%', at + 1)) {
      at = token.text.find_first_not_of("0123456789.+-# ", at + 1);
      if (at == std::string_view::npos) break;
      if (token.text[at] == 'v') fail_at(token, "printf cannot print a whole vector on CUDA");
    }
  }
}

}  // namespace

std::string cuda_identifier(std::string_view name) {
  const bool is_keyword = Token{.text = name}.is_any(
      {"and",       "and_eq",    "bitand",   "bitor",    "catch",     "char8_t",   "char16_t",
       "char32_t",  "class",     "compl",    "concept",  "consteval", "constinit", "co_await",
       "co_return", "co_yield",  "delete",   "explicit", "export",    "friend",    "mutable",
       "namespace", "new",       "noexcept", "not",      "not_eq",    "operator",  "or",
       "or_eq",     "protected", "public",   "requires", "template",  "this",      "throw",
       "try",       "typeid",    "typename", "using",    "virtual",   "wchar_t",   "xor",
       "xor_eq",    "assert"});
  return std::string(name) + (is_keyword ? "_in_opencl" : "");
}

void respell(Edits& edits, bool single_precision_constants) {
  const Tokens tokens = edits.tokens();
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    if (token.is_name()) {
      edits[token] = respell_name(tokens, index);
    } else if (token.kind == Token::Kind::number) {
      if (single_precision_constants && is_double_literal(token.text)) edits[token] += 'f';
    } else if (token.is_any({"<<", ">>", "<<=", ">>="})) {
      mask_shift(edits, index);
    }
  }
  // These erase tokens, so they come after the pass that respells each.
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    if (token.is("(")) rewrite_literal(edits, index);
    if (token.is("__attribute__")) drop_hints(edits, inside_brackets(tokens, index + 2));
    if (token.is_any({"struct", "union"})) move_packed_forward(edits, index);
    if (token.is("printf")) check_format(inside_brackets(tokens, index + 1));
  }
}

}  // namespace stoker::cuda
