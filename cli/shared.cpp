#include "shared.hpp"

#include <algorithm>

namespace stoker::cli {

Device chosen_device(const CommonOptions& common) {
  return common.device.empty() ? best_device() : device(common.device);
}

Module build_and_warn(const Device& device, const Source& source, const BuildOptions& options) {
  Module module = build_module(device, source, options);
  // Some drivers log their progress too.
  const std::string& log = module.build_log();
  if (log.find("warning") != std::string::npos || log.find("Warning") != std::string::npos)
    fmt::print(stderr, "{}\n", log);
  return module;
}

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  return !fs::is_other(a, unknown) && fs::weakly_canonical(fs::absolute(a), unknown) ==
                                          fs::weakly_canonical(fs::absolute(b), unknown);
}

std::string describe(const StoredTuning& stored) {
  if (!stored.why_ignored.empty())
    return fmt::format("not tuned: {}; run `stoker tune` again", stored.why_ignored);
  if (stored.settings.empty()) return "not tuned";
  const auto changed = std::ranges::count_if(
      stored.settings, [](const Setting& one) { return one.value != one.default_value; });
  return fmt::format("tuned: {} of {} parameters changed, in {}", changed, stored.settings.size(),
                     stored.path.string());
}

std::string format_seconds(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.2f} ms", seconds * 1e3);
  return fmt::format("{:.1f} us", seconds * 1e6);
}

}  // namespace stoker::cli
