#include "formats/source/declarations.hpp"

#include <algorithm>
#include <map>

#include "formats/source/constant_expression.hpp"

namespace stoker::formats {
namespace {

// A namespace, or an `extern "C"` block.
struct Scope {
  std::string prefix;
  bool extern_c = false;
};

bool is_kernel_keyword(const Token& token, Language language) {
  return language == Language::cuda ? token.is("__global__") : token.is_any({"kernel", "__kernel"});
}

std::size_t index_of(Tokens tokens, std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find(tokens, text, &Token::text) - tokens.begin());
}

bool holds_token(Tokens tokens, std::string_view text) {
  return index_of(tokens, text) < tokens.size();
}

// `head` runs up to the body or the semicolon.
std::optional<KernelDeclaration> read_kernel(Tokens head, const Scope& scope, Language language) {
  const auto keyword = std::ranges::find_if(
      head, [&](const Token& token) { return is_kernel_keyword(token, language); });
  if (keyword == head.end()) return std::nullopt;
  KernelDeclaration kernel{.name = {}, .keyword = &*keyword};
  for (std::size_t index = 1; index < head.size(); ++index) {
    if (!head[index].is("(")) continue;
    const Token& before = head[index - 1];
    if (!before.is_any({"__attribute__", "noexcept", "requires"})) {
      kernel.name = before.is_name() ? scope.prefix + std::string(before.text) : "";
      kernel.parameters = split_at_commas(inside_brackets(head, index), language == Language::cuda);
    }
    index = closing_bracket(head, index);
  }
  if (kernel.name.empty()) return std::nullopt;
  if (kernel.parameters.size() == 1 && spell(kernel.parameters[0]) == "void") {
    kernel.parameters.clear();
  }
  kernel.required_block = inside_brackets(head, index_of(head, "reqd_work_group_size") + 1);
  kernel.extern_c = scope.extern_c || holds_token(head, "\"C\"");
  return kernel;
}

std::optional<Scope> read_scope(Tokens head, Scope outer) {
  if (!head.empty() && head.back().is("\"C\"")) return Scope{outer.prefix, true};
  const std::size_t keyword = index_of(head, "namespace");
  if (keyword == head.size()) return std::nullopt;
  if (keyword + 1 < head.size()) outer.prefix += spell(head.subspan(keyword + 1)) + "::";
  return outer;
}

// An attribute on a prototype holds for the definition.
void share_required_blocks(std::vector<KernelDeclaration>& kernels) {
  std::map<std::string_view, Tokens> blocks;
  for (KernelDeclaration& kernel : kernels) {
    Tokens& block = blocks[kernel.name];
    if (block.empty()) block = kernel.required_block;
    kernel.required_block = block;
  }
}

}  // namespace

std::vector<KernelDeclaration> find_kernels(Tokens program, Language language) {
  std::vector<KernelDeclaration> kernels;
  std::vector<Scope> scopes(1);
  std::size_t start = 0;
  for (std::size_t index = 0; index < program.size(); ++index) {
    const Token& token = program[index];
    if (token.is_any({"(", "["})) index = closing_bracket(program, index);
    if (!token.is_any({";", "{", "}"})) continue;
    const Tokens head = program.subspan(start, index - start);
    auto scope = language == Language::cuda ? read_scope(head, scopes.back()) : std::nullopt;
    if (token.is("}")) {
      if (scopes.size() > 1) scopes.pop_back();
    } else if (token.is("{") && scope) {
      scopes.push_back(std::move(*scope));
    } else {
      const std::size_t end = token.is("{") ? closing_bracket(program, index) : index;
      auto kernel = read_kernel(head, scopes.back(), language);
      if (kernel && end < program.size()) {
        if (token.is("{")) kernel->body = program.subspan(index, end + 1 - index);
        kernels.push_back(std::move(*kernel));
      }
      index = end;
    }
    start = index + 1;
  }
  share_required_blocks(kernels);
  return kernels;
}

Signature signature_of(const KernelDeclaration& kernel, const TypeNames& types, Language language) {
  Signature signature{.name = kernel.name, .symbol = kernel.name};
  for (const Tokens parameter : kernel.parameters) {
    signature.parameters.push_back(types.parameter(read_declaration(parameter, language)));
  }
  std::vector<std::int64_t> sizes;
  for (const Tokens size : split_at_commas(kernel.required_block)) {
    sizes.push_back(evaluate(size).value_or(0));
  }
  if (sizes.size() == 3 && std::ranges::min(sizes) > 0) {
    signature.required_block = {sizes[0], sizes[1], sizes[2]};
  }
  return signature;
}

}  // namespace stoker::formats
