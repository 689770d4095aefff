#include "formats/source/macros.hpp"

#include <algorithm>

#include "formats/source_text.hpp"
#include "support/error.hpp"

namespace stoker::formats {
namespace {

constexpr int max_macro_depth = 256;
// A longer token counts as several, which bounds the text as well.
constexpr std::size_t token_bytes = 16;

bool next_is_parenthesis(const std::vector<Token>& pending) {
  const auto next = std::find_if(pending.rbegin(), pending.rend(),
                                 [](const Token& token) { return static_cast<bool>(token); });
  return next != pending.rend() && next->is("(");
}

Token moved_to(const Token& place, Token token) {
  token.file = place.file;
  token.line = place.line;
  return token;
}

}  // namespace

void fail_at(const Token& place, std::string_view problem) {
  fail(ErrorCode::build_failed, "{}: error: {}", place_of(place), problem);
}

void Macros::define(Tokens definition) {
  Macro macro;
  Tokens body = definition.subspan(1);
  if (token_at(body, 0).is("(") && !body[0].after_space) {
    macro.takes_arguments = true;
    const Tokens list = inside_brackets(body, 0);
    if (list.size() + 1 == body.size()) fail_at(body[0], "the macro's parameters lack a ')'");
    for (const Tokens parameter : split_at_commas(list)) {
      if (parameter.empty()) fail_at(body[0], "a parameter of the macro has no name");
      macro.variadic = parameter.back().is("...");
      macro.parameters.push_back(parameter[0].is("...") ? "__VA_ARGS__" : parameter[0].text);
    }
    body = body.subspan(list.size() + 2);
  }
  macro.body.assign(body.begin(), body.end());
  macros_[definition[0].text] = std::move(macro);
}

void Macros::spend(const Token& place, std::size_t tokens) {
  tokens_spent_ += tokens;
  if (tokens_spent_ <= max_source_tokens) return;
  fail_at(place, fmt::format("the macros expand to too much code; the limit is {} tokens",
                             max_source_tokens));
}

Token Macros::make(const Token& place, std::string text) {
  const std::vector<Token> tokens = tokenize(store_.emplace_back(std::move(text)));
  if (tokens.size() != 1) fail_at(place, fmt::format("'{}' is not one token", store_.back()));
  spend(place, store_.back().size());
  Token token = moved_to(place, tokens[0]);
  token.after_space = place.after_space;
  return token;
}

Token Macros::take(std::vector<Token>& pending) {
  while (!pending.empty()) {
    Token token = pending.back();
    pending.pop_back();
    if (!token) {
      macros_.at(token.text).expanding = false;
      continue;
    }
    if (token.is_name()) {
      const auto macro = macros_.find(token.text);
      token.never_expands |= macro != macros_.end() && macro->second.expanding;
    }
    spend(token, 1 + token.text.size() / token_bytes);
    return token;
  }
  return {};
}

Macros::Arguments Macros::take_arguments(const Token& name, const Macro& macro,
                                         std::vector<Token>& pending) {
  take(pending);
  Arguments arguments(1);
  int depth = 0;
  for (Token token = take(pending); depth > 0 || !token.is(")"); token = take(pending)) {
    if (!token) fail_at(name, fmt::format("the call of the macro {} lacks a ')'", name.text));
    depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    const bool in_last = macro.variadic && arguments.size() == macro.parameters.size();
    if (depth == 0 && token.is(",") && !in_last) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(token);
    }
  }
  if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) return {};
  if (macro.variadic && arguments.size() + 1 == macro.parameters.size()) arguments.emplace_back();
  if (arguments.size() != macro.parameters.size()) {
    fail_at(name, fmt::format("the macro {} takes {} arguments, not {}", name.text,
                              macro.parameters.size(), arguments.size()));
  }
  return arguments;
}

void Macros::paste(std::vector<Token>& left, Tokens right) {
  if (right.empty()) return;
  left.back() = make(left.back(), fmt::format("{}{}", left.back().text, right[0].text));
  left.insert(left.end(), right.begin() + 1, right.end());
}

std::vector<Token> Macros::substitute(const Token& name, const Macro& macro,
                                      const Arguments& arguments, int depth) {
  const auto argument_at = [&](std::size_t index) -> const std::vector<Token>* {
    const auto found = std::ranges::find(macro.parameters, token_at(macro.body, index).text);
    if (found == macro.parameters.end()) return nullptr;
    return &arguments[static_cast<std::size_t>(found - macro.parameters.begin())];
  };
  std::vector<Token> result;
  std::size_t operand_start = 0;  // Of the left operand of a `##`, which may be empty.
  for (std::size_t index = 0; index < macro.body.size(); ++index) {
    const bool pasted = macro.body[index].is("##") && index + 1 < macro.body.size();
    if (pasted) ++index;
    const Token token = moved_to(name, macro.body[index]);
    const std::vector<Token>* argument = argument_at(index);
    std::vector<Token> piece{token};
    if (token.is("#") && argument_at(index + 1) != nullptr) {
      piece = {make(token, c_string(spell(*argument_at(++index))))};
    } else if (argument != nullptr) {
      const bool as_written = pasted || token_at(macro.body, index + 1).is("##");
      piece = as_written ? *argument : expand(*argument, depth + 1);
    }
    if (!piece.empty()) piece[0].after_space = token.after_space;
    spend(name, std::max<std::size_t>(piece.size(), 1));

    if (!pasted) operand_start = result.size();
    const bool has_left = result.size() > operand_start;
    if (has_left && !(macro.variadic && result.back().is(","))) {
      paste(result, piece);
      continue;
    }
    // In `, ## __VA_ARGS__` the comma goes if nothing follows it.
    if (has_left && piece.empty()) result.pop_back();
    result.insert(result.end(), piece.begin(), piece.end());
  }
  if (!result.empty()) result[0].after_space = name.after_space;
  return result;
}

std::vector<Token> Macros::expand(Tokens tokens, int depth) {
  std::vector<Token> pending(tokens.rbegin(), tokens.rend());
  std::vector<Token> result;
  while (Token token = take(pending)) {
    if (depth > max_macro_depth) {
      fail_at(token, fmt::format("the calls of macros nest over {} deep", max_macro_depth));
    }
    if (token.is("__LINE__")) token = make(token, std::to_string(token.line));
    if (token.is("__FILE__") && token.file != nullptr) token = make(token, *token.file);
    const auto found =
        token.is_name() && !token.never_expands ? macros_.find(token.text) : macros_.end();
    if (found == macros_.end() ||
        (found->second.takes_arguments && !next_is_parenthesis(pending))) {
      result.push_back(token);
      continue;
    }
    Macro& macro = found->second;
    const Arguments arguments =
        macro.takes_arguments ? take_arguments(token, macro, pending) : Arguments{};
    const std::vector<Token> body = substitute(token, macro, arguments, depth);
    macro.expanding = true;
    pending.push_back({.text = token.text});
    pending.insert(pending.end(), body.rbegin(), body.rend());
  }
  return result;
}

}  // namespace stoker::formats
