// Tables for a terminal.

#include <algorithm>

#include "bench/report/wording.hpp"
#include "stoker/compare.hpp"
#include "stoker/report.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

// A control character in a name would move the cursor.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

std::string aligned(Table table) {
  auto& titles = *table.rows.emplace(table.rows.begin());
  for (const Column& column : table.columns) titles.emplace_back(column.title);
  std::vector<std::size_t> widths(table.columns.size());
  for (const auto& cells : table.rows) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const auto& cells : table.rows) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - cells[i].size(), ' ');
      line += table.columns[i].is_figure ? padding + cells[i] : cells[i] + padding;
      line += "  ";
    }
    text += printable(line.substr(0, line.find_last_not_of(' ') + 1)) + '\n';
  }
  return text;
}

std::string as_lines(const std::vector<std::string>& lines) {
  return join(lines, "", [](const std::string& line) { return printable(line) + '\n'; });
}

}  // namespace

std::string to_table(const Results& results) {
  Table table = table_of(results);
  // How rows were checked is too long for each line, so it becomes a footnote.
  std::vector<std::string> checks;
  std::vector<std::string> footnotes;
  for (std::size_t i = 0; i < results.rows.size(); ++i) {
    const Row& row = results.rows[i];
    if (row.status != Status::ok) continue;
    const auto index = std::ranges::find(checks, row.check) - checks.begin();
    if (index == std::ssize(checks)) {
      checks.push_back(row.check);
      footnotes.push_back(fmt::format("[{}] {}", index + 1, row.check));
    }
    table.rows[i].back() = fmt::format("ok [{}]", index + 1);
  }
  const std::string limits = join(
      results.limits, ", ", [](const Limit& limit) { return limit.name + ' ' + rate_text(limit); });
  return as_lines({results.device + "  " + results.name,
                   fmt::format("Shares are of: {}. The cache is {}.", limits, results.cache), ""}) +
         aligned(std::move(table)) + '\n' + as_lines(footnotes) + as_lines(remarks_on(results));
}

std::string to_table(const Comparison& comparison) {
  Table table{{{"op"},
               {"kernel"},
               {"dtype"},
               {"shape", true},
               {"old", true},
               {"new", true},
               {"change", true},
               {"noise", true},
               {"verdict"}}};
  for (const Change& change : comparison.rows) {
    const Row& row = change.row;
    const bool compared = change.verdict <= Verdict::slower;
    table.rows.push_back({row.op, row.kernel, row.dtype, row.shape,
                          change.old_us > 0 ? time_text(change.old_us) : "",
                          change.new_us > 0 ? time_text(change.new_us) : "",
                          compared ? fmt::format("{:+.1f}%", 100 * change.change) : "",
                          compared ? fmt::format("{:.1f}%", 100 * change.noise) : "",
                          fmt::format("{}{}{}", name_of(change.verdict),
                                      change.note.empty() ? "" : ": ", change.note)});
  }
  return aligned(std::move(table)) + '\n' + as_lines(comparison.notes) +
         (comparison.passed() ? "Passed.\n" : "Failed: " + comparison.failure + ".\n");
}

}  // namespace stoker::bench
