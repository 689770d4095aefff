#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "bench/report/fields.hpp"
#include "bench/report/wording.hpp"
#include "formats/json_value.hpp"
#include "stoker/compare.hpp"
#include "stoker/report.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

using Json = nlohmann::ordered_json;
using formats::JsonValue;

// A kernel's name need not be UTF-8.
std::string dumped(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json stored(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json stored(Status status) { return name_of(status); }
Json stored(const auto& value) { return value; }

Json stored(const Row& row) {
  Json value;
  for (const Field& field : row_fields) {
    Json cell = std::visit([&](auto member) { return stored(row.*member); }, field.member);
    value[field.name] = cell.is_number() && !has_figures(row) ? Json() : std::move(cell);
  }
  return value;
}

void read_into(std::string& text, const JsonValue& value) { text = value.text(); }
void read_into(bool& flag, const JsonValue& value) { flag = value.flag(); }

void read_into(double& number, const JsonValue& value) {
  number = value.number();
  if (number < 0) value.refuse(fmt::format("is {}, but cannot be negative", number));
}

void read_into(std::vector<double>& times, const JsonValue& value) {
  for (const JsonValue& item : value.items()) {
    read_into(times.emplace_back(), item);
    if (times.back() == 0) item.refuse("is 0, which is no time");
  }
}

void read_into(Status& status, const JsonValue& value) {
  const auto* const name = std::ranges::find(status_names, value.text());
  if (name == status_names.end()) value.refuse("must be one of " + join(status_names, ", "));
  status = static_cast<Status>(name - status_names.begin());
}

void read_field(auto& target, const JsonValue& object, const char* name) {
  if (const auto value = object.find(name)) read_into(target, *value);
}

std::vector<JsonValue> items_or_none(const JsonValue& object, const char* name) {
  return object.find(name) ? object.at(name).items() : std::vector<JsonValue>{};
}

Row read_row(const JsonValue& value) {
  Row row{.op = value.at("op").text()};
  for (const Field& field : row_fields)
    std::visit([&](auto member) { read_field(row.*member, value, field.name); }, field.member);
  if (row.status == Status::ok && !has_figures(row)) value.refuse("has no time in 'device_us'");
  // JSON has no number for the error of a result that is NaN.
  if (has_figures(row) && row.status == Status::failed && !value.find("error")) row.error = NAN;
  return row;
}

void check_version(const JsonValue& root) {
  if (root.is_list() || !root.has("version"))
    root.refuse("has no 'version', so it holds no results; make them with `stoker bench --json`");
  const std::int64_t version = root.at("version").integer(1);
  if (version <= json_version) return;
  root.refuse(fmt::format(
      "has version {} of the format, and this Stoker opens up to version {}; use a newer Stoker",
      version, json_version));
}

}  // namespace

std::string to_json(const Results& results) {
  Json root{{"version", json_version},      {"device", results.device},
            {"name", results.name},         {"driver", results.driver},
            {"stoker", results.stoker},     {"tuning", stored(results.tuning)},
            {"date", results.date},         {"cache", results.cache},
            {"seconds", results.seconds},   {"interrupted", results.interrupted},
            {"notes", remarks_on(results)}, {"limits", Json::array()},
            {"controls", Json::array()},    {"rows", Json::array()}};
  for (const Limit& limit : results.limits)
    root["limits"].push_back({{"name", limit.name}, {"rate", limit.rate}, {"unit", limit.unit}});
  for (const Control& control : results.controls)
    root["controls"].push_back({{"name", control.name}, {"rounds_us", control.rounds_us}});
  for (const Row& row : results.rows) root["rows"].push_back(stored(row));
  return dumped(root);
}

Results load_results(const std::filesystem::path& path) {
  const JsonValue root = JsonValue::read(path);
  check_version(root);
  Results results{.device = root.at("device").text(),
                  .name = root.text_or_empty("name"),
                  .driver = root.text_or_empty("driver"),
                  .stoker = root.text_or_empty("stoker"),
                  .tuning = root.text_or_empty("tuning"),
                  .date = root.text_or_empty("date"),
                  .cache = root.text_or_empty("cache"),
                  .interrupted = root.flag_or_false("interrupted")};
  read_field(results.seconds, root, "seconds");
  for (const JsonValue& limit : items_or_none(root, "limits")) {
    results.limits.push_back(
        {limit.at("name").text(), limit.at("rate").number(), limit.at("unit").text()});
  }
  for (const JsonValue& control : items_or_none(root, "controls")) {
    results.controls.push_back({control.at("name").text()});
    read_into(results.controls.back().rounds_us, control.at("rounds_us"));
  }
  std::set<RowKey> seen;
  for (const JsonValue& value : root.at("rows").items()) {
    const Row& row = results.rows.emplace_back(read_row(value));
    if (!seen.insert(key_of(row)).second)
      value.refuse(fmt::format("repeats {}; keep one of them", title_of(row)));
  }
  return results;
}

std::string to_json(const Comparison& comparison) {
  Json rows = Json::array();
  for (const Change& change : comparison.rows) {
    const auto if_given = [](bool given, double value) { return given ? Json(value) : Json(); };
    const bool compared = change.verdict <= Verdict::slower;
    rows.push_back({{"op", change.row.op},
                    {"kernel", change.row.kernel},
                    {"dtype", change.row.dtype},
                    {"shape", change.row.shape},
                    {"verdict", name_of(change.verdict)},
                    {"old_us", if_given(change.old_us > 0, change.old_us)},
                    {"new_us", if_given(change.new_us > 0, change.new_us)},
                    {"change", if_given(compared, change.change)},
                    {"noise", if_given(compared, change.noise)},
                    {"note", stored(change.note)}});
  }
  return dumped({{"passed", comparison.passed()},
                 {"failure", stored(comparison.failure)},
                 {"notes", comparison.notes},
                 {"rows", rows}});
}

}  // namespace stoker::bench
