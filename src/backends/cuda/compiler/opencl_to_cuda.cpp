#include "backends/cuda/compiler/opencl_to_cuda.hpp"

#include <algorithm>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/compiler/edits.hpp"
#include "formats/source/declarations.hpp"
#include "formats/source/preprocessor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::cuda {
namespace {

using formats::Token;
using formats::Tokens;

std::vector<std::string> nvrtc_options(const std::vector<std::string>& flags) {
  // Errors: an attribute that is unknown or has no effect. Silenced: what C allows, and unused
  // names.
  std::vector<std::string> options{"--diag-error=1097,1835",
                                   "--diag-suppress=83,177,550,2361,3012"};
  for (const std::string& flag : flags) {
    // These allow something and require nothing, or are dealt with in the translation.
    const bool needs_no_option = Token{.text = flag}.is_any(
        {"-cl-mad-enable", "-cl-no-signed-zeros", "-cl-finite-math-only", "-cl-strict-aliasing",
         "-cl-unsafe-math-optimizations", "-cl-fp32-correctly-rounded-divide-sqrt",
         "-cl-kernel-arg-info", "-cl-uniform-work-group-size", "-cl-opt-disable", "-Werror",
         "-cl-single-precision-constant", "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL3.0"});
    if (flag == "-cl-fast-relaxed-math") {
      options.emplace_back("--use_fast_math");
    } else if (flag == "-cl-denorms-are-zero") {
      options.emplace_back("--ftz=true");
    } else if (!needs_no_option) {
      options.push_back(flag);
    }
  }
  return options;
}

std::string edited_text(Edits& edits, Tokens tokens) {
  return join(tokens, " ", [&](const Token& token) { return edits[token]; });
}

// Whether what a declarator declares lies in the space that the qualifier before it names, rather
// than being a pointer to that space.
bool declares_object(Tokens declarator) {
  for (std::size_t index = 0; index < declarator.size(); ++index) {
    if (declarator[index].is("*")) return false;
    if (declarator[index].is_any({"[", "="})) break;
    if (declarator[index].is_any({"__attribute__", "{"}))
      index = closing_bracket(declarator, index);
  }
  return true;
}

// `rest` starts at a `__local` in the statement that starts with `first`.
void place_in_shared_memory(Edits& edits, const Token& first, Tokens rest) {
  std::size_t end = 0;
  while (end < rest.size() && !rest[end].is(";")) {
    end = (rest[end].opens() ? closing_bracket(rest, end) : end) + 1;
  }
  const std::vector<Tokens> declarators = split_at_commas(rest.first(std::min(end, rest.size())));
  if (std::ranges::none_of(declarators, declares_object)) return;
  const Tokens before(&first, rest.data());
  const auto follows = [&](std::string_view text) {
    return std::ranges::find(before, text, &Token::text) != before.end();
  };
  if (follows("typedef") || token_at(rest, 1).is("typedef")) {
    fail_at(rest[0], "on CUDA a typedef can be __local only if it names a pointer");
  }
  if (!std::ranges::all_of(declarators, declares_object) ||
      (follows("*") && declarators.size() > 1)) {
    fail_at(rest[0], "on CUDA, declare __local variables apart from pointers to __local memory");
  }
  // Kernels often read a local array as vectors.
  edits[first].insert(0, "__shared__ __align__(16) ");
}

void rewrite_local_variables(Edits& edits) {
  const Tokens tokens = edits.tokens();
  std::size_t start = 0;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    // Parameters and casts can only point to local memory.
    if (token.is("(")) index = closing_bracket(tokens, index);
    if (token.is_any({";", "{", "}", ":"}) || token.kind == Token::Kind::pragma) start = index + 1;
    if (token.is_any({"local", "__local"})) {
      place_in_shared_memory(edits, tokens[start], tokens.subspan(index));
    }
  }
}

// The parameter becomes an offset, from which the body's first statement makes the pointer.
void rewrite_local_parameter(Edits& edits, Tokens parameter, const std::string& name, Tokens body) {
  const std::string declaration = edited_text(edits, parameter);
  edits.erase(parameter);
  edits[parameter[0]] = fmt::format("unsigned {}__offset", name);
  if (body.empty() || name.empty()) return;
  edits[body[0]] += fmt::format(" auto {} = ::stoker::local_pointer<void({})>({}__offset);",
                                cuda_identifier(name), declaration, name);
}

TranslatedKernel rewrite_kernel(Edits& edits, const formats::KernelDeclaration& kernel,
                                const formats::TypeNames& types) {
  TranslatedKernel result{signature_of(kernel, types, Language::opencl_c),
                          "stoker::user::" + cuda_identifier(kernel.name), ""};
  edits[*kernel.keyword] = "__global__";
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    const Parameter& parameter = result.signature.parameters[index];
    if (kernel.parameters[index].empty()) fail_at(*kernel.keyword, "a parameter is missing");
    if (parameter.kind == ParameterKind::opaque) {
      fail_at(kernel.parameters[index][0], "images, samplers and pipes are not supported on CUDA");
    }
    if (parameter.kind != ParameterKind::local) continue;
    rewrite_local_parameter(edits, kernel.parameters[index], parameter.name, kernel.body);
  }
  if (kernel.body.empty() || kernel.required_block.empty()) return result;
  // The sizes may be any constant expressions, so the compiler works them out.
  const std::string sizes = join(split_at_commas(kernel.required_block), ", ", [](Tokens size) {
    return "(" + join(size, " ", &Token::text) + ")";
  });
  edits[*kernel.keyword] += fmt::format(" __launch_bounds__((::stoker::Block<{}>::volume))", sizes);
  edits[kernel.body.back()] +=
      fmt::format(" using {}__block = ::stoker::Block<{}>;", kernel.name, sizes);
  result.block_type = fmt::format("stoker::user::{}__block", kernel.name);
  return result;
}

