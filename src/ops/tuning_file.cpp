#include "ops/tuning_file.hpp"

#include <map>

#include "formats/json_value.hpp"
#include "runtime/modules/disk_cache.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace stoker {
namespace ops {
namespace {

/// What the winners hold for. It leaves out the id, so that a machine's like devices share a file.
std::map<std::string, std::string> tuning_identity(const Device& device) {
  const DeviceProperties& properties = device.properties();
  return {{"backend", std::string(device.backend())},
          {"device", fmt::format("{} ({}, {} compute units)", properties.name,
                                 name_of(properties.type), properties.compute_units)},
          {"driver", properties.driver_version},
          {"stoker", STOKER_VERSION}};
}

/// Empty if there is no cache folder.
std::filesystem::path tuning_path(const Device& device) {
  const std::filesystem::path root = runtime::cache_root();
  if (root.empty()) return {};
  auto identity = tuning_identity(device);
  const std::string hash = hash_of({identity["device"], identity["driver"]});
  return root / "tuning" / fmt::format("{}-{:.16}.json", device.backend(), hash);
}

std::vector<Setting> read_settings(const Device& device, const std::filesystem::path& path) {
  const auto root = formats::JsonValue::read(path);
  for (const auto& [key, text] : tuning_identity(device)) {
    // A name that is not UTF-8 was changed when it was written.
    const std::string found = formats::json_string(root.at(key).text());
    if (found != formats::json_string(text))
      root.at(key).refuse(fmt::format("is {:.80}, not {}", found, formats::json_string(text)));
  }
  const ParameterValues usual = usual_values(device);
  std::vector<Setting> settings;
  for (const auto& [name, value] : root.at("parameters").fields()) {
    const std::size_t index = parameter_index(name);
    if (index == usual.size()) value.refuse("is no parameter");
    if (!tunable_parameters[index].allows(value.size()))
      value.refuse(fmt::format("is {}, which is not among its candidates", value.size()));
    settings.push_back({name, value.size(), usual[index]});
  }
  return settings;
}

}  // namespace

ParameterValues stored_values(const Device& device) {
  ParameterValues values = usual_values(device);
  for (const Setting& setting : stored_tuning(device).settings)
    values.at(parameter_index(setting.name)) = setting.value;
  return values;
}

std::vector<Setting> changed_settings(const Device& device, const ParameterValues& values) {
  const ParameterValues usual = usual_values(device);
  std::vector<Setting> settings;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index] == usual[index]) continue;
    settings.push_back({std::string(tunable_parameters[index].name), values[index], usual[index]});
  }
  return settings;
}

void check_tuning_writable(const Device& device) {
  const std::filesystem::path path = tuning_path(device);
  if (path.empty()) bad_input("tune: there is no folder for the winners; set STOKER_CACHE_DIR");
  std::error_code trouble;
  std::filesystem::create_directories(path.parent_path(), trouble);
  try {
    if (std::filesystem::is_other(path, trouble))
      bad_input("'{}' is not a plain file", path.string());
    const OutputFile unused(path);
  } catch (const Error& error) {
    fail(error.code(), "tune: {}; set STOKER_CACHE_DIR to a folder that you can write",
         error.what());
  }
}

void store_settings(const Device& device, std::span<const Setting> settings) {
  check_tuning_writable(device);
  const StoredTuning stored = stored_tuning(device);
  std::map<std::string, std::size_t> all;
  for (const Setting& setting : stored.settings) all[setting.name] = setting.value;
  for (const Setting& setting : settings) all[setting.name] = setting.value;
  std::string text = "{\n";
  for (const auto& [key, value] : tuning_identity(device))
    text += fmt::format("  \"{}\": {},\n", key, formats::json_string(value));
  const auto line = [](const auto& one) {
    return fmt::format("    \"{}\": {}", one.first, one.second);
  };
  text += "  \"parameters\": {\n" + join(all, ",\n", line) + "\n  }\n}\n";
  write_file(stored.path, text);
}

}  // namespace ops

StoredTuning stored_tuning(const Device& device) {
  StoredTuning stored{.path = ops::tuning_path(device)};
  // Reading a pipe could wait for ever.
  std::error_code missing;
  if (!std::filesystem::is_regular_file(stored.path, missing)) return stored;
  try {
    stored.settings = ops::read_settings(device, stored.path);
  } catch (const Error& error) {
    stored.why_ignored = error.what();
  }
  return stored;
}

bool reset_tuning(const Device& device) {
  const std::filesystem::path path = ops::tuning_path(device);
  std::error_code trouble;
  const bool removed = std::filesystem::remove(path, trouble);
  if (trouble) bad_input("tune: cannot remove '{}': {}", path.string(), trouble.message());
  return removed;
}

std::string to_string(std::span<const Setting> settings) {
  return join(settings, ", ",
              [](const Setting& one) { return fmt::format("{}={}", one.name, one.value); });
}

}  // namespace stoker
