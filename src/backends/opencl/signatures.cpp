#include "backends/opencl/signatures.hpp"

#include <array>

#include "formats/source/c_types.hpp"
#include "support/error.hpp"

namespace stoker::opencl {

Extent required_block(const Context& context, cl_kernel kernel) {
  const auto block = query<std::array<std::size_t, 3>>(
      api().clGetKernelWorkGroupInfo, kernel, context.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  return block[0] == 0 ? Extent{} : Extent{block[0], block[1], block[2]};
}

namespace {

formats::DeclaredParameter declared_parameter(cl_kernel kernel, cl_uint index) {
  using Space = formats::DeclaredParameter::Space;
  const auto info = api().clGetKernelArgInfo;
  Space space = Space::none;
  switch (query<cl_uint>(info, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: space = Space::global; break;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: space = Space::constant; break;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: space = Space::local; break;
    default: break;
  }
  const auto qualifiers =
      query<cl_kernel_arg_type_qualifier>(info, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  return {.name = query_text(info, kernel, index, CL_KERNEL_ARG_NAME),
          .type = query_text(info, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
          .space = space,
          .is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0};
}

std::vector<Parameter> parameters_in_source(const std::string& code, const std::string& kernel,
                                            std::size_t count) {
  for (Signature& declared : inspect({.code = code})) {
    if (declared.name == kernel && declared.parameters.size() == count) {
      return std::move(declared.parameters);
    }
  }
  fail(ErrorCode::unsupported, "the OpenCL driver does not describe the parameters of {}", kernel);
}

}  // namespace

std::vector<Signature> read_signatures(const Context& context, cl_program program,
                                       const std::string& code) {
  const formats::TypeNames types(code);
  cl_uint count = 0;
  check(api().clCreateKernelsInProgram(program, 0, nullptr, &count), "listing kernels");
  if (count == 0) return {};
  std::vector<cl_kernel> created(count);
  check(api().clCreateKernelsInProgram(program, count, created.data(), nullptr), "listing kernels");
  const std::vector<KernelHandle> kernels(created.begin(), created.end());

  std::vector<Signature> signatures;
  for (const KernelHandle& handle : kernels) {
    cl_kernel kernel = handle.get();
    Signature& signature = signatures.emplace_back();
    signature.name = query_text(api().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    signature.symbol = signature.name;
    signature.required_block = required_block(context, kernel);
    const auto parameters = query<cl_uint>(api().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    for (cl_uint index = 0; index < parameters; ++index) {
      const formats::DeclaredParameter declared = declared_parameter(kernel, index);
      if (declared.type.empty()) {
        signature.parameters = parameters_in_source(code, signature.name, parameters);
        break;
      }
      signature.parameters.push_back(types.parameter(declared));
    }
  }
  return signatures;
}

}  // namespace stoker::opencl
