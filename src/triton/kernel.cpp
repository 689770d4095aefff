#include <algorithm>

#include "runtime/access.hpp"
#include "support/error.hpp"
#include "support/lazy.hpp"
#include "triton/call.hpp"
#include "triton/shortlist.hpp"

namespace stoker::triton {
namespace {

Extent grid_by_rule(const Entry& entry, Arguments arguments) {
  const auto size_on = [&](std::size_t axis) {
    return axis < entry.rules->grid.size() ? evaluate(entry.rules->grid[axis], arguments) : 1;
  };
  const std::array sizes{size_on(0), size_on(1), size_on(2)};
  if (std::ranges::min(sizes) < 0) {
    bad_input("launch of {}: the grid {} comes to {}, {}, {} for these arguments",
              entry.variant.name, entry.variant.grid, sizes[0], sizes[1], sizes[2]);
  }
  return {sizes[0], sizes[1], sizes[2]};
}

Extent grid_for(const Entry& entry, const Choice& choice, const Launch& launch,
                Arguments arguments) {
  const Variant& variant = entry.variant;
  if (launch.global || launch.cluster || launch.shared_bytes != 0 ||
      (launch.block && launch.block != Extent{variant.threads})) {
    bad_input(
        "launch of {}: give only a grid, in programs; a Triton kernel fixes its own block ({} "
        "threads here), cluster and shared memory",
        variant.name, variant.threads);
  }
  if (variant.grid.empty()) {
    if (launch.grid) return launch.grid;
    bad_input("launch of {}: give a grid, or export a bundle with a grid rule", variant.name);
  }
  if (launch.grid && !choice.tuned) return launch.grid;
  const Extent grid = grid_by_rule(entry, arguments);
  if (launch.grid && launch.grid != grid) {
    bad_input(
        "launch of {}: the grid is {}, but the autotuner's choice, {}, needs {}; leave the grid "
        "out, or choose by constants",
        variant.name, to_string(launch.grid), settings_of(variant), to_string(grid));
  }
  return grid;
}

}  // namespace

class KernelState {
 public:
  KernelState(const Device& its_device, Shortlist its_list)
      : device(its_device), list(std::move(its_list)), built_(list.entries.size()) {
    for (const Entry& entry : list.entries) {
      variants.push_back(entry.variant);
      code_.push_back(read_source(entry.binary));
    }
  }

  const BuiltEntry& built(std::size_t index) {
    return built_[index].get(device, list.entries[index], code_[index]);
  }

  const Device device;
  const Shortlist list;
  std::vector<Variant> variants;

 private:
  std::vector<Source> code_;
  std::vector<Lazy<BuiltEntry>> built_;
};

const std::string& Kernel::name() const { return state_->list.name; }
Device Kernel::device() const { return state_->device; }
const std::vector<Variant>& Kernel::variants() const { return state_->variants; }

const Variant& Kernel::select(std::span<const Argument> arguments) const {
  const std::size_t index = choose(state_->list, arguments).index;
  state_->built(index);
  return state_->variants[index];
}

void Kernel::launch_on(const Queue& queue, const Launch& launch,
                       std::span<const Argument> arguments) const {
  const Choice choice = choose(state_->list, arguments);
  const Entry& entry = state_->list.entries[choice.index];
  const Extent grid = grid_for(entry, choice, launch, arguments);
  const BuiltEntry& built = state_->built(choice.index);
  const Recycled<runtime::LaunchCommand> command;
  const std::vector<Buffer> scratch =
      choice.drops_folded ? built.bind(*command, queue, launch, grid, without_folded(arguments))
                          : built.bind(*command, queue, launch, grid, arguments);
  finish_launch(queue, *command, launch);
}

Kernel load(const Device& device, const std::filesystem::path& path, std::string_view name,
            const LoadOptions& options) {
  const Target target{device.id(), device.properties(), device.accepts(Language::spirv)};
  return runtime::Access::handle<Kernel>(
      std::make_shared<KernelState>(device, make_shortlist(target, path, name, options)));
}

}  // namespace stoker::triton
