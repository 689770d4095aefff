// A probe's page: what each hardware unit did, and when.

#include <algorithm>
#include <cmath>

#include "bench/report/chart.hpp"
#include "bench/report/html.hpp"
#include "stoker/probe.hpp"
#include "stoker/report.hpp"

namespace stoker::bench {
namespace {

// A launch can have millions of threads, so a unit's line shows how many of them ran in each of
// these columns, which also bounds the page's size.
constexpr std::size_t timeline_columns = 480;
constexpr int timeline_shades = 8;
constexpr double timeline_width = 1120;

using Occupancy = std::vector<double>;

// For each unit, the mean number of threads in each column.
std::vector<Occupancy> occupancy_of(const ProbeResult& probe, double seconds) {
  std::vector<Occupancy> units(probe.units.size(), Occupancy(timeline_columns));
  for (const ProbeRecord& record : probe.records) {
    if (record.unit >= units.size()) continue;
    const double start = std::max(0.0, record.start / seconds * timeline_columns);
    const double end = record.end / seconds * timeline_columns;
    for (auto column = static_cast<std::size_t>(start); column < timeline_columns; ++column) {
      const auto left = static_cast<double>(column);
      if (left >= end) break;
      units[record.unit][column] += std::min(end, left + 1) - std::max(start, left);
    }
  }
  return units;
}

// Neighbouring columns of one shade are one rectangle. Its units are columns and lines.
std::string lane_of(const Occupancy& unit, double fullest) {
  const auto shade = [&](std::size_t column) {
    return static_cast<int>(std::ceil(unit[column] / fullest * timeline_shades - 1e-6));
  };
  std::string lane;
  for (std::size_t start = 0, end = 0; start < unit.size(); start = end) {
    while (end < unit.size() && shade(end) == shade(start)) ++end;
    if (shade(start) == 0) continue;
    lane += fmt::format(R"(<rect x="{}" width="{}" height=".8" opacity="{:.2f}"/>)", start,
                        end - start, 0.1 + 0.9 * shade(start) / timeline_shades);
  }
  return lane;
}

std::string timeline_card(const ProbeResult& probe) {
  if (probe.records.empty() || probe.units.empty()) return "";
  const double seconds = std::ranges::max(probe.records, {}, &ProbeRecord::end).end;
  if (!(seconds > 0)) return "";
  const std::vector<Occupancy> units = occupancy_of(probe, seconds);
  double fullest = 1;
  for (const Occupancy& unit : units) fullest = std::max(fullest, std::ranges::max(unit));

  std::size_t longest_name = 0;
  for (const ProbeUnit& unit : probe.units) longest_name = std::max(longest_name, unit.name.size());
  const double left = std::min(16 + 7 * static_cast<double>(longest_name), timeline_width / 3);
  const double width = timeline_width - left - 24;
  const double line = std::clamp(std::floor(660 / static_cast<double>(units.size())), 4.0, 40.0);
  const double bottom = line * static_cast<double>(units.size()) + 12;

  const bool is_long = seconds >= 2e-3;
  const Axis time(Axis::linear, 0, seconds * (is_long ? 1e3 : 1e6), is_long ? "ms" : "us");
  std::string svg = fmt::format(
      "<svg class=\"timeline\" viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"Timeline\">\n",
      timeline_width, bottom + 24);
  for (const double tick : time.ticks) {
    svg += fmt::format(
        "<path class=\"grid\" d=\"M{0:.1f},6V{1}\"/>"
        "<text x=\"{0:.1f}\" y=\"{1}\" dy=\"16\" text-anchor=\"middle\">{2} {3}</text>\n",
        left + width * time.place(tick), bottom, time.tick_text(tick), time.title);
  }
  const auto lines_per_name = static_cast<std::size_t>(std::ceil(16 / line));
  for (std::size_t i = 0; i < units.size(); ++i) {
    const double top = 12 + line * static_cast<double>(i);
    const std::string name = html::escaped(probe.units[i].name);
    if (i % lines_per_name == 0) {
      svg += fmt::format(R"(<text x="{}" y="{}" dy="4" text-anchor="end">{}</text>)", left - 8,
                         top + 0.4 * line, name);
    }
    svg += fmt::format(
        "<g class=\"unit c0\" transform=\"translate({} {}) scale({:.4f} "
        "{})\"><title>{}</title>{}</g>\n",
        left, top, width / timeline_columns, line, name, lane_of(units[i], fullest));
  }
  return html::card("Timeline",
                    fmt::format("the last launch; full colour is {:.0f} at once on one {}", fullest,
                                probe.unit_kind),
                    {}, svg + "</svg>\n");
}

Table levels_table(const ProbeResult& probe) {
  Table table{{{"level"}, {"seen", true}, {"claimed by the driver", true}}};
  for (const ProbeLevel& level : probe.levels) {
    table.rows.push_back({level.name, std::to_string(level.seen),
                          level.claimed > 0 ? std::to_string(level.claimed) : "not said"});
  }
  return table;
}

Table units_table(const ProbeResult& probe) {
  Table table{{{"unit"}, {"samples", true}, {"busy in the mean launch", true}}};
  for (const ProbeUnit& unit : probe.units)
    table.rows.push_back(
        {unit.name, std::to_string(unit.samples), time_text(unit.busy_seconds * 1e6)});
  return table;
}

}  // namespace

std::string to_html(const ProbeResult& probe) {
  html::Page page{
      .title = probe.kernel,
      .subtitle = fmt::format("Probed on {}, in {} launches", probe.device, probe.launches),
      .tiles = {{time_text(probe.kernel_seconds * 1e6), "a launch"}}};
  if (!probe.has_counter) {
    page.remarks.emplace_back("The device has no cycle counter that the probe can read.");
    return html::document(page);
  }
  page.tiles.insert(page.tiles.end(),
                    {{std::to_string(probe.units.size()), probe.unit_kind + "s seen"},
                     {fmt::format("{} \u00b1 {}", figure_text(probe.mean_cycles),
                                  figure_text(probe.spread_cycles)),
                      fmt::format("cycles a thread, at {:.0f} MHz", probe.clock_mhz)},
                     {fmt::format("{:.1f}%", 100 * probe.imbalance), "load imbalance"},
                     {fmt::format("{} of {}", probe.bad_samples, probe.samples), "samples bad"}});
  page.body =
      timeline_card(probe) + html::table(levels_table(probe)) + html::table(units_table(probe));
  return html::document(page);
}

}  // namespace stoker::bench
