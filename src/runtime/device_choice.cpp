// Choosing a device by its name, type or vendor.

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/discovery.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace stoker {
namespace runtime {
namespace {

std::optional<Device> best_match(const DeviceFilter& filter) {
  for (const Device& device : ranked_devices(filter.backend)) {
    const DeviceProperties& properties = device.properties();
    // AMD's GPU drivers spell the name out.
    const bool is_amd = properties.vendor.starts_with("Advanced Micro Devices");
    const std::string vendor = to_lower(properties.vendor) + (is_amd ? " amd" : "");
    if (filter.type.value_or(properties.type) == properties.type &&
        vendor.find(to_lower(filter.vendor)) != std::string::npos) {
      return device;
    }
  }
  return std::nullopt;
}

std::optional<Device> find_by_name(const std::string& name, const std::string& backend_name) {
  if (!backend_name.empty()) {
    if (name == backend_name) return best_match({.backend = name});
    ranked_devices(backend_name);  // Starts it. The list leaves out tiles and adopted devices.
    for (DeviceState* state : known_devices()) {
      if (state->id() == name) return Access::device(*state);
    }
    return std::nullopt;
  }
  for (const DeviceType type : {DeviceType::gpu, DeviceType::accelerator, DeviceType::cpu}) {
    if (name == name_of(type)) return best_match({.type = type});
  }
  return name.empty() ? std::nullopt : best_match({.vendor = name});
}

Device named_device(std::string_view given, std::string_view origin) {
  const std::string name = to_lower(trim(given));
  std::string backend_name = name.substr(0, name.find(':'));
  if (find_backend(backend_name) == nullptr) backend_name.clear();
  if (const auto found = find_by_name(name, backend_name)) return *found;
  fail_to_find(fmt::format("'{}'{}", given, origin), backend_name);
}

}  // namespace
}  // namespace runtime

Device best_device() {
  if (const std::string_view chosen = environment("STOKER_DEVICE"); !chosen.empty()) {
    return runtime::named_device(chosen, " (from STOKER_DEVICE)");
  }
  if (const auto found = runtime::best_match({})) return *found;
  runtime::fail_to_find("was found", {});
}

Device best_device(const DeviceFilter& filter) {
  if (const auto found = runtime::best_match(filter)) return *found;
  const auto or_any = [](std::string_view text) { return text.empty() ? "any" : text; };
  runtime::fail_to_find(
      fmt::format("of back end {}, type {} and vendor {}", or_any(filter.backend),
                  or_any(filter.type ? name_of(*filter.type) : ""), or_any(filter.vendor)),
      filter.backend);
}

Device device(std::string_view name) { return runtime::named_device(name, ""); }

}  // namespace stoker
