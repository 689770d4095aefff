#include "runtime/discovery.hpp"

#include <algorithm>
#include <deque>
#include <tuple>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/shutdown.hpp"
#include "runtime/trace/trace.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace stoker {
namespace runtime {
namespace {

class DeviceTable {
 public:
  Device add(std::string id, std::string_view backend_name, backend::Device& device) {
    const std::lock_guard lock(mutex_);
    return Access::device(add_with_parts(std::move(id), backend_name, device));
  }

  std::vector<DeviceState*> all() {
    std::vector<DeviceState*> states;
    const std::lock_guard lock(mutex_);
    states.reserve(states_.size());
    for (DeviceState& state : states_) states.push_back(&state);
    return states;
  }

 private:
  DeviceState& add_with_parts(std::string id, std::string_view backend_name,
                              backend::Device& device) {
    DeviceState& state = states_.emplace_back(std::move(id), backend_name, device);
    for (auto& part : device.sub_devices()) {
      std::string part_id = fmt::format("{}.{}", state.id(), state.sub_devices.size());
      state.sub_devices.push_back(
          Access::device(add_with_parts(std::move(part_id), backend_name, *part.release())));
    }
    return state;
  }

  std::mutex mutex_;
  std::deque<DeviceState> states_;
};

struct Discovered {
  explicit Discovered(const backend::Backend& backend) {
    watch_for_fork();
    start_trace_from_environment();
    const HostSpan span("call", "start", backend.name);
    try {
      for (auto& [driver, found] : backend.discover()) {
        for (auto& device : found) {
          driver.device_ids.push_back(fmt::format("{}:{}", backend.name, devices.size()));
          devices.push_back(immortal<DeviceTable>().add(driver.device_ids.back(), backend.name,
                                                        *device.release()));
        }
        drivers.push_back(std::move(driver));
      }
    } catch (const Error& error) {
      drivers.emplace_back().problem = error.what();
      lacked_memory = error.code() == ErrorCode::out_of_memory && devices.empty();
    }
    for (Driver& driver : drivers) driver.backend = backend.name;
    if (!devices.empty()) shut_down_before_drivers_at_exit();
  }

  std::vector<Driver> drivers;
  std::vector<Device> devices;
  bool lacked_memory = false;
};

// Starts a back end once, or again if the last try failed for a reason that may pass.
class Starter {
 public:
  std::shared_ptr<const Discovered> get(const backend::Backend& backend) {
    const std::lock_guard lock(mutex_);
    if (!found_ || found_->lacked_memory) found_ = std::make_shared<const Discovered>(backend);
    return found_;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const Discovered> found_;
};

// Of the back ends with this name, or of all for an empty one.
std::vector<std::shared_ptr<const Discovered>> discover(std::string_view name) {
  check_drivers_usable();
  static auto* const all = new std::vector<Starter>(backend::backends().size());
  std::vector<std::shared_ptr<const Discovered>> found;
  for (std::size_t index = 0; index < all->size(); ++index) {
    const backend::Backend& backend = backend::backends()[index];
    if (name.empty() || name == backend.name) found.push_back((*all)[index].get(backend));
    if (name == backend.name && found.back()->lacked_memory) {
      throw Error(ErrorCode::out_of_memory, found.back()->drivers.back().problem);
    }
  }
  return found;
}

}  // namespace

const backend::Backend* find_backend(std::string_view name) {
  const auto found = std::ranges::find(backend::backends(), name, &backend::Backend::name);
  return found == backend::backends().end() ? nullptr : &*found;
}

std::vector<Device> ranked_devices(std::string_view backend_name) {
  std::vector<Device> ranked;
  for (const auto& found : discover(backend_name)) {
    ranked.insert(ranked.end(), found->devices.begin(), found->devices.end());
  }
  std::ranges::stable_sort(ranked, {}, [](const Device& device) {
    const DeviceProperties& properties = device.properties();
    return std::tuple(properties.emulated, properties.type, properties.unified_memory,
                      find_backend(device.backend()),
                      -std::int64_t{properties.compute_units} * properties.clock_mhz);
  });
  return ranked;
}

void fail_to_find(std::string_view wanted, std::string_view backend_name) {
  std::string message = fmt::format("no device {}", wanted);
  if (const std::vector<Device> others = ranked_devices({}); !others.empty()) {
    message += "; there is " + join(others, ", ", [](const Device& device) {
                 return fmt::format("{} ({})", device.id(), device.properties().name);
               });
  }
  for (const auto& found : discover(backend_name)) {
    for (const Driver& driver : found->drivers) {
      if (!driver.problem.empty())
        message += fmt::format("\n{}: {}", driver.backend, driver.problem);
    }
  }
  throw Error(ErrorCode::unsupported, message);
}

std::vector<DeviceState*> known_devices() { return immortal<DeviceTable>().all(); }

}  // namespace runtime

std::vector<Driver> drivers() {
  std::vector<Driver> all;
  for (const auto& found : runtime::discover({})) {
    all.insert(all.end(), found->drivers.begin(), found->drivers.end());
  }
  return all;
}

std::vector<Device> devices() { return runtime::ranked_devices({}); }

Device adopt_context(std::string_view backend_name, NativeDevice native) {
  const backend::Backend* backend = runtime::find_backend(backend_name);
  if (backend == nullptr) bad_input("adopt_context: there is no back end '{}'", backend_name);
  if (native.context == nullptr) bad_input("adopt_context: the context is null");
  if (runtime::ranked_devices(backend_name).empty()) {
    runtime::fail_to_find(fmt::format("of back end {}", backend_name), backend_name);
  }
  static std::mutex adopting;
  const std::lock_guard lock(adopting);
  std::vector<runtime::DeviceState*> states = runtime::known_devices();
  std::erase_if(states, [&](const auto* state) { return state->backend_name() != backend_name; });
  std::vector<backend::Device*> known(states.size());
  std::ranges::transform(states, known.begin(), [](auto* state) { return &state->backend(); });

  backend::Device* adopted = backend->adopt(native, known);
  const auto same = std::ranges::find(known, adopted);
  if (same != known.end()) return runtime::Access::device(*states[same - known.begin()]);
  return immortal<runtime::DeviceTable>().add(
      fmt::format("{}:adopted{}", backend->name, known.size()), backend->name, *adopted);
}

void synchronize() {
  if (is_exiting()) return;
  check_drivers_usable();
  for (runtime::DeviceState* state : runtime::known_devices()) {
    runtime::Access::device(*state).wait();
  }
}

}  // namespace stoker
