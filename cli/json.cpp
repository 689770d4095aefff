#include "json.hpp"

#include <nlohmann/json.hpp>

namespace stoker::cli {
namespace {

using Json = nlohmann::ordered_json;

void print_value(const Json& value) {
  // A path or a driver's name need not be UTF-8.
  fmt::print("{}\n", value.dump(2, ' ', false, Json::error_handler_t::replace));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const Extent& extent) {
  return extent ? Json::array({extent[0], extent[1], extent[2]}) : Json();
}

Json json_of(const ListedDevice& listed) {
  const DeviceProperties& device = listed.device.properties();
  Json sub_devices = Json::array();
  for (const Device& part : listed.device.sub_devices()) sub_devices.push_back(part.id());
  return {{"id", listed.device.id()},
          {"name", device.name},
          {"backend", listed.device.backend()},
          {"type", name_of(device.type)},
          {"vendor", device.vendor},
          {"vendor_id", device.vendor_id},
          {"device_id", device.device_id},
          {"architecture", device.architecture},
          {"driver_version", device.driver_version},
          {"clock_mhz", device.clock_mhz},
          {"compute_units", device.compute_units},
          {"subgroup_sizes", device.subgroup_sizes},
          {"timer_resolution_ns", device.timer_resolution_ns},
          {"total_memory", device.total_memory},
          {"free_memory", listed.free_memory ? Json(*listed.free_memory) : Json()},
          {"max_allocation", device.max_allocation},
          {"local_memory", device.local_memory},
          {"cache_size", device.cache_size},
          {"max_group_size", device.max_group_size},
          {"max_block", json_of(device.max_block)},
          {"max_grid", json_of(device.max_grid)},
          {"float16", device.float16},
          {"float64", device.float64},
          {"unified_memory", device.unified_memory},
          {"emulated", device.emulated},
          {"tuned", !stored_tuning(listed.device).settings.empty()},
          {"sub_devices", sub_devices}};
}

Json json_of(const CheckedResult& result) {
  return {{"op", result.operation},
          {"dtype", "float32"},
          {"shape", result.shape},
          {"path", text_or_null(result.path)},
          {"device_us", result.seconds * 1e6},
          {"rate", result.rate},
          {"unit", result.unit},
          {"error", result.error},
          {"tolerance", result.tolerance},
          {"passed", result.passed()}};
}

Json json_of(const SavedArray& output) {
  const Shape& shape = output.array.shape();
  return {{"path", output.path},
          {"dtype", name_of(output.array.dtype())},
          {"shape", std::vector(shape.begin(), shape.end())}};
}

Json json_of(const Parameter& parameter) {
  return {{"name", parameter.name},
          {"type", parameter.type},
          {"kind", name_of(parameter.kind)},
          {"dtype", parameter.dtype ? Json(name_of(*parameter.dtype)) : Json()},
          {"size", parameter.size},
          {"read_only", parameter.read_only}};
}

Json json_of(const triton::Parameter& parameter) {
  const bool has_type = parameter.kind < triton::ParameterKind::tensor_map;
  return {{"name", parameter.name},
          {"type", parameter.type},
          {"kind", name_of(parameter.kind)},
          {"dtype", has_type ? Json(name_of(parameter.dtype)) : Json()},
          {"multiple_of", parameter.multiple_of}};
}

Json json_of(const Setting& setting) {
  return {{"name", setting.name}, {"value", setting.value}, {"default", setting.default_value}};
}

Json json_of(const TuneStep::Candidate& candidate) {
  const bool timed = candidate.fault.empty();
  return {{"name", candidate.name},
          {"speedup", timed ? Json(candidate.speedup) : Json()},
          {"noise", timed ? Json(candidate.noise) : Json()},
          {"fault", text_or_null(candidate.fault)}};
}

Json json_of(const TuneStep& step);
Json json_of(const InspectedKernel& kernel);
Json json_of(const triton::Variant& variant);

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json json_of(const TuneStep& step) {
  return {{"name", step.name},
          {"outcome", name_of(step.outcome)},
          {"reason", text_or_null(step.reason)},
          {"speedup", step.speedup},
          {"shapes", step.shapes},
          {"candidates", json_of(step.candidates)},
          {"settings", json_of(step.settings)}};
}

Json json_of(const InspectedKernel& kernel) {
  Json value{{"name", kernel.signature.name},
             {"symbol", kernel.signature.symbol},
             {"parameters", json_of(kernel.signature.parameters)},
             {"required_block", json_of(kernel.signature.required_block)}};
  if (const auto& built = kernel.properties) {
    value.update({{"device", kernel.device},
                  {"simd_width", built->simd_width},
                  {"registers", built->registers},
                  {"local_memory", built->local_memory},
                  {"private_memory", built->private_memory},
                  {"max_group_size", built->max_group_size},
                  {"suggested_group_size", built->suggested_group_size}});
  }
  return value;
}

Json json_of(const triton::Variant& variant) {
  return {{"name", variant.name},
          {"parameters", json_of(variant.parameters)},
          {"path", variant.path.string()},
          {"target", variant.target},
          {"triton_version", text_or_null(variant.triton_version)},
          {"constants", variant.constants},
          {"ranges", variant.ranges},
          {"threads", variant.threads},
          {"shared_bytes", variant.shared_bytes},
          {"scratch_bytes", variant.scratch_bytes},
          {"cooperative", variant.cooperative},
          {"dependent", variant.dependent},
          {"grid", text_or_null(variant.grid)},
          {"where", text_or_null(variant.where)},
          {"tuned_for", text_or_null(variant.tuned_for)},
          {"fallback", variant.fallback}};
}

Json json_of(const ProbeResult& result) {
  Json levels = Json::array();
  for (const auto& [name, seen, claimed] : result.levels)
    levels.push_back(
        {{"name", name}, {"seen", seen}, {"claimed", claimed == 0 ? Json() : Json(claimed)}});
  Json units = Json::array();
  for (const auto& [name, samples, busy_seconds] : result.units)
    units.push_back({{"name", name}, {"samples", samples}, {"busy_us", busy_seconds * 1e6}});
  const auto measured = [&](double value) { return result.units.empty() ? Json() : Json(value); };
  return {{"device", result.device},
          {"kernel", result.kernel},
          {"launches", result.launches},
          {"device_us", result.kernel_seconds * 1e6},
          {"has_counter", result.has_counter},
          {"samples", result.samples},
          {"bad_samples", result.bad_samples},
          {"mean_cycles", measured(result.mean_cycles)},
          {"spread_cycles", measured(result.spread_cycles)},
          {"mean_us", measured(result.mean_seconds * 1e6)},
          {"spread_us", measured(result.spread_seconds * 1e6)},
          {"clock_mhz", measured(result.clock_mhz)},
          {"imbalance", measured(result.imbalance)},
          {"unit_kind", result.has_counter ? Json(result.unit_kind) : Json()},
          {"units_seen", result.units.size()},
          {"levels", levels},
          {"units", units}};
}

}  // namespace

void print_json(const std::vector<ListedDevice>& devices) { print_value(json_of(devices)); }

void print_json(const Device& device, const std::vector<CheckedResult>& results) {
  print_value(
      {{"device", device.id()}, {"name", device.properties().name}, {"rows", json_of(results)}});
}

void print_json(const Device& device, std::string_view operation, const SavedArray& output) {
  print_value({{"device", device.id()}, {"op", operation}, {"output", json_of(output)}});
}

void print_json(const std::vector<InspectedKernel>& kernels) { print_value(json_of(kernels)); }

void print_json(const std::vector<triton::Variant>& variants) { print_value(json_of(variants)); }

void print_json(const Device& device, const StoredTuning& stored, const TuneReport& report) {
  print_value({{"device", device.id()},
               {"name", device.properties().name},
               {"path", text_or_null(stored.path.string())},
               {"settings", json_of(stored.settings)},
               {"why_ignored", text_or_null(stored.why_ignored)},
               {"steps", json_of(report.steps)},
               {"interrupted", report.interrupted}});
}

void print_json(const ProbeResult& result, std::size_t size, double error) {
  Json value = json_of(result);
  value["size"] = size;
  value["error"] = error;
  print_value(value);
}

void print_json(const RunResult& result) {
  const Timing& timing = result.timing;
  Json value{{"device", result.device.id()},
             {"kernel", result.kernel},
             {"device_us", timing.device.median * 1e6},
             {"spread", timing.device.spread},
             {"timed_launches", timing.device.seconds.size()},
             {"compile_us", timing.compile_seconds * 1e6},
             {"first_run_us", timing.first_run_seconds * 1e6},
             {"throttling", timing.throttling},
             {"outputs", json_of(result.outputs)}};
  // The probe's keys stand beside the others, as `stoker probe` has them.
  if (result.probe) {
    const Json probed = json_of(*result.probe);
    for (const auto& [key, item] : probed.items()) value.emplace(key, Json(item));
  }
  if (result.variant) value["variant"] = json_of(*result.variant);
  print_value(value);
}

}  // namespace stoker::cli
