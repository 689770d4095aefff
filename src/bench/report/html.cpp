#include "bench/report/html.hpp"

#include <map>

namespace stoker {

const std::map<std::string, std::string>& report_files();

namespace bench::html {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

std::string document(const Page& page) {
  std::string tiles;
  for (const Tile& tile : page.tiles)
    tiles += fmt::format("<div><b>{}</b>{}</div>", escaped(tile.value), escaped(tile.label));
  std::string remarks;
  for (const std::string& remark : page.remarks)
    remarks += fmt::format("<p class=\"remark\">{}</p>\n", escaped(remark));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} - Stoker</title>
<style>
{1}</style>
</head>
<body>
<header><div><h1>{0}</h1><p>{2}</p></div><div class="tiles">{3}</div></header>
{4}<main>
{5}</main>
</body>
</html>
)",
                     escaped(page.title), report_files().at("style.css"), escaped(page.subtitle),
                     tiles, remarks, page.body);
}

std::string card(std::string_view title, std::string_view detail,
                 const std::vector<KeyEntry>& entries, std::string_view svg) {
  std::string key;
  for (const auto& [series, name] : entries)
    key += fmt::format("<li><i class=\"{}\"></i>{}</li>", colour(series), escaped(name));
  return fmt::format(
      "<figure><figcaption><h2>{}</h2><span>{}</span><ul>{}</ul></figcaption>\n{}</figure>\n",
      escaped(title), escaped(detail), key, svg);
}

std::string table(const Table& table, const std::vector<std::string_view>& classes) {
  const auto cell = [&](std::string_view tag, std::size_t column, std::string_view text) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       table.columns[column].is_figure ? " class=\"figure\"" : "", escaped(text));
  };
  std::string text = "<section><table>\n<thead><tr>";
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    text += cell("th", i, table.columns[i].title);
  text += "</tr></thead>\n<tbody>\n";
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    text += classes.empty() ? "<tr>" : fmt::format("<tr class=\"{}\">", classes[row]);
    for (std::size_t i = 0; i < table.rows[row].size(); ++i)
      text += cell("td", i, table.rows[row][i]);
    text += "</tr>\n";
  }
  return text + "</tbody></table></section>\n";
}

}  // namespace bench::html
}  // namespace stoker
