// CLI11 takes `-.5` and `-inf` for options, and ends a subcommand at `--`. So the words that must
// be positional get a mark before it sees them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stoker::cli {

/// In reverse, as CLI11 takes them.
std::vector<std::string> marked_words(std::span<const std::string_view> words);

/// The word as it was typed.
std::string unmarked(const std::string& word);

}  // namespace stoker::cli
