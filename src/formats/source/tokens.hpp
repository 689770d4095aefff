#pragma once

// The tokens of C, C++ and PTX. They are views, so the text must outlive them.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stoker::formats {

struct Token {
  enum class Kind : std::uint8_t {
    end,
    name,
    number,
    quoted,  ///< A string or character, with its quotes.
    symbol,
    pragma,  ///< From the preprocessor: all that follows `#pragma`.
  };

  Kind kind = Kind::end;
  bool starts_line = false;
  bool after_space = false;
  bool never_expands = false;  ///< A macro's name, met inside its own expansion.
  int line = 0;
  std::string_view text{};
  const std::string* file = nullptr;  ///< From the preprocessor: quoted, as `#line` takes it.

  explicit operator bool() const { return kind != Kind::end; }
  bool is_name() const { return kind == Kind::name; }
  bool is(std::string_view spelling) const { return text == spelling; }
  bool is_any(std::initializer_list<std::string_view> spellings) const;
  bool opens() const { return is("(") || is("[") || is("{"); }
  bool closes() const { return is(")") || is("]") || is("}"); }
};

using Tokens = std::span<const Token>;

/// Splits text into tokens and drops comments. It accepts any text.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { next_ = scan(); }

  const Token& peek() const { return next_; }
  Token next();
  /// The tokens up to the next line break that is neither escaped nor in a comment.
  std::vector<Token> next_line();

 private:
  Token scan();
  void skip_blanks(Token& token);
  std::string_view take(std::size_t size);

  std::string_view rest_;
  int line_ = 1;
  Token next_;
};

std::vector<Token> tokenize(std::string_view text);

/// The token at `index`, or one of kind `end` if there is none.
const Token& token_at(Tokens tokens, std::size_t index);

/// The index of the bracket that closes the one at `open`, or the size if none does.
std::size_t closing_bracket(Tokens tokens, std::size_t open);

/// What lies between the bracket at `open` and its partner.
Tokens inside_brackets(Tokens tokens, std::size_t open);

/// Splits at the commas outside brackets. With `angles`, `<>` are brackets too.
std::vector<Tokens> split_at_commas(Tokens tokens, bool angles = false);

/// The tokens as text, with one space wherever they had any.
std::string spell(Tokens tokens);

/// `text` as a C string literal.
std::string c_string(std::string_view text);

/// "file:line", for a token from the preprocessor.
std::string place_of(const Token& token);

}  // namespace stoker::formats
