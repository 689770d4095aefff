#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/source/tokens.hpp"

namespace stoker::formats {

/// Text that the preprocessor makes. Its strings never move, so tokens can point into them.
using TextStore = std::deque<std::string>;

/// The macros of a C program, and their expansion.
class Macros {
 public:
  explicit Macros(TextStore& store) : store_(store) {}

  /// `definition` is what follows `#define`.
  void define(Tokens definition);
  void undefine(std::string_view name) { macros_.erase(name); }
  bool contains(std::string_view name) const { return macros_.contains(name); }

  /// Tokens from a macro's body take the place of the name that called it.
  std::vector<Token> expand(Tokens tokens) { return expand(tokens, 0); }

 private:
  struct Macro {
    bool takes_arguments = false;
    bool variadic = false;
    bool expanding = false;
    std::vector<std::string_view> parameters;
    std::vector<Token> body;
  };
  using Arguments = std::vector<std::vector<Token>>;

  std::vector<Token> expand(Tokens tokens, int depth);
  /// `pending` is a stack, with the next token last. One of kind `end` marks the end of a macro.
  Token take(std::vector<Token>& pending);
  Arguments take_arguments(const Token& name, const Macro& macro, std::vector<Token>& pending);
  std::vector<Token> substitute(const Token& name, const Macro& macro, const Arguments& arguments,
                                int depth);
  void paste(std::vector<Token>& left, Tokens right);
  void spend(const Token& place, std::size_t tokens);
  Token make(const Token& place, std::string text);

  TextStore& store_;
  std::unordered_map<std::string_view, Macro> macros_;
  std::size_t tokens_spent_ = 0;
};

/// Throws a `build_failed` Error that reads like a compiler's.
[[noreturn]] void fail_at(const Token& place, std::string_view problem);

}  // namespace stoker::formats
