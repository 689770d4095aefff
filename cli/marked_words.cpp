#include "marked_words.hpp"

#include <utility>

namespace stoker::cli {
namespace {

constexpr char positional_mark = '\x1f';

// Whether the words so far are `ze`, perhaps with --trace on either side, and a program.
bool names_ze_program(std::span<const std::string> words) {
  std::vector<std::string_view> plain;
  for (std::size_t index = 0; index < words.size() && plain.size() < 2; ++index) {
    if (words[index] == "--trace") {
      ++index;
    } else if (!words[index].starts_with("--trace=")) {
      plain.push_back(words[index]);
    }
  }
  return plain.size() > 1 && plain[0] == "ze";
}

}  // namespace

std::vector<std::string> marked_words(std::span<const std::string_view> words) {
  std::vector<std::string> marked;
  bool after_dashes = false;
  for (const std::string_view word : words) {
    // All that follows the program of `ze` is that program's.
    if (names_ze_program(marked)) after_dashes = true;
    if (word == "--" && !std::exchange(after_dashes, true)) continue;
    const bool is_positional = after_dashes || word.starts_with("-.") || word.starts_with("-inf") ||
                               word == "-nan" || word.starts_with("-0x");
    marked.push_back(std::string(is_positional ? 1 : 0, positional_mark).append(word));
  }
  return {marked.rbegin(), marked.rend()};
}

std::string unmarked(const std::string& word) {
  return word.substr(word.starts_with(positional_mark) ? 1 : 0);
}

}  // namespace stoker::cli
