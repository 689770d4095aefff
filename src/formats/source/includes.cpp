#include "formats/source/includes.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "formats/source/tokens.hpp"
#include "formats/source_text.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace stoker::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_include_depth = 200;
constexpr std::size_t max_includes = 100'000;

struct Directive {
  std::array<std::string_view, 3> words{};  // The first, from the `#` on.
  const char* end = nullptr;
  int next_line = 0;

  std::string_view word(std::size_t index) const { return words.at(index); }
  bool opens() const { return word(1) == "if" || word(1) == "ifdef" || word(1) == "ifndef"; }
  bool divides() const { return word(1) == "else" || word(1).starts_with("elif"); }
  bool closes() const { return word(1) == "endif"; }
  bool is_pragma_once() const { return word(1) == "pragma" && word(2) == "once"; }
  const char* begin() const { return words[0].data(); }
};

struct Header {
  std::string key;  // The same for every path to one file.
  fs::path name;
  bool in_memory = false;
  std::string text{};
  std::vector<Directive> directives{};
  bool pragma_once = false;
  std::string_view guard{};  // The macro of an `#ifndef` around the whole file.
};

std::string_view find_guard(const std::vector<Directive>& directives) {
  if (directives.size() < 3 || directives[0].word(1) != "ifndef" ||
      directives[1].word(1) != "define" || directives[1].word(2) != directives[0].word(2)) {
    return {};
  }
  int depth = 0;
  for (const Directive& directive : directives) {
    if (directive.opens()) ++depth;
    if (directive.divides() && depth == 1) return {};
    if (directive.closes() && --depth == 0 && &directive != &directives.back()) return {};
  }
  return directives[0].word(2);
}

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

class IncludeWriter {
 public:
  IncludeWriter(const TranslationUnit& unit, Inclusion inclusion)
      : unit_(unit), inclusion_(inclusion) {}

  ExpandedCode run() {
    Header main{.key = file_key(unit_.name), .name = unit_.name, .text = unit_.code};
    scan_directives(main);
    // The code starts with the macros and a `#line`, which shifts the numbers of what follows.
    const auto start = std::ranges::find(main.directives, "line",
                                         [](const Directive& line) { return line.word(1); });
    const int shift = start == main.directives.end() ? 0 : start->next_line - 1;
    for (Directive& directive : main.directives) directive.next_line -= shift;
    write(main);
    if (result_.text.find("__has_include") != std::string::npos) result_.complete = false;
    return std::move(result_);
  }

 private:
  static std::string file_key(const fs::path& path) {
    std::error_code absent;
    return "file " + fs::canonical(path, absent).string();
  }

  [[noreturn]] void refuse_over(std::string_view limit) const {
    bad_input("cannot build '{}': with its includes it is over the limit of {}", unit_.name, limit);
  }

  Directive scan_line(Lexer& lexer) {
    Directive line;
    for (std::size_t index = 0; lexer.peek() && (index == 0 || !lexer.peek().starts_line);
         ++index) {
      if (++tokens_ > max_source_tokens) refuse_over(fmt::format("{} tokens", max_source_tokens));
      const Token token = lexer.next();
      if (index < line.words.size()) line.words.at(index) = token.text;
      line.end = token.text.data() + token.text.size();
      line.next_line = token.line + 1;
    }
    return line;
  }

  void scan_directives(Header& header) {
    bool code_outside = false;
    int depth = 0;
    for (Lexer lexer(header.text); lexer.peek();) {
      const Directive line = scan_line(lexer);
      if (line.word(0) != "#") {
        code_outside |= depth == 0;
      } else if (!line.word(1).empty()) {
        depth += static_cast<int>(line.opens()) - static_cast<int>(line.closes());
        header.pragma_once |= line.is_pragma_once();
        header.directives.push_back(line);
      }
    }
    if (!code_outside) header.guard = find_guard(header.directives);
  }

  std::string read_header(const fs::path& path) {
    const std::string bytes = read_file(path, max_source_size);
    result_.has_byte_order_mark |= has_byte_order_mark(bytes);
    return plain_text(bytes, path.string());
  }

  const Header& load(const std::string& key, const fs::path& name, const std::string* text) {
    const auto [entry, added] = headers_.try_emplace(key, Header{key, name, text != nullptr});
    if (added) {
      entry->second.text = text != nullptr ? *text : read_header(name);
      scan_directives(entry->second);
    }
    return entry->second;
  }

