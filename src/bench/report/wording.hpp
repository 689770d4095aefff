#pragma once

// The words and figures that the table and the page share.

#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

#include "stoker/results.hpp"

namespace stoker::bench {

using RowKey = std::array<std::string, 4>;
inline RowKey key_of(const Row& row) { return {row.op, row.kernel, row.dtype, row.shape}; }

/// "add float32 4096 (stoker)".
std::string title_of(const Row& row);

/// Three significant digits, or all before the point: "0.123", "45.6", "3,055".
std::string figure_text(double value);
/// "12.3 us", "4.56 ms".
std::string time_text(double microseconds);
/// "3,015 GB/s", "62.1 TFLOP/s".
std::string rate_text(const Limit& limit);

/// What a reader must know beside the rows: what was left out, and why.
std::vector<std::string> remarks_on(const Results& results);

struct Column {
  std::string_view title;
  bool is_figure = false;
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows{};
};

/// A line for each row. The last column says how it was checked, or what is wrong with it.
Table table_of(const Results& results);

}  // namespace stoker::bench
