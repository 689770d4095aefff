// ocloc runs as a program. As a library it prints to our standard output, replaces the process's
// signal handlers, and can compile only one source at a time.

#include "backends/level_zero/ocloc.hpp"

#include <algorithm>

#include "formats/source_text.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/text.hpp"

namespace stoker::level_zero {
namespace {

namespace fs = std::filesystem;

fs::path ocloc_path() {
  if (const auto found = find_program("ocloc")) return *found;
  fail(ErrorCode::unsupported,
       "Level Zero needs the program ocloc to compile OpenCL C, and it is not on the PATH (on "
       "Debian: apt install intel-opencl-icd)");
}

}  // namespace

OclocOutput run_ocloc(const formats::TranslationUnit& unit, const std::string& target,
                      OclocStage stage) {
  const ScratchFolder folder;
  const fs::path source = folder.path() / "source.cl";
  write_file(source, unit.code);

  std::string options = "-cl-kernel-arg-info";
  for (const std::string& flag : unit.flags) {
    if (!flag.starts_with("-ze-")) options += " " + flag;
  }
  std::vector<std::string> arguments{"compile",  "-file", source,     "-device",    target,
                                     "-options", options, "-out_dir", folder.path()};
  if (stage == OclocStage::spirv) arguments.emplace_back("-spv_only");
  run_program(ocloc_path(), arguments, folder.path() / "log");

  const std::string log = read_file(folder.path() / "log", formats::max_binary_size);
  OclocOutput output{{},
                     std::string(trim(log.substr(0, std::min(log.rfind("Build succeeded."),
                                                             log.rfind("Build failed with")))))};
  for (const fs::directory_entry& made : fs::directory_iterator(folder.path())) {
    if (made.path().extension() == (stage == OclocStage::spirv ? ".spv" : ".bin")) {
      output.binary = read_file(made.path(), formats::max_binary_size);
    }
  }
  // Its back end can report an error and still write a file. A warning may quote any text.
  const bool back_end_failed =
      stage == OclocStage::native && ("\n" + output.log).find("\nerror:") != std::string::npos;
  if (output.binary.empty() || back_end_failed) {
    fail(ErrorCode::build_failed, "cannot build '{}' with ocloc:\n{}", unit.name, output.log);
  }
  return output;
}

// It has no option that gives its version.
std::string ocloc_identity() {
  const fs::path path = ocloc_path();
  std::error_code unknown;
  return fmt::format("{} {}", path.string(),
                     fs::last_write_time(path, unknown).time_since_epoch().count());
}

}  // namespace stoker::level_zero
