// CSV as RFC 4180 has it.

#include <cmath>

#include "bench/report/fields.hpp"
#include "bench/report/wording.hpp"
#include "stoker/report.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

std::string csv_cell(const std::string& text) {
  // A spreadsheet runs a cell that starts like a formula, even in quotes.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool is_formula =
      first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string::npos;
  std::string cell = is_formula ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  // Some spreadsheets also split at semicolons and tabs.
  return cell.find_first_of("\",;\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string csv_cell(double number) { return fmt::format("{}", number); }
std::string csv_cell(bool flag) { return flag ? "true" : "false"; }
std::string csv_cell(Status status) { return std::string(name_of(status)); }
std::string csv_cell(const std::vector<double>& numbers) {
  return join(numbers, " ", [](double number) { return csv_cell(number); });
}

std::string csv_cell(const Row& row, const Field& field) {
  if (std::holds_alternative<double Row::*>(field.member) && !has_figures(row)) return "";
  return std::visit([&](auto member) { return csv_cell(row.*member); }, field.member);
}

}  // namespace

std::string to_csv(const Results& results) {
  std::string text = join(row_fields, ",", &Field::name) + ",device,name\r\n";
  for (const Row& row : results.rows) {
    text += join(row_fields, ",", [&](const Field& field) { return csv_cell(row, field); });
    text += fmt::format(",{},{}\r\n", csv_cell(results.device), csv_cell(results.name));
  }
  return text;
}

}  // namespace stoker::bench
