#include "formats/source/translation_unit.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "formats/source/includes.hpp"
#include "formats/source/tokens.hpp"
#include "formats/source_text.hpp"
#include "formats/spirv/spirv.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace stoker {
/// What any source can include with no path.
const std::map<std::string, std::string>& kernel_headers();
}  // namespace stoker

namespace stoker::formats {
namespace {

constexpr std::string_view line_breaks{"\n\r\0", 3};

// NAME or NAME(PARAMETERS).
bool is_macro_name(std::string_view name) {
  const std::vector<Token> tokens = tokenize(name);
  if (tokens.empty() || !tokens[0].is_name() || spell(tokens) != name) return false;
  if (tokens.size() == 1) return true;
  return tokens[1].is("(") && !tokens[1].after_space && tokens.back().is(")") &&
         std::all_of(tokens.begin() + 2, tokens.end() - 1, [](const Token& token) {
           return token.is_name() || token.is_any({",", "..."});
         });
}

std::string define_macro(std::string_view name, std::string_view value) {
  if (!is_macro_name(name)) {
    bad_input("cannot define the macro {}: its name must be an identifier", c_string(name));
  }
  std::string line = fmt::format("#define {} {}\n", name, trim(value));
  const std::string with_next_line = line + "next";
  Lexer lexer(with_next_line);
  lexer.next_line();
  if (value.find_first_of(line_breaks) != std::string_view::npos || !lexer.peek()) {
    bad_input("cannot define the macro {} as {}: a value must end on its own line", name,
              c_string(value));
  }
  return line;
}

// Turns -D and -U into lines and -I into folders, since drivers split their options at any space.
std::string take_flags(const std::vector<std::string>& flags, TranslationUnit& unit) {
  std::string lines;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    if (flag->find_first_of(line_breaks) != std::string::npos) {
      bad_input("cannot pass the flag {}: it holds a line break", c_string(*flag));
    }
    const auto value_of = [&](std::string_view letter, const std::string& word) {
      std::optional<std::string_view> value;
      if (*flag == letter || *flag == word) {
        if (flag + 1 == flags.end()) bad_input("the flag {} needs a value after it", *flag);
        value = *++flag;
      } else if (flag->starts_with(letter)) {
        value = trim(std::string_view(*flag).substr(letter.size()));
      } else if (flag->starts_with(word + "=")) {
        value = std::string_view(*flag).substr(word.size() + 1);
      }
      return value;
    };
    if (const auto folder = value_of("-I", "--include-path")) {
      unit.include_dirs.emplace_back(*folder);
    } else if (const auto macro = value_of("-D", "--define-macro")) {
      const std::size_t equals = macro->find('=');
      lines += define_macro(macro->substr(0, equals),
                            equals == std::string_view::npos ? "1" : macro->substr(equals + 1));
    } else if (const auto name = value_of("-U", "--undefine-macro")) {
      if (!is_macro_name(*name)) bad_input("cannot undefine {}: it is no name", c_string(*name));
      lines += fmt::format("#undef {}\n", *name);
    } else if (!flag->empty()) {
      unit.flags.push_back(*flag);
    }
  }
  return lines;
}

bool names_a_file(const std::string& flag) {
  return flag.find("include") != std::string::npos || flag.starts_with("-i");
}

// Drivers split their options at spaces, and PoCL does so even within quotes. So such a folder is
// opened and goes by its descriptor, under a name that also holds in ocloc's process.
void pass_folder(const std::string& folder, TranslationUnit& unit) {
  if (folder.find_first_of(" \t\n\"'\\") == std::string::npos) {
    unit.flags.push_back("-I" + folder);
  } else if (DIR* opened = opendir(folder.c_str())) {
    unit.open_folders.emplace_back(opened, closedir);
    unit.flags.push_back(fmt::format("-I/proc/{}/fd/{}", getpid(), dirfd(opened)));
  }
}

void check_size(const Source& source, std::size_t limit) {
  if (source.code.size() <= limit) return;
  bad_input("cannot build '{}': it is over the limit of {}", source.path.string(),
            format_bytes(limit));
}

void prepare_compiled(const Source& source, const BuildOptions& options, TranslationUnit& unit) {
  check_size(source, max_binary_size);
  if (!options.macros.empty() && unit.language != Language::spirv) {
    bad_input("cannot define {} in '{}': {} is already compiled, so it takes no macros",
              options.macros.begin()->first, unit.name, name_of(unit.language));
  }
  unit.code = unit.language == Language::ptx ? plain_text(source.code, unit.name) : source.code;
  if (!options.macros.empty()) unit.code = with_constants(unit.code, unit.name, options.macros);
  unit.flags = options.flags;
  unit.fingerprint = hash_of({name_of(unit.language), unit.code, join(unit.flags, "\n")});
}

void prepare_source(const Source& source, const BuildOptions& options, TranslationUnit& unit) {
  check_size(source, max_source_size);
  unit.include_dirs = options.include_dirs;
  for (const auto& [name, text] : options.headers) unit.headers[name] = plain_text(text, name);
  unit.headers.insert(kernel_headers().begin(), kernel_headers().end());
  unit.code = take_flags(options.flags, unit);
  for (const auto& [name, value] : options.macros) unit.code += define_macro(name, value);
  unit.code += fmt::format("#line 1 {}\n", c_string(unit.name));
  unit.code += plain_text(source.code, unit.name);

  const bool is_cuda = unit.language == Language::cuda;
  ExpandedCode expanded = expand_includes(unit, is_cuda ? Inclusion::once : Inclusion::exact);
  if (expanded.complete && std::ranges::none_of(unit.flags, names_a_file)) {
    unit.fingerprint = hash_of({name_of(unit.language), expanded.text, join(unit.flags, "\n")});
  }
  if (is_cuda) {
    // NVRTC finds includes itself, but takes a byte-order mark for code.
    if (expanded.has_byte_order_mark) unit.code = expand_includes(unit, Inclusion::exact).text;
    return;
  }
  unit.code = std::move(expanded.text);
  if (expanded.complete) return;
  // The driver has includes of its own to find.
  const std::filesystem::path folder = source.path.parent_path();
  pass_folder(folder.empty() ? "." : folder, unit);
  for (const auto& other : unit.include_dirs) pass_folder(other, unit);
}

}  // namespace

TranslationUnit prepare(const Source& source, const BuildOptions& options) {
  TranslationUnit unit;
  unit.language = source.language;
  unit.name = source.path.string();
  if (source.language != Language::opencl_c && source.language != Language::cuda) {
    prepare_compiled(source, options, unit);
  } else {
    prepare_source(source, options, unit);
  }
  return unit;
}

}  // namespace stoker::formats
