// The C++ library's demangler cannot be stopped, and a symbol's back-references can double its text
// again and again: 250 bytes are enough to make 500 MB. So the worst case is worked out first.

#include "formats/cuda/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace stoker::formats {
namespace {

constexpr std::size_t longest_symbol = 1024;  // As in GCC's demangler.
constexpr std::size_t longest_declaration = 65536;
constexpr double most_demangling_steps = 1 << 27;

// The ids in all that reads like "S_" or "S1A_", in order. One inside a name only raises the bound.
std::vector<std::string_view> references_in(std::string_view symbol, char letter,
                                            std::string_view digits) {
  std::vector<std::string_view> ids;
  for (std::size_t at = 0; at < symbol.size(); ++at) {
    if (symbol[at] != letter) continue;
    const std::size_t end = symbol.find_first_not_of(digits, at + 1);
    if (end == std::string_view::npos || symbol[end] != '_') continue;
    std::string_view& id = ids.emplace_back(symbol.substr(at + 1, end - at - 1));
    while (id.size() > 1 && id[0] == '0') id.remove_prefix(1);
  }
  return ids;
}

// A substitution repeats an earlier part, whose own substitutions stand earlier and have lower ids.
// So any part is copied at most once for each chain of rising ids.
double most_copies(std::string_view symbol) {
  const auto ids = references_in(symbol, 'S', "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  std::vector<double> chains(ids.size(), 1);
  double copies = 1;
  for (std::size_t last = 0; last < ids.size(); ++last) {
    for (std::size_t before = 0; before < last; ++before) {
      if (std::pair(ids[before].size(), ids[before]) < std::pair(ids[last].size(), ids[last]))
        chains[last] += chains[before];
    }
    copies += chains[last];
  }
  return copies;
}

// Leaves out the plain names that the symbol starts with, whose letters are sure to mean nothing.
std::string_view after_first_names(std::string_view symbol) {
  symbol.remove_prefix(symbol.starts_with("_ZN") ? 3 : 2);
  for (std::size_t length = 0;;) {
    const auto [name, error] = std::from_chars(symbol.begin(), symbol.end(), length);
    if (error != std::errc{}) return symbol;
    symbol = {name, symbol.end()};
    symbol.remove_prefix(std::min(length, symbol.size()));
  }
}

double most_steps(std::string_view symbol) {
  const std::string_view rest = after_first_names(symbol);
  const auto count = [&](std::string_view code) {
    double found = 0;
    for (std::size_t at = 0; at < rest.size(); ++at)
      found += rest.substr(at).starts_with(code) ? 1 : 0;
    return found;
  };
  const auto size = static_cast<double>(symbol.size());
  const auto parameters = static_cast<double>(references_in(rest, 'T', "0123456789").size());
  if (parameters == 0) return size * most_copies(rest);
  // A template's parameter repeats its argument, a pack's pattern is repeated for each of its
  // items, and a conversion may be read twice. All that happens again in each function that is
  // named inside.
  const double in_one_function = most_copies(rest) * (1 + parameters) *
                                 std::pow(size, count("Dp") + count("sp")) * std::exp2(count("cv"));
  return size * std::pow(in_one_function, 1 + count("Z"));
}

}  // namespace

std::string demangle(const std::string& symbol) {
  // Without the first test, a kernel called `f` would be read as the type float.
  if (!symbol.starts_with("_Z") || symbol.size() > longest_symbol ||
      most_steps(symbol) > most_demangling_steps)
    return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text && std::strlen(text.get()) <= longest_declaration ? text.get() : symbol;
}

}  // namespace stoker::formats