  const Header* find(const std::string& name, bool quoted, const Header& from) {
    const fs::path beside = from.name.parent_path() / name;
    auto memory = unit_.headers.find(name);
    if (memory == unit_.headers.end() && from.in_memory) {
      memory = unit_.headers.find(beside.lexically_normal().string());
    }
    if (memory != unit_.headers.end()) {
      return &load("memory " + memory->first, memory->first, &memory->second);
    }
    std::vector<fs::path> paths;
    if (quoted)
      paths.push_back(from.in_memory ? fs::path(unit_.name).parent_path() / name : beside);
    for (const fs::path& folder : unit_.include_dirs) paths.push_back(folder / name);
    const auto path = std::ranges::find_if(paths, is_file);
    if (path != paths.end()) return &load(file_key(*path), *path, nullptr);
    // Some drivers also look in the working folder.
    if (is_file(name)) result_.complete = false;
    return nullptr;
  }

  const Header* find(const Directive& include, const Header& from) {
    if (++includes_ > max_includes) refuse_over(fmt::format("{} #include lines", max_includes));
    const std::string_view first = include.word(2);
    const bool quoted = first.starts_with('"');
    if (!quoted && first != "<") {
      result_.complete = false;
      return nullptr;
    }
    const std::string_view rest(first.data() + 1, include.end);
    return find(std::string(rest.substr(0, rest.find(quoted ? '"' : '>'))), quoted, from);
  }

  bool is_guarded(const Header& header) const {
    return header.pragma_once || (!header.guard.empty() && !changed_.contains(header.guard));
  }

  void include(const Header& header) {
    const auto holds_header = [&](const std::vector<std::string_view>& keys) {
      return std::ranges::find(keys, header.key) != keys.end();
    };
    const bool once = is_guarded(header) || inclusion_ == Inclusion::once;
    if (once && holds_header(seen_)) return;
    if (holds_header(open_) || open_.size() >= max_include_depth) {
      // The compiler reports this only if its conditions lead here.
      append(fmt::format("#error {} includes itself, or includes nest too deeply",
                         c_string(header.name.string())));
      return;
    }
    write(header);
  }

  // Keeps `seen_` to the files that are certain to have been read at this point.
  void follow_conditions(const Directive& directive, std::vector<std::size_t>& marks) {
    if (inclusion_ == Inclusion::once) return;
    if (directive.opens()) marks.push_back(seen_.size());
    if (marks.empty() || !(directive.divides() || directive.closes())) return;
    seen_.resize(marks.back());
    if (directive.closes()) marks.pop_back();
  }

  void write(const Header& header) {
    open_.push_back(header.key);
    seen_.push_back(header.key);
    if (header.pragma_once) {
      append(fmt::format("#ifndef ONCE_{0}\n#define ONCE_{0}\n", hash_of({header.key})));
    }
    if (open_.size() > 1) append(line_marker(header, 1));
    write_lines(header);
    if (header.pragma_once) append("\n#endif\n");
    open_.pop_back();
  }

  void write_lines(const Header& header) {
    const bool has_guard = !header.guard.empty() && !changed_.contains(header.guard);
    const char* copied = header.text.data();
    std::vector<std::size_t> marks;
    bool shifted = false;
    for (const Directive& directive : header.directives) {
      const auto index = &directive - header.directives.data();
      if (!has_guard || index > 1) {
        follow_conditions(directive, marks);
        if (directive.word(1) == "define" || directive.word(1) == "undef") {
          changed_.insert(directive.word(2));
        }
      }
      const Header* found = directive.word(1) == "include" ? find(directive, header) : nullptr;
      const bool replaced = found != nullptr || directive.is_pragma_once();
      // A `#line` in a branch that is not taken has no effect, so each later branch needs its own.
      if (!replaced && !(shifted && (directive.divides() || directive.closes()))) continue;
      append({copied, replaced ? directive.begin() : directive.end});
      copied = directive.end;
      if (found != nullptr) include(*found);
      // The rest of the line, which may start a comment, follows the marker.
      append("\n" + line_marker(header, std::max(directive.next_line - 1, 1)));
      shifted = true;
    }
    append({copied, header.text.data() + header.text.size()});
  }

  static std::string line_marker(const Header& header, int line) {
    return fmt::format("#line {} {}\n", line, c_string(header.name.string()));
  }

  void append(std::string_view text) {
    result_.text += text;
    if (result_.text.size() > max_source_size) refuse_over(format_bytes(max_source_size));
  }

  const TranslationUnit& unit_;
  Inclusion inclusion_;
  ExpandedCode result_;
  std::size_t tokens_ = 0;
  std::size_t includes_ = 0;
  std::map<std::string, Header> headers_;
  std::vector<std::string_view> open_;
  std::vector<std::string_view> seen_;
  std::set<std::string_view> changed_;  // Macros that something other than their guard sets.
};

}  // namespace

ExpandedCode expand_includes(const TranslationUnit& unit, Inclusion inclusion) {
  return IncludeWriter(unit, inclusion).run();
}

}  // namespace stoker::formats
