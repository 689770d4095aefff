#pragma once

// The parts of a report's page. Each takes plain text and escapes it, unless it says otherwise.

#include <string>
#include <string_view>
#include <vector>

#include "bench/report/wording.hpp"

namespace stoker::bench::html {

std::string escaped(std::string_view text);

/// A headline figure.
struct Tile {
  std::string value;
  std::string label;
};

struct Page {
  std::string title;
  std::string subtitle;
  std::vector<Tile> tiles{};
  std::vector<std::string> remarks{};
  std::string body{};  ///< Markup.
};

std::string document(const Page& page);

struct KeyEntry {
  std::size_t series;
  std::string name;
};

/// A titled card around an SVG, with the key to its colours.
std::string card(std::string_view title, std::string_view detail,
                 const std::vector<KeyEntry>& entries, std::string_view svg);

/// `classes` is empty, or has one for each row.
std::string table(const Table& table, const std::vector<std::string_view>& classes = {});

/// The class that colours a series.
inline std::string colour(std::size_t series) { return fmt::format("c{}", series % 8); }

}  // namespace stoker::bench::html
