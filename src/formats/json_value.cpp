#include "formats/json_value.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/source_text.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace stoker::formats {
namespace {

constexpr std::size_t max_json_size = 64 * mib;
constexpr std::size_t max_json_values = 4'000'000;
// It bounds the recursion of all that walks the tree.
constexpr int max_json_depth = 64;

// A first pass that keeps nothing. The parser's callback could count too, but with one it takes
// quadratic time over a list of objects.
class JsonLimits final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit JsonLimits(std::string_view name) : name_(name) {}

  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(number_integer_t /*value*/) override { return count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count(); }
  bool string(string_t& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return count(); }
  bool key(string_t& /*name*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return count() && nest(1); }
  bool start_array(std::size_t /*size*/) override { return count() && nest(1); }
  bool end_object() override { return nest(-1); }
  bool end_array() override { return nest(-1); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view cause = error.what();
    bad_input("cannot read '{}': it is not whole JSON:{}", name_,
              cause.substr(cause.find(']') + 1, 200));
  }

 private:
  bool count() {
    if (++values_ <= max_json_values) return true;
    bad_input("cannot read '{}': it is over the limit of {} values", name_, max_json_values);
  }

  bool nest(int step) {
    depth_ += step;
    if (depth_ <= max_json_depth) return true;
    bad_input("cannot read '{}': it nests over {} deep", name_, max_json_depth);
  }

  std::string_view name_;
  std::size_t values_ = 0;
  int depth_ = 0;
};

}  // namespace

struct JsonValue::File {
  std::string path;
  nlohmann::json root;
};

JsonValue JsonValue::read(const std::filesystem::path& path) {
  const std::string name = path.string();
  const std::string text = plain_text(read_file(path, max_json_size), name);
  JsonLimits limits(name);
  nlohmann::json::sax_parse(text, &limits);
  auto file = std::make_shared<const File>(File{name, nlohmann::json::parse(text)});
  const nlohmann::json& root = file->root;
  return {std::move(file), root, ""};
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
  // Some tools write every number as a float. Beyond 2^53 one may have been rounded.
  const double real = value_->is_number_float() ? value_->get<double>() : 0.5;
  expect(value_->is_number_integer() || (real == std::trunc(real) && std::abs(real) < 0x1p53),
         "an integer");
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

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace stoker::formats
