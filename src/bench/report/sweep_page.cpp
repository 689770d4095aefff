// A sweep's page: rate against size for each operation, a roofline, and the table.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "bench/report/chart.hpp"
#include "bench/report/html.hpp"
#include "stoker/report.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

struct RowGroup {
  std::string name;
  std::vector<const Row*> rows{};
};

// In the order of first appearance.
std::vector<RowGroup> grouped(const std::vector<const Row*>& rows, const auto& name_for) {
  std::vector<RowGroup> groups;
  for (const Row* row : rows) {
    const std::string name = name_for(*row);
    auto group = std::ranges::find(groups, name, &RowGroup::name);
    if (group == groups.end()) group = groups.insert(group, RowGroup{name});
    group->rows.push_back(row);
  }
  return groups;
}

std::string series_name(const Row& row) {
  return row.kernel == "stoker" ? row.op : fmt::format("{} ({})", row.op, row.kernel);
}

// A kernel has the same colour in every chart.
std::size_t series_number(const std::vector<RowGroup>& series, const RowGroup& part) {
  const auto found = std::ranges::find(series, series_name(*part.rows.front()), &RowGroup::name);
  return static_cast<std::size_t>(found - series.begin());
}

std::vector<double> sizes_in(const Row& row) {
  std::vector<double> sizes;
  const char* const end = row.shape.data() + row.shape.size();
  for (const char* next = row.shape.data();; ++next) {
    std::size_t size = 0;
    next = std::from_chars(next, end, size).ptr;
    sizes.push_back(std::max(1.0, static_cast<double>(size)));
    if (next == end) return sizes;
  }
}

// The one number that tells a chart's shapes apart.
struct SizeRule {
  std::string title;
  std::optional<std::size_t> axis{};  ///< With none, it is the product of all.

  double operator()(const Row& row) const {
    const std::vector<double> sizes = sizes_in(row);
    double product = 1;
    for (const double size : sizes) product *= size;
    return axis ? sizes[*axis] : product;
  }
};

// Finds a pattern such as "4096 x N" or "N x N x N".
SizeRule size_rule(const std::vector<const Row*>& rows) {
  const std::vector<double> first = sizes_in(*rows.front());
  SizeRule product{first.size() == 1 ? "elements" : "product of the sizes"};
  std::vector<bool> varies(first.size());
  for (const Row* row : rows) {
    const std::vector<double> sizes = sizes_in(*row);
    if (sizes.size() != first.size()) return {"product of the sizes"};
    for (std::size_t i = 0; i < sizes.size(); ++i) varies[i] = varies[i] || sizes[i] != first[i];
  }
  const auto axis = static_cast<std::size_t>(std::ranges::find(varies, true) - varies.begin());
  if (first.size() == 1 || axis == first.size()) return product;
  std::vector<std::string> pattern;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const auto follows = [&](const Row* row) { return sizes_in(*row)[i] == sizes_in(*row)[axis]; };
    if (varies[i] && !std::ranges::all_of(rows, follows)) return product;
    pattern.push_back(varies[i] ? "N" : fmt::format("{:.0f}", first[i]));
  }
  return {"N, in " + join(pattern, " \u00d7 "), axis};
}

std::string tip_of(const Row& row) {
  return fmt::format("{}: {} {}, {}", title_of(row), figure_text(row.rate), row.unit,
                     time_text(row.device_us));
}

std::string label_of(const Limit& limit) { return limit.name + ", " + rate_text(limit); }

std::string rate_card(const Results& results, const std::vector<RowGroup>& series,
                      const std::vector<const Row*>& rows) {
  const Row& first = *rows.front();
  const auto limit = std::ranges::find(results.limits, first.share_of, &Limit::name);
  const double ceiling =
      limit == results.limits.end() ? 0 : limit->rate / (first.unit == "TFLOP/s" ? 1e3 : 1);
  const SizeRule size_of = size_rule(rows);
  const auto [least, most] =
      std::ranges::minmax(rows, {}, [&](const Row* row) { return size_of(*row); });
  const double highest = std::max(ceiling, std::ranges::max(rows, {}, &Row::rate)->rate);
  Chart chart({Axis::powers_of_two, size_of(*least), size_of(*most), size_of.title},
              {Axis::linear, 0, 1.1 * highest, first.unit});
  if (ceiling > 0)
    chart.add_limit({chart.x().low, ceiling}, {chart.x().high, ceiling}, label_of(*limit));

  std::vector<html::KeyEntry> key;
  for (const RowGroup& kernel : grouped(rows, [](const Row& row) { return row.kernel; })) {
    std::vector<Point> points;
    points.reserve(kernel.rows.size());
    for (const Row* row : kernel.rows) points.push_back({size_of(*row), row->rate, tip_of(*row)});
    std::ranges::sort(points, {}, &Point::x);
    key.push_back({series_number(series, kernel), kernel.name});
    chart.add_curve(key.back().series, points);
  }
  return html::card(first.op, first.dtype, key,
                    chart.svg("rate", first.op + ": rate against size"));
}

