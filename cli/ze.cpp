#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "shared.hpp"

namespace stoker::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* driver_list = "ZE_ENABLE_ALT_DRIVERS";

fs::path own_driver() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const char* libraries : {STOKER_BIN_TO_LIB, "../lib"}) {
    const fs::path path = (folder / libraries / "libze_stoker.so").lexically_normal();
    if (!fs::exists(path)) continue;
    if (path.string().find(',') != std::string::npos) {
      refuse("the Level Zero loader splits '{}' at its comma; move Stoker", path.string());
    }
    return path;
  }
  refuse("this build has no libze_stoker.so; build again with -DSTOKER_WITH_LEVEL_ZERO=ON");
}

// The variable replaces the loader's own search, so the drivers that it would find are named too.
std::string other_drivers() {
  const char* chosen = std::getenv(driver_list);
  if (chosen != nullptr && *chosen != '\0') return std::string(chosen) + ",";
  std::string names;
  for (const char* name : {"libze_intel_gpu.so.1", "libze_intel_gpu_legacy1.so.1",
                           "libze_intel_vpu.so.1", "libze_intel_npu.so.1"}) {
    if (dlopen(name, RTLD_LAZY) != nullptr) names += std::string(name) + ",";
  }
  return names;
}

}  // namespace

void ze_command(const CommonOptions& common, std::vector<std::string> words) {
  if (common.trace) setenv("STOKER_TRACE", fs::absolute(*common.trace).c_str(), 1);
  const std::string others = other_drivers();
  if (others.find("libze_stoker.so") == std::string::npos) {
    setenv(driver_list, (others + own_driver().string()).c_str(), 1);
  }
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  refuse("cannot run '{}': {}", words[0], std::generic_category().message(errno));
}

}  // namespace stoker::cli
