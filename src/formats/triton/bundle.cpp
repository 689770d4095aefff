// The bundle format, which docs/triton.md describes.

#include <algorithm>

#include "formats/json_value.hpp"
#include "formats/triton/entry.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace stoker::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t newest_bundle_version = 1;

// Links are followed, so that none leads out either.
fs::path entry_within(const fs::path& root, const JsonValue& name) {
  const fs::path relative = name.text();
  if (relative.extension() != ".json") name.refuse("must name a .json file");
  std::error_code unknown;
  const fs::path real_root = fs::canonical(root.empty() ? "." : root, unknown);
  for (const char* extension : triton_extensions) {
    const fs::path file = fs::path(relative).replace_extension(extension);
    const fs::path inside =
        fs::weakly_canonical(real_root / file, unknown).lexically_relative(real_root);
    if (relative.is_absolute() || inside.empty() || *inside.begin() == "..") {
      name.refuse(fmt::format("leads to '{}', which is outside the bundle", file.string()));
    }
  }
  return root / relative;
}

triton::Parameter folded_parameter(const JsonValue& value) {
  if (value.is_null()) return {.type = "None", .kind = triton::ParameterKind::none};
  value.integer(1, 1);
  return {.type = "1", .kind = triton::ParameterKind::one};
}

// Python's type, such as "*u8" or "i32", has the sign that the IR lacks.
void take_sign(triton::Parameter& parameter, std::string_view type) {
  type.remove_prefix(std::min(type.find_first_not_of("*k"), type.size()));
  if (!parameter.signless || !(type.starts_with('u') || type.starts_with('i'))) return;
  parameter.signless = false;
  parameter.dtype = integer_dtype(size_of(parameter.dtype), type[0] == 'i');
  parameter.type =
      fmt::format("{}{}{}", parameter.kind == triton::ParameterKind::pointer ? "*" : "", type[0],
                  8 * size_of(parameter.dtype));
}

std::vector<triton::Parameter> all_parameters(const JsonValue& list,
                                              std::span<const triton::Parameter> compiled) {
  std::vector<triton::Parameter> all;
  std::size_t passed = 0;
  for (const JsonValue& item : list.items()) {
    if (item.has("value")) {
      all.push_back(folded_parameter(item.at("value")));
    } else if (++passed <= compiled.size()) {
      take_sign(all.emplace_back(compiled[passed - 1]), item.at("type").text());
    } else {
      continue;
    }
    all.back().name = item.at("name").text();
  }
  if (passed != compiled.size()) {
    list.refuse(
        fmt::format("passes {} arguments, but the entry takes {}", passed, compiled.size()));
  }
  return all;
}

// Integers are left out, as their width and folding follow from their values.
std::string other_types(const triton::Variant& variant) {
  return join(variant.parameters, ",", [](const triton::Parameter& parameter) {
    using Kind = triton::ParameterKind;
    if (parameter.kind == Kind::descriptor) return std::string(name_of(parameter.dtype));
    const bool is_number = parameter.kind == Kind::one ||
                           (parameter.kind == Kind::scalar && is_integer(parameter.dtype));
    return is_number ? "" : parameter.type;
  });
}

void read_rules(const JsonValue& json, triton::Variant& variant, TritonRules& rules) {
  if (const auto grid = json.find("grid")) {
    for (const JsonValue& axis : grid->items()) rules.grid.emplace_back(axis, variant.parameters);
    if (rules.grid.empty() || rules.grid.size() > 3) grid->refuse("must have one to three sizes");
    variant.grid = join(rules.grid, ", ", &TritonRule::text);
  }
  if (const auto where = json.find("where")) {
    variant.where = rules.where.emplace(*where, variant.parameters).text();
  }
  if (const auto keys = json.find("tuned_for")) {
    variant.tuned_for = rules.tuned_for.emplace(*keys, variant.parameters).text();
  }
  variant.fallback = json.flag_or_false("fallback");
}

TritonEntry read_bundled_entry(const fs::path& root, const JsonValue& json) {
  TritonEntry entry = read_triton_entry(entry_within(root, json.at("entry")));
  triton::Variant& variant = entry.variant;
  variant.name = json.at("kernel").text();
  variant.parameters = all_parameters(json.at("parameters"), variant.parameters);
  for (const char* group : {"constants", "tuned"}) {
    for (const auto& [name, value] : json.at(group).fields())
      variant.constants[name] = value.text();
  }
  TritonRules& rules = entry.rules.emplace();
  read_rules(json, variant, rules);
  rules.family = hash_of({variant.target, other_types(variant), json.at("constants").dump()});
  entry.program = hash_of({rules.family, json.at("tuned").dump()});
  return entry;
}

}  // namespace

TritonEntries read_triton_bundle(const fs::path& manifest, std::string_view name) {
  const JsonValue json = JsonValue::read(manifest);
  if (json.at("format").text() != "stoker-triton-bundle") json.refuse("is not a Stoker bundle");
  if (const std::int64_t version = json.at("version").integer(1); version > newest_bundle_version) {
    fail(ErrorCode::unsupported,
         "cannot read '{}': it is a bundle of version {}, and this Stoker reads up to version {}; "
         "use a newer Stoker",
         manifest.string(), version, newest_bundle_version);
  }
  const auto is_wanted = [&](const JsonValue& variant) {
    bool wanted = true;  // One with no name is read, so that its fault is reported.
    ignoring_errors([&] { wanted = name.empty() || variant.at("kernel").text() == name; });
    return wanted;
  };
  TritonEntries found;
  for (const JsonValue& variant : json.at("variants").items()) {
    if (is_wanted(variant))
      found.add([&] { return read_bundled_entry(manifest.parent_path(), variant); });
  }
  return found;
}

}  // namespace stoker::formats