std::string roofline_card(const Results& results, const std::vector<RowGroup>& series,
                          std::vector<const Row*> rows) {
  std::erase_if(rows, [](const Row* row) { return row->flops <= 0 || row->bytes <= 0; });
  const auto copy = std::ranges::find(results.limits, "GB/s", &Limit::unit);
  std::vector<Limit> peaks = results.limits;
  std::erase_if(peaks,
                [](const Limit& limit) { return limit.unit != "GFLOP/s" || !(limit.rate > 0); });
  if (rows.empty() || peaks.empty() || copy == results.limits.end() || !(copy->rate > 0)) return "";

  const auto intensity = [](const Row* row) { return row->flops / row->bytes; };
  const auto gflops = [](const Row* row) { return row->flops / row->device_us / 1e3; };
  const auto [sparse, dense] = std::ranges::minmax(rows, {}, intensity);
  const auto [slow, fast] = std::ranges::minmax(rows, {}, gflops);
  const double top = std::ranges::max(peaks, {}, &Limit::rate).rate;
  const double left = std::min(intensity(sparse), top / copy->rate / 10) / 2;
  // The peaks' labels need room to the right of the ridge.
  const double ridge = top / copy->rate;
  const double right = std::max(2 * intensity(dense), ridge * std::pow(ridge / left, 0.6));
  const double bottom = std::min(gflops(slow), copy->rate * left) / 2;
  const double unit = top >= 1e4 ? 1e3 : 1;
  Chart chart({Axis::powers_of_ten, left, right, "FLOP per byte"},
              {Axis::powers_of_ten, bottom / unit, 2 * std::max(top, gflops(fast)) / unit,
               unit > 1 ? "TFLOP/s" : "GFLOP/s"});
  chart.add_limit({ridge, top / unit}, {left, copy->rate * left / unit}, label_of(*copy));
  for (const Limit& peak : peaks) {
    chart.add_limit({right, peak.rate / unit},
                    {std::max(left, peak.rate / copy->rate), peak.rate / unit}, label_of(peak));
  }

  std::vector<html::KeyEntry> key;
  for (const RowGroup& group : grouped(rows, series_name)) {
    std::vector<Point> points;
    points.reserve(group.rows.size());
    for (const Row* row : group.rows)
      points.push_back({intensity(row), gflops(row) / unit, tip_of(*row)});
    key.push_back({series_number(series, group), group.name});
    chart.add_dots(key.back().series, points);
  }
  return html::card("Roofline", "", key, chart.svg("roofline", "Roofline"));
}

}  // namespace

std::string to_html(const Results& results) {
  std::vector<const Row*> measured;
  std::vector<std::string_view> statuses;
  for (const Row& row : results.rows) {
    if (row.status == Status::ok && row.device_us > 0) measured.push_back(&row);
    statuses.push_back(name_of(row.status));
  }
  html::Page page{
      .title = results.name,
      .subtitle = fmt::format("Stoker {} on {}, driver {}, {} cache, {:.10}", results.stoker,
                              results.device, results.driver, results.cache, results.date),
      .remarks = remarks_on(results)};
  for (const Limit& limit : results.limits) page.tiles.push_back({rate_text(limit), limit.name});
  page.tiles.push_back(
      {fmt::format("{} of {}", measured.size(), results.rows.size()), "rows checked right"});
  const std::vector<RowGroup> series = grouped(measured, series_name);
  const auto chart_of = [](const Row& row) { return row.op + '\n' + row.dtype; };
  for (const RowGroup& group : grouped(measured, chart_of))
    page.body += rate_card(results, series, group.rows);
  page.body += roofline_card(results, series, measured) + html::table(table_of(results), statuses);
  return html::document(page);
}

}  // namespace stoker::bench
