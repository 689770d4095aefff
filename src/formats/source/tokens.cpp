#include "formats/source/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace stoker::formats {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_name_letter(char letter) {
  return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         letter == '_' || letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
}

std::size_t size_through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t found = text.find(closer, from);
  return found == std::string_view::npos ? text.size() : found + closer.size();
}

std::size_t number_size(std::string_view text) {
  std::size_t size = 1;
  for (; size < text.size(); ++size) {
    const char letter = text[size];
    const bool sign = (letter == '+' || letter == '-') &&
                      std::string_view("eEpP").find(text[size - 1]) != std::string_view::npos;
    const bool separator = letter == '\'' && size + 1 < text.size() && is_digit(text[size + 1]);
    if (!is_name_letter(letter) && letter != '.' && !sign && !separator) break;
  }
  return size;
}

// A lone quote, as in `#error don't`, ends with its line.
std::size_t quoted_size(std::string_view text) {
  for (std::size_t size = 1; size < text.size(); ++size) {
    if (text[size] == text[0]) return size + 1;
    if (text[size] == '\n') return size;
    if (text[size] == '\\') ++size;
  }
  return text.size();
}

std::size_t raw_string_size(std::string_view text) {
  constexpr std::size_t longest_opener = 19;
  const std::size_t open = text.substr(0, longest_opener).find('(');
  if (open == std::string_view::npos) return 1 + quoted_size(text.substr(1));
  return size_through(text, fmt::format("){}\"", text.substr(2, open - 2)), open);
}

std::size_t symbol_size(std::string_view text) {
  static constexpr std::array<std::string_view, 24> longest_first{
      "<<=", ">>=", "...", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
      "--",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "->", "##", "::"};
  for (const std::string_view symbol : longest_first) {
    if (symbol[0] == text[0] && text.starts_with(symbol)) return symbol.size();
  }
  return 1;
}

std::pair<Token::Kind, std::size_t> classify(std::string_view text) {
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return {Token::Kind::number, number_size(text)};
  }
  if (text[0] == '"' || text[0] == '\'') return {Token::Kind::quoted, quoted_size(text)};
  if (text.starts_with("R\"")) return {Token::Kind::quoted, raw_string_size(text)};
  if (!is_name_letter(text[0])) return {Token::Kind::symbol, symbol_size(text)};
  return {Token::Kind::name, std::ranges::find_if_not(text, is_name_letter) - text.begin()};
}

// Of a backslash that joins two lines, or 0. Compilers allow blanks after it, as editors leave
// them.
std::size_t splice_size(std::string_view text) {
  if (text[0] != '\\') return 0;
  const std::size_t end = text.find_first_not_of(" \t", 1);
  return end != std::string_view::npos && text[end] == '\n' ? end + 1 : 0;
}

std::size_t line_comment_size(std::string_view text) {
  std::size_t end = text.find('\n');
  while (end != std::string_view::npos && text[text.find_last_not_of(" \t", end - 1)] == '\\')
    end = text.find('\n', end + 1);
  return end;
}

}  // namespace

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::find(spellings, text) != spellings.end();
}

Token Lexer::next() { return std::exchange(next_, scan()); }

std::vector<Token> Lexer::next_line() {
  std::vector<Token> line;
  while (next_ && (line.empty() || !next_.starts_line)) line.push_back(next());
  return line;
}

std::string_view Lexer::take(std::size_t size) {
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(taken.size());
  line_ += static_cast<int>(std::ranges::count(taken, '\n'));
  return taken;
}

void Lexer::skip_blanks(Token& token) {
  for (; !rest_.empty(); token.after_space = true) {
    if (static_cast<unsigned char>(rest_[0]) <= ' ') {
      token.starts_line |= take(1) == "\n";
    } else if (const std::size_t splice = splice_size(rest_)) {
      take(splice);
    } else if (rest_.starts_with("//")) {
      take(line_comment_size(rest_));
    } else if (rest_.starts_with("/*")) {
      take(size_through(rest_, "*/", 2));
    } else {
      return;
    }
  }
}

Token Lexer::scan() {
  Token token{.starts_line = !next_};
  skip_blanks(token);
  token.line = line_;
  if (rest_.empty()) return token;
  const auto [kind, size] = classify(rest_);
  token.kind = kind;
  token.text = take(size);
  return token;
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (Lexer lexer(text); lexer.peek();) tokens.push_back(lexer.next());
  return tokens;
}

const Token& token_at(Tokens tokens, std::size_t index) {
  static constexpr Token none;
  return index < tokens.size() ? tokens[index] : none;
}

std::size_t closing_bracket(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t index = open; index < tokens.size(); ++index) {
    if (tokens[index].opens()) ++depth;
    if (tokens[index].closes() && --depth == 0) return index;
  }
  return tokens.size();
}

Tokens inside_brackets(Tokens tokens, std::size_t open) {
  if (!token_at(tokens, open).opens()) return {};
  return tokens.subspan(open + 1, closing_bracket(tokens, open) - open - 1);
}

std::vector<Tokens> split_at_commas(Tokens tokens, bool angles) {
  std::vector<Tokens> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    if (token.opens()) {
      index = closing_bracket(tokens, index);
    } else if (angles && token.is("<")) {
      ++depth;
    } else if (angles && token.is_any({">", ">>"})) {
      depth -= static_cast<int>(token.text.size());
    } else if (depth <= 0 && token.is(",")) {
      parts.push_back(tokens.subspan(start, index - start));
      start = index + 1;
    }
  }
  if (!tokens.empty()) parts.push_back(tokens.subspan(start));
  return parts;
}

std::string spell(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.after_space && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') literal += '\\';
    if (static_cast<unsigned char>(letter) < ' ') {
      literal += fmt::format("\\{:03o}", static_cast<int>(letter));
    } else {
      literal += letter;
    }
  }
  return literal + '"';
}

std::string place_of(const Token& token) {
  if (token.file == nullptr) return fmt::format("line {}", token.line);
  return fmt::format("{}:{}", token.file->substr(1, token.file->size() - 2), token.line);
}

}  // namespace stoker::formats
