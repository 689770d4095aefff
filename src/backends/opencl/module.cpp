#include "backends/opencl/module.hpp"

#include <sstream>

#include "backends/opencl/kernel.hpp"
#include "backends/opencl/signatures.hpp"
#include "backends/opencl/spirv_support.hpp"
#include "backends/spirv.hpp"
#include "support/error.hpp"

namespace stoker::opencl {
namespace {

class Program final : public backend::Module {
 public:
  Program(const Context& context, ProgramHandle program, backend::ModuleInfo info)
      : context_(context), program_(std::move(program)), info_(std::move(info)) {}

  const backend::ModuleInfo& info() const override { return info_; }

  std::string binary() const override { return binary_of(program_.get(), context_.device); }

  std::unique_ptr<backend::Kernel> kernel(const Signature& signature) override {
    return std::make_unique<Kernel>(context_, program_.get(), signature);
  }

 private:
  const Context& context_;
  ProgramHandle program_;
  backend::ModuleInfo info_;
};

std::string build_log(const Context& context, cl_program program) {
  std::istringstream lines(
      query_text(api().clGetProgramBuildInfo, program, context.device, CL_PROGRAM_BUILD_LOG));
  std::string log;
  for (std::string line; std::getline(lines, line);) {
    // NVIDIA's compiler says this of every kernel.
    if (line.find("so overriding noinline attribute") == std::string::npos) log += line + '\n';
  }
  return std::string(trim(log));
}

ProgramHandle built(const Context& context, ProgramHandle program, std::string_view name,
                    const std::string& flags) {
  const cl_int status =
      api().clBuildProgram(program.get(), 1, &context.device, flags.c_str(), nullptr, nullptr);
  if (status == CL_OUT_OF_HOST_MEMORY) fail_call(status, fmt::format("building '{}'", name));
  if (status != CL_SUCCESS) {
    fail(ErrorCode::build_failed, "cannot build '{}' for {} ({}):\n{}", name,
         context.properties.name, status_name(status), build_log(context, program.get()));
  }
  return program;
}

ProgramHandle compile_source(const Context& context, const formats::TranslationUnit& unit) {
  std::string flags = join(unit.flags, " ");
  // By default OpenCL allows errors of several ulps where NumPy and CUDA round correctly.
  const auto floats =
      query<cl_device_fp_config>(api().clGetDeviceInfo, context.device, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    flags += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  const auto compile = [&](const std::string& all_flags) {
    const char* text = unit.code.c_str();
    const std::size_t length = unit.code.size();
    return built(context,
                 ProgramHandle(create("build", api().clCreateProgramWithSource, context.context, 1,
                                      &text, &length)),
                 unit.name, all_flags);
  };
  try {
    return compile(flags + " -cl-kernel-arg-info");
  } catch (const Error& error) {
    // With that flag, NVIDIA's compiler makes bad PTX for a kernel with no parameters.
    if (std::string_view(error.what()).find("Parsing error near '}'") == std::string::npos) throw;
    return compile(flags);
  }
}

std::unique_ptr<backend::Module> build_spirv(const Context& context,
                                             const formats::TranslationUnit& unit) {
  backend::CheckedSpirv spirv =
      backend::check_spirv(unit.code, unit.name, spirv_support(context.device), context.properties);
  ProgramHandle program =
      built(context,
            ProgramHandle(create("build", api().clCreateProgramWithIL, context.context,
                                 spirv.bytes.data(), spirv.bytes.size())),
            unit.name, join(unit.flags, " "));
  backend::ModuleInfo info{std::move(spirv.signatures), build_log(context, program.get())};
  return std::make_unique<Program>(context, std::move(program), std::move(info));
}

// OpenCL has no query for the size of a struct parameter, and drivers read past a short argument.
// The one number that it does report from a source is a required group size, so a second build
// puts each sizeof there.
void measure_structs(const Context& context, formats::TranslationUnit unit,
                     std::vector<Signature>& signatures) {
  std::vector<Parameter*> unknown;
  for (Signature& signature : signatures) {
    for (Parameter& parameter : signature.parameters) {
      if (parameter.kind != ParameterKind::bytes || parameter.size != 0) continue;
      unit.code += fmt::format(
          "\n__kernel __attribute__((reqd_work_group_size(sizeof({}), 1, 1))) "
          "void stoker_size_{}(int unused) {{}}\n",
          parameter.type, unknown.size());
      unknown.push_back(&parameter);
    }
  }
  if (unknown.empty()) return;
  const ProgramHandle program = compile_source(context, unit);
  for (std::size_t index = 0; index < unknown.size(); ++index) {
    const KernelHandle probe(create("build", api().clCreateKernel, program.get(),
                                    fmt::format("stoker_size_{}", index).c_str()));
    if (const Extent size = required_block(context, probe.get())) unknown[index]->size = size[0];
  }
}

}  // namespace

std::unique_ptr<backend::Module> build_program(const Context& context,
                                               const formats::TranslationUnit& unit) {
  if (unit.language == Language::spirv) return build_spirv(context, unit);
  ProgramHandle program = compile_source(context, unit);
  backend::ModuleInfo info{read_signatures(context, program.get(), unit.code),
                           build_log(context, program.get())};
  try {
    if (!unit.is_builtin) measure_structs(context, unit, info.signatures);
  } catch (const Error& error) {
    // Where the driver cannot do this, the sizes are left for it to check.
    if (error.code() == ErrorCode::out_of_memory) throw;
  }
  return std::make_unique<Program>(context, std::move(program), std::move(info));
}

std::unique_ptr<backend::Module> load_program(const Context& context, const std::string& binary,
                                              backend::ModuleInfo info) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  ProgramHandle program(create("loading a binary", api().clCreateProgramWithBinary, context.context,
                               1, &context.device, &size, &bytes, nullptr));
  return std::make_unique<Program>(
      context, built(context, std::move(program), "a cached kernel", ""), std::move(info));
}

}  // namespace stoker::opencl
