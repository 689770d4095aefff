// Runs a query that is known only at run time over a small table of orders. The filter and the
// aggregate become one Expr, and so one pass over the columns.
//
//   filter_and_aggregate sum price quantity greater 2 region not_equal 1
//
// means SELECT sum(price) WHERE quantity > 2 AND region <> 1. It then groups the same rows by
// region.

#include <algorithm>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <stoker/stoker.hpp>
#include <string>
#include <vector>

namespace sk = stoker;

namespace {

constexpr int region_count = 3;

struct Table {
  std::vector<std::string> names;
  std::vector<sk::Array> columns;

  std::size_t position(const std::string& name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw std::invalid_argument("there is no column " + name);
    return found - names.begin();
  }
};

Table make_orders(const sk::Device& device) {
  const sk::Array row = sk::arange(device, 0, 100'000, 1, {.dtype = sk::DType::int32});
  return {{"price", "quantity", "region"},
          {sk::astype(row % 100, sk::DType::float32) / 4, row % 7, row % region_count}};
}

/// Each condition is a column, the name of a comparison and a number.
sk::Expr parse_filter(const Table& table, std::span<const std::string> words) {
  sk::Expr keep = true;
  for (; words.size() >= 3; words = words.subspan(3)) {
    const sk::Expr column = sk::Expr::input(table.position(words[0]));
    keep = keep && sk::Expr(sk::operation(words[1]), {column, std::stod(words[2])});
  }
  return keep;
}

/// What a row that is filtered out counts as.
sk::Expr neutral_value(const std::string& aggregate) {
  if (aggregate == "sum") return 0;
  if (aggregate == "min") return std::numeric_limits<double>::infinity();
  if (aggregate == "max") return -std::numeric_limits<double>::infinity();
  throw std::invalid_argument("the aggregate must be sum, min or max, not " + aggregate);
}

void print_row(const std::string& label, const sk::Array& values) {
  std::printf("%s:", label.c_str());
  for (const float value : sk::astype(values, sk::DType::float32).to_vector<float>()) {
    std::printf(" %.2f", value);
  }
  std::printf("\n");
}

void run_query(std::span<const std::string> words) {
  const sk::Device device = sk::best_device();
  const Table table = make_orders(device);
  const std::vector<sk::Operand> columns(table.columns.begin(), table.columns.end());
  const std::size_t measure = table.position(words[1]);

  const sk::Expr keep = parse_filter(table, words.subspan(2));
  const sk::Expr kept = sk::where(keep, sk::Expr::input(measure), neutral_value(words[0]));
  const sk::Fused query(sk::Expr(sk::operation(words[0]), {kept}), columns.size());
  print_row(words[0], query.apply(columns));

  const sk::Array rows = sk::flatnonzero(sk::Fused(keep, columns.size()).apply(columns));
  std::printf("rows: %zu\n", rows.size());
  const sk::Array regions = sk::take(table.columns[table.position("region")], rows);
  const sk::Array values = sk::take(table.columns[measure], rows);
  print_row("sum by region",
            sk::scatter_add(sk::zeros(device, {region_count}, values.dtype()), regions, values));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 5 || words.size() % 3 != 2) {
    std::fprintf(stderr, "usage: filter_and_aggregate AGGREGATE COLUMN (COLUMN TEST NUMBER)...\n");
    return 2;
  }
  try {
    run_query(words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
