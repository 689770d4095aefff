#include "backends/cuda/compiler.hpp"

#include <algorithm>
#include <utility>

#include "backends/cuda/compiler/nvrtc.hpp"
#include "backends/cuda/compiler/opencl_to_cuda.hpp"
#include "formats/cuda/binaries.hpp"
#include "formats/cuda/demangle.hpp"
#include "formats/source/constant_expression.hpp"
#include "formats/source/declarations.hpp"
#include "formats/source/includes.hpp"
#include "formats/source/preprocessor.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace stoker::cuda {
namespace {

// NVRTC tells only symbols, so a type is learnt from the symbol of a variable made for it.
constexpr std::string_view type_probe = "template <class> __device__ char stoker_type_of;\n";

std::string probe_of(std::string_view type) { return fmt::format("&stoker_type_of<{} >", type); }

[[noreturn]] void fail_to_build(const formats::TranslationUnit& unit, std::string_view log) {
  fail(ErrorCode::build_failed, "cannot build '{}' for CUDA:\n{}", unit.name, log);
}

CompiledImage read_result(const formats::TranslationUnit& unit, const NvrtcResult& result) {
  if (!result.succeeded) fail_to_build(unit, result.log);
  const auto read = result.is_ptx ? formats::read_ptx : formats::read_cubin;
  return {result.image, {read(result.image, unit.name), result.log}};
}

// From the symbol of a probe of `Block<x, y, z>`.
Extent block_in(const std::string& symbol) {
  const std::string text = formats::demangle(symbol);
  std::vector<std::int64_t> sizes;
  for (const formats::Token& token : formats::tokenize(text)) {
    if (const auto size = formats::evaluate({&token, 1})) sizes.push_back(*size);
  }
  return {sizes.at(0), sizes.at(1), sizes.at(2)};
}

Translation translate(const formats::TranslationUnit& unit, int capability) {
  try {
    return opencl_to_cuda(unit, capability);
  } catch (const Error& error) {
    fail_to_build(unit, error.what());
  }
}

CompiledImage compile_opencl(const formats::TranslationUnit& unit, int capability) {
  const Translation translation = translate(unit, capability);
  NvrtcJob job{"translated.cu", std::string(type_probe) + translation.code, opencl_prelude(),
               translation.options};
  for (const TranslatedKernel& kernel : translation.kernels) {
    job.expressions.push_back(kernel.function);
    if (!kernel.block_type.empty()) job.expressions.push_back(probe_of(kernel.block_type));
  }
  const NvrtcResult result = run_nvrtc(std::move(job), capability);
  CompiledImage compiled = read_result(unit, result);
  const std::vector<Signature> built = std::exchange(compiled.info.signatures, {});
  for (const TranslatedKernel& kernel : translation.kernels) {
    const auto found =
        std::ranges::find(built, result.symbols.at(kernel.function), &Signature::symbol);
    if (found == built.end())
      fail_to_build(unit, kernel.signature.name + " is not in NVRTC's output");
    Signature& signature = compiled.info.signatures.emplace_back(*found);
    signature.name = kernel.signature.name;
    formats::take_types(signature, kernel.signature.parameters);
    if (kernel.block_type.empty()) continue;
    signature.required_block = block_in(result.symbols.at(probe_of(kernel.block_type)));
  }
  return compiled;
}

struct DeclaredKernel {
  Signature signature;
  bool extern_c = false;
};

// What the source seems to declare. The toolkit's macros are unknown here, so it is only a hint.
std::vector<DeclaredKernel> declared_kernels(const formats::TranslationUnit& unit, int capability) {
  std::vector<DeclaredKernel> kernels;
  ignoring_errors([&] {
    const std::string code = expand_includes(unit, formats::Inclusion::once).text;
    const std::string predefined =
        fmt::format("{}#define __CUDA_ARCH__ {}0", formats::cuda_version_macros, capability);
    const auto program = preprocess(code, formats::Preprocessing::lenient, predefined);
    const formats::TypeNames no_typedefs({}, Language::cuda);
    for (const auto& kernel : find_kernels(program.tokens, Language::cuda)) {
      if (kernel.body.empty()) continue;
      kernels.push_back({signature_of(kernel, no_typedefs, Language::cuda), kernel.extern_c});
    }
  });
  return kernels;
}

std::string function_probe(const Signature& signature) {
  return probe_of(fmt::format("decltype({})", signature.name));
}

void take_declaration(Signature& signature, const std::vector<DeclaredKernel>& declared,
                      const NvrtcResult& result) {
  const std::string name = signature.name.substr(0, signature.name.find('<'));
  const auto matches = [&](const DeclaredKernel& kernel) {
    const bool in_namespace = kernel.extern_c && kernel.signature.name.ends_with("::" + name);
    return (kernel.signature.name == name || in_namespace) &&
           kernel.signature.parameters.size() == signature.parameters.size();
  };
  if (std::ranges::count_if(declared, matches) != 1) return;
  const Signature& source = std::ranges::find_if(declared, matches)->signature;
  if (const auto type = result.symbols.find(function_probe(source)); type != result.symbols.end()) {
    formats::take_types(signature, formats::demangle(type->second));
  }
  for (std::size_t index = 0; index < source.parameters.size(); ++index) {
    signature.parameters[index].name = source.parameters[index].name;
  }
}

CompiledImage compile_cuda(const formats::TranslationUnit& unit, int capability) {
  NvrtcJob job{unit.name, std::string(type_probe) + unit.code, unit.headers, unit.flags};
  for (const auto& folder : unit.include_dirs) job.options.push_back("-I" + folder.string());
  const std::vector<DeclaredKernel> declared = declared_kernels(unit, capability);
  for (const DeclaredKernel& kernel : declared) {
    if (kernel.extern_c) job.expressions.push_back(function_probe(kernel.signature));
  }
  NvrtcResult result = run_nvrtc(job, capability);
  if (!result.succeeded && !job.expressions.empty()) {
    // A probe may have named a kernel that the compiler never saw.
    job.expressions.clear();
    result = run_nvrtc(job, capability);
  }
  CompiledImage compiled = read_result(unit, result);
  for (Signature& signature : compiled.info.signatures)
    take_declaration(signature, declared, result);
  return compiled;
}

}  // namespace

CompiledImage compile(const formats::TranslationUnit& unit, int capability) {
  if (unit.language == Language::opencl_c) return compile_opencl(unit, capability);
  if (unit.language == Language::cuda) return compile_cuda(unit, capability);
  const auto read = unit.language == Language::ptx ? formats::read_ptx : formats::read_cubin;
  return {unit.code, {read(unit.code, unit.name), ""}};
}

std::string compiler_identity(Language language) {
  if (language == Language::ptx || language == Language::cubin) return "no compiler";
  static const std::string& additions = *new std::string(
      hash_of({std::to_string(translation_version), type_probe,
               join(opencl_prelude(), "\n", [](const auto& file) { return file.second; })}));
  return fmt::format("{} {}", nvrtc_identity(), additions);
}

}  // namespace stoker::cuda
