#include "bench/report/wording.hpp"

#include <algorithm>
#include <cmath>

#include "bench/report/fields.hpp"
#include "support/text.hpp"

namespace stoker::bench {

std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

std::string title_of(const Row& row) {
  return fmt::format("{} {} {} ({})", row.op, row.dtype, row.shape, row.kernel);
}

std::string figure_text(double value) {
  if (value == 0) return "0";
  if (!(value >= 99.95)) return fmt::format("{:#.3g}", value);
  std::string digits = fmt::format("{:.0f}", value);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string time_text(double microseconds) {
  if (microseconds >= 1e6) return figure_text(microseconds / 1e6) + " s";
  if (microseconds >= 1e3) return figure_text(microseconds / 1e3) + " ms";
  return figure_text(microseconds) + " us";
}

std::string rate_text(const Limit& limit) {
  if (limit.unit == "GFLOP/s" && limit.rate >= 1e4)
    return figure_text(limit.rate / 1e3) + " TFLOP/s";
  return figure_text(limit.rate) + ' ' + limit.unit;
}

std::vector<std::string> remarks_on(const Results& results) {
  std::vector<std::string> remarks;
  const auto remark = [&](std::string_view words, const auto& holds) {
    const auto count = std::ranges::count_if(results.rows, holds);
    if (count > 0)
      remarks.push_back(fmt::format("{} of {} rows {}", count, results.rows.size(), words));
  };
  const auto has = [](Status status) {
    return [status](const Row& row) { return row.status == status; };
  };
  remark("FAILED.", has(Status::failed));
  remark("skipped for lack of memory.", has(Status::skipped));
  remark("thinned out to finish in time; name their shapes, or lift the time limit, to get them.",
         has(Status::thinned));
  remark("measured while the device was throttled.", std::mem_fn(&Row::throttled));
  if (!results.tuning.empty()) remarks.push_back("Tuned: " + results.tuning + ".");
  if (results.interrupted) remarks.emplace_back("Interrupted: these are the rows done so far.");
  return remarks;
}

Table table_of(const Results& results) {
  Table table{{{"op"},
               {"kernel"},
               {"dtype"},
               {"shape", true},
               {"device", true},
               {"spread", true},
               {"round trip", true},
               {"rate", true},
               {"share", true},
               {"error", true},
               {"check"}}};
  for (const Row& row : results.rows) {
    const std::string kernel = row.path.empty() ? row.kernel : row.kernel + '/' + row.path;
    std::vector<std::string> cells{row.op, kernel, row.dtype, row.shape};
    if (has_figures(row)) {
      cells.insert(cells.end(),
                   {time_text(row.device_us), fmt::format("{:.1f}%", 100 * row.spread),
                    time_text(row.round_trip_us), figure_text(row.rate) + ' ' + row.unit,
                    row.share_of.empty() ? "" : fmt::format("{:.0f}%", 100 * row.share),
                    row.error == 0 ? "0" : fmt::format("{:.1e}", row.error)});
    }
    cells.resize(table.columns.size());
    const std::string_view status = row.status == Status::failed ? "FAILED" : name_of(row.status);
    cells.back() = row.status == Status::ok ? row.check : fmt::format("{}: {}", status, row.reason);
    table.rows.push_back(std::move(cells));
  }
  return table;
}

}  // namespace stoker::bench
