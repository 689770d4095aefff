#include "formats/json_value.hpp"

#include <nlohmann/json.hpp>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace stoker::formats {

struct JsonValue::File {
  std::string path;
  nlohmann::json root;
};

JsonValue JsonValue::read(const std::filesystem::path& path) {
  // It bounds the recursion of all that walks the tree.
  constexpr int deepest = 64;
  const auto limit_depth = [&](int depth, auto /*event*/, const auto& /*value*/) {
    if (depth > deepest)
      bad_input("cannot read '{}': it nests over {} deep", path.string(), deepest);
    return true;
  };
  const std::string text = read_file(path, 64 * mib);
  try {
    auto file =
        std::make_shared<const File>(File{path.string(), nlohmann::json::parse(text, limit_depth)});
    const nlohmann::json& root = file->root;
    return {std::move(file), root, ""};
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    bad_input("cannot read '{}': it is not whole JSON:{}", path.string(),
              cause.substr(cause.find(']') + 1, 200));
  }
}

void JsonValue::refuse(std::string_view problem) const {
  bad_input("cannot read '{}': {} {}", file_->path, name_.empty() ? "it" : name_, problem);
}

void JsonValue::expect(bool holds, std::string_view wanted) const {
  if (!holds) refuse(fmt::format("must be {}, not {:.60}", wanted, dump()));
}

std::string JsonValue::dump() const { return value_->dump(); }
bool JsonValue::is_null() const { return value_->is_null(); }
bool JsonValue::is_text() const { return value_->is_string(); }
bool JsonValue::is_list() const { return value_->is_array(); }

bool JsonValue::has(const std::string& key) const {
  expect(value_->is_object(), "an object");
  return value_->contains(key);
}

JsonValue JsonValue::at(const std::string& key) const {
  if (!has(key)) refuse(fmt::format("has no field '{}'", key));
  return {file_, value_->at(key), name_.empty() ? key : name_ + "." + key};
}

std::optional<JsonValue> JsonValue::find(const std::string& key) const {
  if (!has(key) || value_->at(key).is_null()) return std::nullopt;
  return at(key);
}

std::vector<JsonValue> JsonValue::items() const {
  expect(is_list(), "a list");
  std::vector<JsonValue> all;
  for (const nlohmann::json& item : *value_) {
    all.push_back({file_, item, fmt::format("{}[{}]", name_, all.size())});
  }
  return all;
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::fields() const {
  expect(value_->is_object(), "an object");
  std::vector<std::pair<std::string, JsonValue>> all;
  for (const auto& field : value_->items()) all.emplace_back(field.key(), at(field.key()));
  return all;
}

std::string JsonValue::text() const {
  expect(is_text(), "a string");
  return value_->get<std::string>();
}

bool JsonValue::flag() const {
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

double JsonValue::number() const {
  expect(value_->is_number(), "a number");
  return value_->get<double>();
}

std::int64_t JsonValue::integer(std::int64_t least, std::int64_t most) const {
  expect(value_->is_number_integer(), "an integer");
  const auto number = value_->get<std::int64_t>();
  const bool wrapped = value_->is_number_unsigned() && number < 0;
  if (wrapped || number < least || number > most) {
    expect(false, fmt::format("from {} to {}", least, most));
  }
  return number;
}

std::size_t JsonValue::size(std::int64_t least) const {
  return static_cast<std::size_t>(integer(least, INT32_MAX));
}

std::string JsonValue::text_or_empty(const std::string& key) const {
  return find(key) ? at(key).text() : "";
}

bool JsonValue::flag_or_false(const std::string& key) const { return find(key) && at(key).flag(); }

std::size_t JsonValue::size_or_zero(const std::string& key) const {
  return find(key) ? at(key).size() : 0;
}

}  // namespace stoker::formats
