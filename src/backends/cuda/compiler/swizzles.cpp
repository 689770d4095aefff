#include <fmt/core.h>

#include <set>

#include "backends/cuda/compiler/edits.hpp"
#include "support/text.hpp"

namespace stoker::cuda {
namespace {

using formats::Token;
using formats::Tokens;

// The prelude's selector for the name of some components, or nothing for any other name.
std::string selector_for(const Token& member) {
  if (member.is_any({"lo", "hi", "even", "odd"})) return fmt::format("{}_lanes", member.text);
  const bool numbered = member.text.starts_with('s') || member.text.starts_with('S');
  const std::string letters = numbered ? to_lower(member.text.substr(1)) : std::string(member.text);
  const std::string_view alphabet = numbered ? "0123456789abcdef" : "xyzw";
  const std::size_t count = letters.size();
  if (count == 0 || (count > 4 && count != 8 && count != 16) ||
      letters.find_first_not_of(alphabet) != std::string::npos) {
    return {};
  }
  const auto lane = [&](char letter) { return std::to_string(alphabet.find(letter)); };
  return fmt::format("Pick<{}>", join(letters, ", ", lane));
}

// A vector has `x` to `w` and `s0` to `sf` as real members.
bool is_vector_member(std::string_view name) {
  return name.size() == 1 || (name.size() == 2 && name[0] == 's' && name == to_lower(name));
}

// Without types, a name that a struct uses must be left alone. On a vector it then fails to
// compile.
std::set<std::string_view> names_in_structs(Tokens tokens) {
  std::set<std::string_view> names;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (!tokens[index].is_any({"struct", "union"})) continue;
    std::size_t open = index + 1;
    while (token_at(tokens, open).is("__attribute__")) open = closing_bracket(tokens, open) + 1;
    if (token_at(tokens, open).is_name()) ++open;
    if (!token_at(tokens, open).is("{")) continue;
    for (const Token& token : inside_brackets(tokens, open)) names.insert(token.text);
  }
  return names;
}

}  // namespace

void rewrite_swizzles(Edits& edits) {
  const Tokens tokens = edits.tokens();
  const std::set<std::string_view> members = names_in_structs(tokens);
  const auto selects = [&](std::size_t dot) {
    return token_at(tokens, dot).is_any({".", "->"}) &&
           !selector_for(token_at(tokens, dot + 1)).empty();
  };
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (!selects(index)) continue;
    const std::string_view first = tokens[index + 1].text;
    if (is_vector_member(first) || members.contains(first)) continue;
    std::size_t end = index;
    while (selects(end)) end += 2;
    const bool is_written =
        token_at(tokens, end)
            .is_any({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
    for (; index < end; index += 2) {
      edits[tokens[index + 1]] = fmt::format("{}< ::stoker::{} >()", is_written ? "refer" : "read",
                                             selector_for(tokens[index + 1]));
    }
  }
}

}  // namespace stoker::cuda
