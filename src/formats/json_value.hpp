#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stoker::formats {

/// A part of a JSON file. One of the wrong type is refused, with the file and the field's name.
class JsonValue {
 public:
  static JsonValue read(const std::filesystem::path& path);

  bool is_null() const;
  bool is_text() const;
  bool is_list() const;

  bool has(const std::string& key) const;
  JsonValue at(const std::string& key) const;
  /// Nothing for a field that is missing or null.
  std::optional<JsonValue> find(const std::string& key) const;
  std::vector<JsonValue> items() const;
  std::vector<std::pair<std::string, JsonValue>> fields() const;

  std::string text() const;
  bool flag() const;
  double number() const;
  std::int64_t integer(std::int64_t least = INT64_MIN, std::int64_t most = INT64_MAX) const;
  std::size_t size(std::int64_t least = 0) const;
  /// The value as JSON.
  std::string dump() const;

  /// An optional field, which is otherwise empty, false or 0.
  std::string text_or_empty(const std::string& key) const;
  bool flag_or_false(const std::string& key) const;
  std::size_t size_or_zero(const std::string& key) const;

  /// `problem` follows the field's name.
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  struct File;
  JsonValue(std::shared_ptr<const File> file, const nlohmann::json& value, std::string name)
      : file_(std::move(file)), value_(&value), name_(std::move(name)) {}
  void expect(bool holds, std::string_view wanted) const;

  std::shared_ptr<const File> file_;
  const nlohmann::json* value_;
  std::string name_;
};

/// The text in quotes, as JSON has it. A byte that is not UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

}  // namespace stoker::formats
