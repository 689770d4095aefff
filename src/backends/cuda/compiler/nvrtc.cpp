#include "backends/cuda/compiler/nvrtc.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "backends/cuda/compiler/miscompilation.hpp"
#include "backends/cuda/toolkit.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"

namespace stoker::cuda {
namespace {

namespace fs = std::filesystem;

// The part of nvrtc.h that is used here, so that building needs no toolkit.
struct Program;
using Strings = const char* const*;
constexpr int nvrtc_out_of_memory = 1;
constexpr int nvrtc_invalid_option = 5;
constexpr int nvrtc_compilation_error = 6;

#define STOKER_NVRTC_FUNCTIONS(X)                                                   \
  X(int, Version, int*, int*)                                                       \
  X(const char*, GetErrorString, int)                                               \
  X(int, GetNumSupportedArchs, int*)                                                \
  X(int, GetSupportedArchs, int*)                                                   \
  X(int, CreateProgram, Program**, const char*, const char*, int, Strings, Strings) \
  X(int, DestroyProgram, Program**)                                                 \
  X(int, AddNameExpression, Program*, const char*)                                  \
  X(int, CompileProgram, Program*, int, Strings)                                    \
  X(int, GetLoweredName, Program*, const char*, const char**)                       \
  X(int, GetProgramLogSize, Program*, std::size_t*)                                 \
  X(int, GetProgramLog, Program*, char*)                                            \
  X(int, GetPTXSize, Program*, std::size_t*)                                        \
  X(int, GetPTX, Program*, char*)                                                   \
  X(int, GetCUBINSize, Program*, std::size_t*)                                      \
  X(int, GetCUBIN, Program*, char*)

ErrorCode nvrtc_code(int status) {
  return status == nvrtc_out_of_memory ? ErrorCode::out_of_memory : ErrorCode::system;
}

std::string toolkit_folder() {
  const std::string_view home = environment("CUDA_HOME");
  return std::string(home.empty() ? "/usr/local/cuda" : home);
}

SharedLibrary open_nvrtc() {
  const std::string home = toolkit_folder();
  if (driver_needs_cuda_12()) {
    return {{"libnvrtc.so.12", home + "/lib64/libnvrtc.so.12", home + "/lib/libnvrtc.so.12",
             "/usr/local/cuda/lib64/libnvrtc.so.12"},
            "the driver is older than CUDA 13, so install NVRTC from CUDA 12, or set CUDA_HOME to "
            "its folder"};
  }
  return {
      {"libnvrtc.so.13", "libnvrtc.so.12", home + "/lib64/libnvrtc.so.13",
       home + "/lib64/libnvrtc.so.12", home + "/lib/libnvrtc.so.13", home + "/lib/libnvrtc.so.12",
       "/usr/local/cuda/lib64/libnvrtc.so.13", "/usr/local/cuda/lib64/libnvrtc.so.12"},
      "to compile for CUDA, install NVRTC from CUDA 12 or 13, or set CUDA_HOME to its folder"};
}

// Headers from beside the library come first, as they are sure to match its version.
fs::path find_toolkit_headers(const fs::path& library) {
  std::error_code absent;
  for (const fs::path& toolkit :
       {library.parent_path().parent_path(), fs::path(toolkit_folder())}) {
    if (fs::exists(toolkit / "include/cuda_fp16.h", absent)) return toolkit / "include";
  }
  return {};
}

struct Nvrtc {
  Nvrtc() {
    const SharedLibrary library = open_nvrtc();
#define STOKER_LOAD(Result, name, ...) library.load(name, "nvrtc" #name);
    STOKER_NVRTC_FUNCTIONS(STOKER_LOAD)
#undef STOKER_LOAD
    int count = 0;
    check(GetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
    capabilities.resize(static_cast<std::size_t>(count));
    check(GetSupportedArchs(capabilities.data()), "nvrtcGetSupportedArchs");
    int major = 0;
    int minor = 0;
    check(Version(&major, &minor), "nvrtcVersion");
    version = fmt::format("NVRTC {}.{}", major, minor);

    // The version leaves out the patch level, which the file's name or size shows.
    Dl_info place{};
    dladdr(library.find("nvrtcVersion"), &place);
    std::error_code unknown;
    const fs::path file = fs::canonical(place.dli_fname != nullptr ? place.dli_fname : "", unknown);
    // NVRTC opens this by name, and in NVIDIA's wheels has no search path that would find it.
    const std::string builtins = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    dlopen((file.parent_path() / builtins).c_str(), RTLD_NOW);
    headers = find_toolkit_headers(file);
    identity = fmt::format("{} {} {} {}", version, file.string(), fs::file_size(file, unknown),
                           headers.string());
  }

  void check(int status, const char* call) const {
    if (status != 0) fail(nvrtc_code(status), "{} failed with {}", call, GetErrorString(status));
  }

  std::string output(Program* program, int (*get_size)(Program*, std::size_t*),
                     int (*get)(Program*, char*)) const {
    std::size_t size = 0;
    check(get_size(program, &size), "reading NVRTC's output");
    std::string bytes(size, '\0');
    if (size > 0) check(get(program, bytes.data()), "reading NVRTC's output");
    return bytes;
  }

#define STOKER_DECLARE(Result, name, ...) std::add_pointer_t<Result(__VA_ARGS__)> name = nullptr;
  STOKER_NVRTC_FUNCTIONS(STOKER_DECLARE)
#undef STOKER_DECLARE
  std::vector<int> capabilities;  // In rising order.
  std::string version;
  std::string identity;
  fs::path headers;
};

struct ProgramDeleter {
  void operator()(Program* program) const { immortal<Nvrtc>().DestroyProgram(&program); }
};

std::string architecture_option(const Nvrtc& nvrtc, int capability) {
  const auto above = std::ranges::upper_bound(nvrtc.capabilities, capability);
  if (above == nvrtc.capabilities.begin()) {
    fail(ErrorCode::unsupported, "{} cannot compile for sm_{}; install NVRTC from an older CUDA",
         nvrtc.version, capability);
  }
  if (*(above - 1) != capability) return fmt::format("-arch=compute_{}", *(above - 1));
  // The `a` variant has the instructions of one generation only, such as Hopper's wgmma.
  return fmt::format("-arch=sm_{}{}", capability, capability >= 90 ? "a" : "");
}

// NVRTC refuses an option that is given twice, so a default yields to the caller's choice.
void add_default(std::vector<std::string>& options, std::string option,
                 std::string_view long_form) {
  const std::string short_form = option.substr(0, option.find('='));
  if (std::ranges::none_of(options, [&](const std::string& given) {
        return given.starts_with(short_form) || given.starts_with(long_form);
      })) {
    options.push_back(std::move(option));
  }
}

std::unique_ptr<Program, ProgramDeleter> create_program(const Nvrtc& nvrtc, const NvrtcJob& job) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : job.headers) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  Program* created = nullptr;
  nvrtc.check(nvrtc.CreateProgram(&created, job.code.c_str(), job.name.c_str(),
                                  static_cast<int>(names.size()), texts.data(), names.data()),
              "nvrtcCreateProgram");
  std::unique_ptr<Program, ProgramDeleter> program(created);
  for (const std::string& expression : job.expressions) {
    nvrtc.check(nvrtc.AddNameExpression(created, expression.c_str()), "nvrtcAddNameExpression");
  }
  return program;
}

NvrtcResult compile_once(NvrtcJob job, int capability) {
  const Nvrtc& nvrtc = immortal<Nvrtc>();
  add_default(job.options, architecture_option(nvrtc, capability), "--gpu-architecture");
  add_default(job.options, "-std=c++20", "--std");
  add_default(job.options, "-default-device", "--device-as-default-execution-space");
  add_default(job.options, "-device-int128", "--device-int128");
  if (!nvrtc.headers.empty()) {
    job.options.push_back("-I" + nvrtc.headers.string());
    job.options.push_back("-I" + (nvrtc.headers / "cccl").string());  // <cuda/std/...> in CUDA 13.
  }
  std::vector<const char*> options(job.options.size());
  std::ranges::transform(job.options, options.begin(), &std::string::c_str);

  const auto program = create_program(nvrtc, job);
  const int status =
      nvrtc.CompileProgram(program.get(), static_cast<int>(options.size()), options.data());
  NvrtcResult result{.succeeded = status == 0};
  result.log = trim(nvrtc.output(program.get(), nvrtc.GetProgramLogSize, nvrtc.GetProgramLog));
  if (status == nvrtc_compilation_error || status == nvrtc_invalid_option) return result;
  if (status != 0) {
    fail(nvrtc_code(status), "nvrtcCompileProgram failed with {}\n{}", nvrtc.GetErrorString(status),
         result.log);
  }
  result.image = nvrtc.output(program.get(), nvrtc.GetCUBINSize, nvrtc.GetCUBIN);
  result.is_ptx = result.image.empty();
  if (result.is_ptx) {
    result.image = trim(nvrtc.output(program.get(), nvrtc.GetPTXSize, nvrtc.GetPTX));
  }
  for (const std::string& expression : job.expressions) {
    const char* symbol = nullptr;
    nvrtc.check(nvrtc.GetLoweredName(program.get(), expression.c_str(), &symbol),
                "nvrtcGetLoweredName");
    result.symbols[expression] = symbol;
  }
  return result;
}

}  // namespace

const std::string& nvrtc_identity() { return immortal<Nvrtc>().identity; }

NvrtcResult run_nvrtc(NvrtcJob job, int capability) {
  NvrtcResult result = compile_once(job, capability);
  if (capability < 90 || result.is_ptx || !has_miscompiled_comparison(result.image)) return result;
  // Every other level makes the same mistake. Few kernels come to this.
  job.options.emplace_back("--ptxas-options=-O0");
  return compile_once(std::move(job), capability);
}

}  // namespace stoker::cuda
