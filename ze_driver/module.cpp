#include "module.hpp"

#include <cstring>

#include "native_binary.hpp"
#include "support/hash.hpp"

namespace stoker::ze {
namespace {

using opencl::api;

// Level Zero's flags that OpenCL lacks only tune the code, so they can be left out.
std::string opencl_flag(std::string_view flag, const Device& device) {
  if (flag == "-ze-opt-disable" || flag == "-ze-opt-level=0" || flag == "-ze-opt-level=O0") {
    return "-cl-opt-disable";
  }
  // Of Intel's drivers, only the GPU's has this extension.
  const bool is_intel_gpu = device.has_extension("cl_intel_driver_diagnostics");
  if (is_intel_gpu && flag == "-ze-opt-greater-than-4GB-buffer-required") {
    return "-cl-intel-greater-than-4GB-buffer-required";
  }
  const bool is_foreign =
      flag.starts_with("-ze-") || (flag.starts_with("-cl-intel-") && !is_intel_gpu);
  return is_foreign ? "" : std::string(flag);
}

std::string opencl_flags(std::string_view flags, const Device& device) {
  std::string result;
  for (flags = trim(flags); !flags.empty();) {
    const std::string_view flag = flags.substr(0, flags.find_first_of(" \t\n"));
    result += opencl_flag(flag, device) + " ";
    flags = trim(flags.substr(flag.size()));
  }
  return std::string(trim(result));
}

formats::SpirvModule read_for(const Device& device, std::string_view spirv) {
  formats::SpirvModule contents;
  try {
    contents = formats::read_spirv(spirv, "the module");
  } catch (const Error& error) {
    refuse(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "{}", error.what());
  }
  if (const auto missing = missing_capability(contents, device.spirv_support())) {
    refuse(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "the module needs {}, which {} lacks", *missing,
           device.identity());
  }
  return contents;
}

}  // namespace

void Module::create(const Context& context, const Device& device, const ze_module_desc_t& desc,
                    ze_module_handle_t& module, ze_module_build_log_handle_t* log) {
  std::string unwanted;
  auto* kept = log != nullptr ? new BuildLog() : nullptr;
  if (log != nullptr) *log = kept;
  std::string& text = kept != nullptr ? kept->text : unwanted;
  try {
    context.check_has(device);
    module = new Module(device.root(), desc, text);
  } catch (const std::exception& error) {
    text += fmt::format("{}error: {}\n", text.empty() ? "" : "\n", error.what());
    throw;
  }
}

Module::Module(const Device& device, const ze_module_desc_t& desc, std::string& log)
    : device_(device) {
  if (find_extension<const ze_base_desc_t>(desc.pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC)) {
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
           "this driver does not link modules; use spirv-link");
  }
  if (desc.pInputModule == nullptr)
    refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "the module is null");
  if (desc.inputSize == 0) refuse(ZE_RESULT_ERROR_INVALID_SIZE, "the module is empty");
  const std::string_view bytes(reinterpret_cast<const char*>(desc.pInputModule), desc.inputSize);
  if (desc.format == ZE_MODULE_FORMAT_IL_SPIRV) {
    load_spirv(bytes, desc);
  } else if (desc.format == ZE_MODULE_FORMAT_NATIVE) {
    load_native(bytes);
  } else {
    refuse(ZE_RESULT_ERROR_INVALID_ENUMERATION, "the module's format is not SPIR-V or native");
  }
  hash_ = hash_of({spirv_, flags_});
  build(log);
}

void Module::load_spirv(std::string_view bytes, const ze_module_desc_t& desc) {
  contents_ = read_for(device_, bytes);
  spirv_ = formats::without_hints(bytes, "the module");
  if (desc.pBuildFlags != nullptr) flags_ = opencl_flags(desc.pBuildFlags, device_);
  program_.reset(opencl::create("loading SPIR-V", api().clCreateProgramWithIL,
                                device_.driver().context(), spirv_.data(), spirv_.size()));
  if (desc.pConstants != nullptr) specialise(*desc.pConstants);
}

