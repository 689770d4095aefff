#include "formats/cuda/binaries.hpp"
#include "formats/source/declarations.hpp"
#include "formats/source/includes.hpp"
#include "formats/source/preprocessor.hpp"
#include "formats/spirv/spirv.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

// Only a compiler can judge the rest of the code, but this much keeps half a file from passing.
void check_brackets(formats::Tokens tokens) {
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const formats::Token& token = tokens[index];
    if (token.opens()) index = closing_bracket(tokens, index);
    if (token.closes() || index == tokens.size()) {
      fail_at(token, fmt::format("this '{}' has no partner", token.text));
    }
  }
}

std::vector<Signature> declared_signatures(const formats::Preprocessed& program,
                                           Language language) {
  const formats::TypeNames types(program.tokens, language);
  check_brackets(program.tokens);
  std::vector<Signature> signatures;
  for (const formats::KernelDeclaration& kernel : find_kernels(program.tokens, language)) {
    if (!kernel.body.empty()) signatures.push_back(signature_of(kernel, types, language));
  }
  return signatures;
}

}  // namespace

std::vector<Signature> inspect(const Source& source, const BuildOptions& options) {
  using formats::Preprocessing;
  const formats::TranslationUnit unit = formats::prepare(source, options);
  if (unit.language == Language::ptx) return formats::read_ptx(unit.code, unit.name);
  if (unit.language == Language::cubin) return formats::read_cubin(unit.code, unit.name);
  if (unit.language == Language::spirv) return formats::read_spirv(unit.code, unit.name).kernels;
  if (unit.language == Language::opencl_c) {
    return declared_signatures(
        preprocess(unit.code, Preprocessing::strict, formats::opencl_version_macros),
        unit.language);
  }
  const std::string code = expand_includes(unit, formats::Inclusion::once).text;
  return declared_signatures(preprocess(code, Preprocessing::lenient, formats::cuda_version_macros),
                             unit.language);
}

}  // namespace stoker
