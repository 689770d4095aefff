#include "formats/source/preprocessor.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "formats/source/constant_expression.hpp"
#include "formats/source_text.hpp"
#include "support/error.hpp"

namespace stoker::formats {
namespace {

// What reads the tokens looks for a bracket's partner, so its time grows with the depth.
void check_nesting(Tokens tokens) {
  constexpr int deepest = 1024;
  int depth = 0;
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::symbol) continue;
    if (token.closes() && depth > 0) --depth;
    if (token.opens() && ++depth > deepest)
      fail_at(token, fmt::format("brackets nest over {} deep", deepest));
  }
}

bool driver_may_define(std::string_view name) {
  static constexpr std::array prefixes{
      "_",   "cl_",  "CL",  "FP_",   "FLT_", "DBL_", "HALF_", "M_",       "POCL",  "LLVM",
      "NAN", "NULL", "INF", "HUGE_", "CHAR", "INT_", "UINT",  "MAXFLOAT", "LONG_", "ULONG_"};
  const bool is_guard = name.ends_with("_H") || name.ends_with("_H_") || name.ends_with("_H__");
  return !is_guard && std::ranges::any_of(
                          prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

Token number_token(bool value) { return {.kind = Token::Kind::number, .text = value ? "1" : "0"}; }

class Preprocessor {
 public:
  explicit Preprocessor(Preprocessing mode) : mode_(mode) {}

  void read(std::string_view text) {
    line_shift_ = 0;
    for (Lexer lexer(text); lexer.peek();) {
      std::vector<Token> line = lexer.next_line();
      for (Token& token : line) {
        token.file = file_;
        token.line += line_shift_;
      }
      tokens_read_ += line.size();
      if (tokens_read_ > max_source_tokens) {
        fail_at(line[0], fmt::format("the code is over the limit of {} tokens", max_source_tokens));
      }
      if (!line[0].is("#")) {
        if (active()) unexpanded_.insert(unexpanded_.end(), line.begin(), line.end());
      } else if (line.size() > 1) {
        obey(line[1], Tokens(line).subspan(2));
      }
    }
    if (!groups_.empty()) complain(groups_.back().start, "this #if has no #endif");
    flush();
  }

  Preprocessed finish() {
    check_nesting(result_.tokens);
    return std::move(result_);
  }

 private:
  // One `#if` and its branches.
  struct Group {
    enum class State { seeking, taking, done, doubtful };
    Token start;
    State state;
  };

  bool active() const { return groups_.empty() || groups_.back().state == Group::State::taking; }

  void complain(const Token& place, std::string_view problem) const {
    if (mode_ == Preprocessing::strict) fail_at(place, problem);
  }

  // Code is expanded as late as possible, since the arguments of a macro may span directives.
  void flush() {
    const std::vector<Token> expanded = macros_.expand(unexpanded_);
    result_.tokens.insert(result_.tokens.end(), expanded.begin(), expanded.end());
    unexpanded_.clear();
  }

  void obey(const Token& word, Tokens rest) {
    if (word.is_any({"if", "ifdef", "ifndef"})) {
      const bool doubtful = !groups_.empty() && groups_.back().state == Group::State::doubtful;
      const Group::State skipped = doubtful ? Group::State::doubtful : Group::State::done;
      groups_.push_back({word, active() ? decide(word, rest) : skipped});
    } else if (word.is_any({"elif", "else", "endif"})) {
      continue_group(word, rest);
    } else if (word.is_any({"define", "undef"})) {
      change_macro(word, rest);
    } else if (!active()) {
      return;
    } else if (word.is("line")) {
      set_line(word, rest);
    } else if (word.is("pragma")) {
      keep_pragma(word, rest);
    } else if (word.is("include")) {
      complain(word, fmt::format("cannot find the include {}", spell(rest)));
      missed_include_ = true;
    } else if (!word.is("warning")) {
      complain(word, fmt::format("#{} {}", word.text, spell(rest)));
    }
  }

  void continue_group(const Token& word, Tokens rest) {
    if (groups_.empty()) {
      complain(word, fmt::format("this #{} has no #if", word.text));
    } else if (word.is("endif")) {
      groups_.pop_back();
    } else if (Group::State& state = groups_.back().state; state == Group::State::taking) {
      state = Group::State::done;
    } else if (state == Group::State::seeking) {
      state = word.is("else") ? Group::State::taking : decide(word, rest);
    }
  }

  void change_macro(const Token& word, Tokens rest) {
    if (!active() && groups_.back().state != Group::State::doubtful) return;
    if (!token_at(rest, 0).is_name()) {
      complain(word, "a macro needs a name");
      return;
    }
    flush();
    if (!active()) {
      doubtful_.insert(rest[0].text);
      macros_.define(std::array{rest[0], Token{.kind = Token::Kind::name, .text = "__unknown"}});
    } else if (word.is("define")) {
      macros_.define(rest);
    } else {
      macros_.undefine(rest[0].text);
    }
  }

  void set_line(const Token& word, Tokens rest) {
    const std::vector<Token> values = macros_.expand(rest);
    const std::int64_t line = values.empty() ? -1 : evaluate({values.data(), 1}).value_or(-1);
    if (line < 0 || line > 1'000'000'000) {
      complain(word, "#line needs a number");
      return;
    }
    line_shift_ += static_cast<int>(line) - (rest.back().line + 1);
    if (token_at(values, 1).kind == Token::Kind::quoted) {
      file_ = &result_.store->emplace_back(values[1].text);
    }
  }

  void keep_pragma(Token word, Tokens rest) {
    word.kind = Token::Kind::pragma;
    const bool takes_macros = token_at(rest, 0).is("unroll");
    word.text =
        result_.store->emplace_back(takes_macros ? spell(macros_.expand(rest)) : spell(rest));
    unexpanded_.push_back(word);
  }

  bool is_defined(std::string_view name) {
    const bool defined = macros_.contains(name);
    in_doubt_ |=
        doubtful_.contains(name) || (!defined && (missed_include_ || driver_may_define(name)));
    return defined;
  }

  std::vector<Token> resolve_defined(Tokens tokens) {
    std::vector<Token> resolved;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      if (!tokens[index].is("defined")) {
        resolved.push_back(tokens[index]);
        continue;
      }
      const bool bracketed = token_at(tokens, index + 1).is("(");
      resolved.push_back(
          number_token(is_defined(token_at(tokens, index + (bracketed ? 2 : 1)).text)));
      index += bracketed ? 3 : 1;
    }
    return resolved;
  }

  bool holds(const Token& word, Tokens condition) {
    if (word.is_any({"ifdef", "ifndef"})) {
      return is_defined(token_at(condition, 0).text) == word.is("ifdef");
    }
    const std::vector<Token> tokens = macros_.expand(resolve_defined(condition));
    std::vector<Token> numbers;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      const Token& token = tokens[index];
      if (token.is("defined")) complain(word, "a macro may not expand to 'defined'");
      if (token.is_name()) is_defined(token.text);
      numbers.push_back(token.is_name() ? number_token(token.is("true")) : token);
      // This compiler has none of what `__has_builtin(...)` and its like ask for.
      if (token.text.starts_with("__has_")) index = closing_bracket(tokens, index + 1);
    }
    const std::optional<std::int64_t> value = evaluate(numbers);
    if (!value) complain(word, fmt::format("cannot evaluate '{}'", spell(condition)));
    in_doubt_ |= !value;
    return value.value_or(0) != 0;
  }

  Group::State decide(const Token& word, Tokens condition) {
    in_doubt_ = false;
    const bool taken = holds(word, condition);
    if (in_doubt_ && mode_ == Preprocessing::certain) return Group::State::doubtful;
    return taken ? Group::State::taking : Group::State::seeking;
  }

  Preprocessing mode_;
  Preprocessed result_;
  Macros macros_{*result_.store};
  std::vector<Token> unexpanded_;
  std::vector<Group> groups_;
  std::set<std::string_view> doubtful_;
  bool in_doubt_ = false;
  bool missed_include_ = false;
  const std::string* file_ = nullptr;
  int line_shift_ = 0;
  std::size_t tokens_read_ = 0;
};

}  // namespace

Preprocessed preprocess(std::string_view code, Preprocessing mode, std::string_view predefined) {
  Preprocessor preprocessor(mode);
  preprocessor.read(predefined);
  preprocessor.read(code);
  return preprocessor.finish();
}

}  // namespace stoker::formats