struct Pragmas {
  bool forbid_contraction = false;  // Of a multiply with an add.
  bool ask_for_early_launch = false;
};

// Removes OpenCL's own pragmas, and returns what they say.
Pragmas rewrite_pragmas(Edits& edits) {
  const Tokens tokens = edits.tokens();
  Pragmas found;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const bool is_operator = tokens[index].is("_Pragma") && index + 3 < tokens.size();
    if (!is_operator && tokens[index].kind != Token::Kind::pragma) continue;
    const Tokens pragma = tokens.subspan(index, is_operator ? 4 : 1);
    const std::string text = spell(pragma);
    const auto says = [&](std::string_view word) { return text.find(word) != std::string::npos; };
    found.forbid_contraction |= says("FP_CONTRACT") && says("OFF");
    found.ask_for_early_launch |= says("stoker_early_launch") && says("enable");
    if (says("OPENCL") || says("FP_CONTRACT")) {
      edits.erase(pragma);
    } else if (!is_operator) {
      edits[pragma[0]] = fmt::format("_Pragma({})", formats::c_string(text));
    }
  }
  return found;
}

// The compiler may move a load through a `restrict` pointer ahead of the wait for the last kernel.
void drop_restrict(Edits& edits) {
  for (const Token& token : edits.tokens()) {
    if (token.is_any({"restrict", "__restrict", "__restrict__"})) edits[token].clear();
  }
}

bool may_touch(const Token& left, const Token& right) {
  const auto stands_alone = [](const Token& token) {
    return token.opens() || token.closes() || token.is_any({",", ";"});
  };
  return !right.after_space && (stands_alone(left) || stands_alone(right) ||
                                (left.is_name() && right.kind == Token::Kind::symbol) ||
                                (left.kind == Token::Kind::symbol && right.is_name()));
}

// Each token stays on its line, so that NVRTC's messages point into the user's files.
std::string print_edited(Edits& edits) {
  std::string code;
  Token last;
  for (const Token& token : edits.tokens()) {
    const int gap = token.line - last.line;
    if (token.file != last.file || gap < 0 || gap > 8) {
      code += fmt::format("\n#line {} {}\n", std::max(token.line, 1), *token.file);
    } else if (gap > 0) {
      code.append(static_cast<std::size_t>(gap), '\n');
    } else if (!may_touch(last, token)) {
      code += ' ';
    }
    code += edits[token];
    last = token;
  }
  return code;
}

}  // namespace

Translation opencl_to_cuda(const formats::TranslationUnit& unit, int capability) {
  const auto has_flag = [&](std::string_view flag) {
    return std::ranges::count(unit.flags, flag) > 0;
  };
  const std::string predefined =
      fmt::format("#line 1 \"macros.h\"\n{}{}#define STOKER_CUDA {}\n{}",
                  opencl_prelude().at("macros.h"), formats::opencl_version_macros, capability,
                  has_flag("-cl-fast-relaxed-math") ? "#define __FAST_RELAXED_MATH__ 1" : "");
  const formats::Preprocessed program =
      preprocess(unit.code, formats::Preprocessing::strict, predefined);

  Translation translation{{}, nvrtc_options(unit.flags), {}};
  Edits edits(program.tokens);
  respell(edits, has_flag("-cl-single-precision-constant"));
  rewrite_swizzles(edits);
  rewrite_local_variables(edits);
  const Pragmas pragmas = rewrite_pragmas(edits);
  const bool early = pragmas.ask_for_early_launch && capability >= 90;
  if (early) drop_restrict(edits);
  if (pragmas.forbid_contraction) translation.options.emplace_back("--fmad=false");
  const formats::TypeNames types(program.tokens, Language::opencl_c);
  for (const auto& declaration : find_kernels(program.tokens, Language::opencl_c)) {
    TranslatedKernel kernel = rewrite_kernel(edits, declaration, types);
    if (declaration.body.empty()) continue;
    if (early)
      edits[declaration.body[0]] += R"( asm volatile("griddepcontrol.wait;" ::: "memory");)";
    translation.kernels.push_back(std::move(kernel));
  }
  // In namespaces, the user's names hide the prelude's, and the prelude's hide CUDA's.
  translation.code = fmt::format("#include \"prelude.cuh\"\nnamespace stoker::user {{{}\n}}\n",
                                 print_edited(edits));
  if (early) translation.code += fmt::format("__device__ char {};\n", early_launch_symbol);
  return translation;
}

}  // namespace stoker::cuda
