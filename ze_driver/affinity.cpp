#include "affinity.hpp"

#include "support/process.hpp"

namespace stoker::ze {
namespace {

// `entry` is like "1" for a device, or "1.0" for a sub-device.
bool mask_allows(std::string_view entry) {
  std::string mask(environment("ZE_AFFINITY_MASK"));
  std::erase(mask, ' ');
  return mask.empty() || has_item(mask, entry, ',');
}

// Sub-devices stand in for their parents, and the mask counts them.
std::vector<Device*> leaves_to_show(std::deque<Device>& roots, bool hide_parents) {
  std::vector<Device*> shown;
  std::size_t index = 0;
  const auto offer = [&](Device& leaf) {
    if (hide_parents) leaf.hide_parent();
    if (mask_allows(std::to_string(index++))) shown.push_back(&leaf);
  };
  for (Device& root : roots) {
    if (root.sub_devices().empty()) offer(root);
    for (const auto& part : root.sub_devices()) offer(*part);
  }
  return shown;
}

std::vector<Device*> allowed_parts(const Device& root, std::size_t root_index) {
  std::vector<Device*> parts;
  for (std::size_t index = 0; index < root.sub_devices().size(); ++index) {
    if (mask_allows(fmt::format("{}.{}", root_index, index))) {
      parts.push_back(root.sub_devices()[index].get());
    }
  }
  return parts;
}

}  // namespace

std::vector<Device*> devices_to_show(std::deque<Device>& roots) {
  const std::string_view hierarchy = environment("ZE_FLAT_DEVICE_HIERARCHY");
  if (hierarchy == "FLAT" || hierarchy == "COMBINED")
    return leaves_to_show(roots, hierarchy == "FLAT");
  std::vector<Device*> shown;
  for (std::size_t index = 0; index < roots.size(); ++index) {
    const std::vector<Device*> parts = allowed_parts(roots[index], index);
    const bool has_all_parts = !parts.empty() && parts.size() == roots[index].sub_devices().size();
    if (has_all_parts || mask_allows(std::to_string(index))) {
      shown.push_back(&roots[index]);
      continue;
    }
    for (Device* part : parts) shown.emplace_back(part)->hide_parent();
  }
  return shown;
}

}  // namespace stoker::ze