void Module::load_native(std::string_view bytes) {
  const NativeBinary binary = unpack(bytes);
  if (binary.device != device_.identity()) {
    refuse(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "the binary is for {}, not {}", binary.device,
           device_.identity());
  }
  contents_ = read_for(device_, binary.spirv);
  spirv_ = binary.spirv;
  flags_ = binary.flags;
  cl_device_id id = device_.id();
  const std::size_t size = binary.program.size();
  const auto* data = reinterpret_cast<const unsigned char*>(binary.program.data());
  program_.reset(opencl::create("loading a binary", api().clCreateProgramWithBinary,
                                device_.driver().context(), 1U, &id, &size, &data, nullptr));
}

void Module::specialise(const ze_module_constants_t& constants) const {
  const auto ids = array_of(constants.pConstantIds, constants.numConstants);
  const auto values = array_of(constants.pConstantValues, constants.numConstants);
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const auto found =
        std::ranges::find(contents_.constants, ids[index], &formats::SpecConstant::id);
    // An optimiser may have removed it, so this is no mistake.
    if (found == contents_.constants.end()) continue;
    if (api().clSetProgramSpecializationConstant == nullptr) {
      refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "specialisation constants need OpenCL 2.2");
    }
    opencl::check(
        api().clSetProgramSpecializationConstant(program(), found->id, found->size, values[index]),
        "setting a specialisation constant");
  }
}

void Module::build(std::string& log) const {
  cl_device_id id = device_.id();
  const cl_int status = api().clBuildProgram(program(), 1, &id, flags_.c_str(), nullptr, nullptr);
  log = opencl::query_text(api().clGetProgramBuildInfo, program(), id, CL_PROGRAM_BUILD_LOG);
  opencl::check(status, fmt::format("building the module with flags '{}'", flags_));
}

void Module::get_native_binary(std::size_t& size, std::uint8_t* bytes) const {
  const std::string binary =
      pack({device_.identity(), flags_, spirv_, opencl::binary_of(program(), device_.id())});
  if (bytes != nullptr && size != 0) {
    if (size < binary.size()) {
      refuse(ZE_RESULT_ERROR_INVALID_SIZE, "the binary has {} bytes, not {}", binary.size(), size);
    }
    std::ranges::copy(binary, bytes);
  }
  size = binary.size();
}

void Module::get_global_pointer(const char& name, std::size_t* size, void** pointer) const {
  auto* find = device_.driver()
                   .function<cl_int(cl_device_id, cl_program, const char*, std::size_t*, void**)>(
                       "clGetDeviceGlobalVariablePointerINTEL");
  std::size_t found_size = 0;
  void* found = nullptr;
  if (find(device_.id(), program(), &name, &found_size, &found) != CL_SUCCESS) {
    refuse(ZE_RESULT_ERROR_INVALID_GLOBAL_NAME, "the module has no global variable '{}'", &name);
  }
  if (size != nullptr) *size = found_size;
  if (pointer != nullptr) *pointer = found;
}

void Module::get_function_pointer(const char& name, void*& pointer) const {
  auto* find = device_.driver().function<cl_int(cl_device_id, cl_program, const char*, cl_ulong*)>(
      "clGetDeviceFunctionPointerINTEL");
  cl_ulong address = 0;
  if (find(device_.id(), program(), &name, &address) != CL_SUCCESS || address == 0) {
    refuse(ZE_RESULT_ERROR_INVALID_FUNCTION_NAME, "the module has no function '{}' to point to",
           &name);
  }
  pointer = reinterpret_cast<void*>(address);
}

void Module::get_kernel_names(std::uint32_t& count, const char** names) const {
  report_list(count, names, contents_.kernels.size(),
              [&](auto& name, auto index) { name = contents_.kernels[index].symbol.c_str(); });
}

void Module::get_properties(ze_module_properties_t& properties) const { clear(properties); }

}  // namespace stoker::ze
