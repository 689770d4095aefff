#include "backends/level_zero/module.hpp"

#include "backends/level_zero/kernel.hpp"
#include "backends/level_zero/ocloc.hpp"
#include "backends/spirv.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace stoker::level_zero {
namespace {

class Module final : public backend::Module {
 public:
  Module(const Hardware& hardware, ModuleHandle module, backend::ModuleInfo info)
      : hardware_(hardware), module_(std::move(module)), info_(std::move(info)) {}

  const backend::ModuleInfo& info() const override { return info_; }

  std::string binary() const override {
    std::size_t size = 0;
    check(api().zeModuleGetNativeBinary(module_.get(), &size, nullptr), "reading a binary");
    std::string binary(size, '\0');
    auto* const bytes = reinterpret_cast<std::uint8_t*>(binary.data());
    check(api().zeModuleGetNativeBinary(module_.get(), &size, bytes), "reading a binary");
    return binary;
  }

  std::unique_ptr<backend::Kernel> kernel(const Signature& signature) override {
    return std::make_unique<Kernel>(hardware_, module_.get(), signature);
  }

 private:
  const Hardware& hardware_;
  ModuleHandle module_;
  backend::ModuleInfo info_;
};

std::string text_of(const LogHandle& log) {
  std::size_t size = 0;
  if (!log || api().zeModuleBuildLogGetString(log.get(), &size, nullptr) != ZE_RESULT_SUCCESS) {
    return {};
  }
  std::string text(size, '\0');
  api().zeModuleBuildLogGetString(log.get(), &size, text.data());
  return std::string(trim(text));
}

// With several drivers the loader wraps every handle, but forgets the log of a failed build, and
// then crashes on it.
std::string text_of_failure(const Hardware& hardware, ze_module_build_log_handle_t log) {
  void* own_handle = nullptr;
  if (api().zelLoaderTranslateHandle != nullptr) {
    api().zelLoaderTranslateHandle(ZEL_HANDLE_DEVICE, hardware.device, &own_handle);
  }
  const bool is_wrapped = own_handle != nullptr && own_handle != hardware.device;
  std::string text = is_wrapped ? "" : text_of(LogHandle(log));
  const char* last_error = nullptr;
  if (text.empty() && api().zeDriverGetLastErrorDescription != nullptr) {
    api().zeDriverGetLastErrorDescription(hardware.driver, &last_error);
    if (last_error != nullptr) text = last_error;
  }
  if (!text.empty() || !is_wrapped) return text;
  return "the loader hides the build log; to see it, name one driver in ZE_ENABLE_ALT_DRIVERS";
}

struct Code {
  ze_module_format_t format;
  std::string_view bytes;
  std::string_view name;
  std::string flags{};
};

std::unique_ptr<backend::Module> create_module(const OpenDevice& device, const Code& code,
                                               backend::ModuleInfo info) {
  auto description = described<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  description.format = code.format;
  description.inputSize = code.bytes.size();
  description.pInputModule = reinterpret_cast<const std::uint8_t*>(code.bytes.data());
  description.pBuildFlags = code.flags.c_str();
  ze_module_handle_t module = nullptr;
  ze_module_build_log_handle_t log = nullptr;
  const ze_result_t result = api().zeModuleCreate(device.context.handle, device.hardware.device,
                                                  &description, &module, &log);
  if (result != ZE_RESULT_SUCCESS) {
    const std::string text = text_of_failure(device.hardware, log);
    answered(result, fmt::format("building '{}'", code.name));
    fail(ErrorCode::build_failed, "cannot build '{}' for {} ({}):\n{}", code.name,
         device.hardware.properties.name, result_name(result), text);
  }
  const std::string text = text_of(LogHandle(log));
  if (code.format != ZE_MODULE_FORMAT_NATIVE) info.log = trim(info.log + '\n' + text);
  return std::make_unique<Module>(device.hardware, ModuleHandle(module), std::move(info));
}

std::string driver_flags(const Hardware& hardware, const formats::TranslationUnit& unit) {
  std::vector<std::string> flags = unit.flags;
  if (unit.language == Language::opencl_c) {
    std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with("-ze-"); });
    // By default a driver allows errors of several ulps where NumPy and CUDA round correctly.
    if (hardware.rounds_divisions) flags.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
  }
  // Without this, Intel's kernels use 32-bit offsets and are silently wrong on a larger buffer.
  if (hardware.properties.max_allocation > 4 * gib) {
    flags.emplace_back("-ze-opt-greater-than-4GB-buffer-required");
  }
  return join(flags, " ");
}

}  // namespace

std::unique_ptr<backend::Module> build_module(const OpenDevice& device,
                                              const formats::TranslationUnit& unit) {
  const Hardware& hardware = device.hardware;
  OclocOutput compiled{unit.code, {}};
  if (unit.language == Language::opencl_c) {
    // SPIR-V is the same for every target but for the extensions that the source sees.
    compiled = run_ocloc(unit, hardware.properties.float64 ? "pvc" : "tgllp", OclocStage::spirv);
  }
  const backend::CheckedSpirv spirv =
      backend::check_spirv(compiled.binary, unit.name, hardware.spirv, hardware.properties);
  return create_module(
      device, {ZE_MODULE_FORMAT_IL_SPIRV, spirv.bytes, unit.name, driver_flags(hardware, unit)},
      {spirv.signatures, compiled.log});
}

std::unique_ptr<backend::Module> load_native(const OpenDevice& device, const std::string& binary,
                                             backend::ModuleInfo info) {
  return create_module(device, {ZE_MODULE_FORMAT_NATIVE, binary, "a cached kernel"},
                       std::move(info));
}

}  // namespace stoker::level_zero
