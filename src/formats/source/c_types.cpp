#include "formats/source/c_types.hpp"

#include <algorithm>
#include <array>

#include "formats/source/preprocessor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::formats {
namespace {

using Space = DeclaredParameter::Space;

struct NamedType {
  std::string_view name;
  DType dtype;
};

// The types that have vectors, in both languages.
constexpr std::array<NamedType, 11> lane_types{{{"char", DType::int8},
                                                {"uchar", DType::uint8},
                                                {"short", DType::int16},
                                                {"ushort", DType::uint16},
                                                {"int", DType::int32},
                                                {"uint", DType::uint32},
                                                {"long", DType::int64},
                                                {"ulong", DType::uint64},
                                                {"half", DType::float16},
                                                {"float", DType::float32},
                                                {"double", DType::float64}}};

constexpr std::array<NamedType, 18> cuda_types{{{"bool", DType::boolean},
                                                {"longlong", DType::int64},
                                                {"ulonglong", DType::uint64},
                                                {"__half", DType::float16},
                                                {"__nv_bfloat16", DType::bfloat16},
                                                {"nv_bfloat16", DType::bfloat16},
                                                {"int8_t", DType::int8},
                                                {"uint8_t", DType::uint8},
                                                {"int16_t", DType::int16},
                                                {"uint16_t", DType::uint16},
                                                {"int32_t", DType::int32},
                                                {"uint32_t", DType::uint32},
                                                {"int64_t", DType::int64},
                                                {"uint64_t", DType::uint64},
                                                {"size_t", DType::uint64},
                                                {"ptrdiff_t", DType::int64},
                                                {"intptr_t", DType::int64},
                                                {"uintptr_t", DType::uint64}}};

std::optional<NumberType> find_type(std::span<const NamedType> types, std::string_view name) {
  for (const NamedType& type : types) {
    if (!name.starts_with(type.name)) continue;
    const std::string_view lanes = name.substr(type.name.size());
    if (lanes.empty()) return NumberType{type.dtype};
    for (const std::size_t count : {2, 3, 4, 8, 16}) {
      if (lanes == std::to_string(count)) return NumberType{type.dtype, count};
    }
  }
  return std::nullopt;
}

bool is_integer_word(const Token& token) {
  return token.is_any({"signed", "unsigned", "char", "short", "int", "long"});
}

// For any order of the words, as in "long unsigned int".
std::optional<NumberType> spelled_integer(std::string_view name) {
  const std::vector<Token> words = tokenize(name);
  if (words.empty() || !std::ranges::all_of(words, is_integer_word)) return std::nullopt;
  const auto has = [&](std::string_view word) {
    return std::ranges::find(words, word, &Token::text) != words.end();
  };
  std::size_t size = has("long") ? 8 : 4;
  if (has("short")) size = 2;
  if (has("char")) size = 1;
  return NumberType{integer_dtype(size, !has("unsigned"))};
}

bool is_ignored_qualifier(const Token& token, Language language) {
  return token.is_any({"volatile", "restrict", "__restrict", "__restrict__", "typedef", "typename",
                       "__grid_constant__"}) ||
         (language == Language::opencl_c &&
          token.is_any({"read_only", "write_only", "read_write", "__read_only", "__write_only",
                        "__read_write"}));
}

bool is_opaque(std::string_view type) {
  return type == "sampler_t" || type == "queue_t" || type.starts_with("pipe ") ||
         type.starts_with("image1d_") || type.starts_with("image2d_") || type == "image3d_t";
}

// Whether a name after these words must be what is declared.
bool is_whole_type(Tokens words) {
  return !words.empty() && !words.back().is_any({"struct", "union", "enum", "class", "pipe", "::"});
}

std::size_t closing_angle(Tokens tokens, std::size_t index) {
  for (int depth = 0; index < tokens.size(); ++index) {
    if (tokens[index].is("<")) ++depth;
    if (tokens[index].is_any({">", ">>"})) depth -= static_cast<int>(tokens[index].text.size());
    if (depth <= 0) return index;
  }
  return tokens.size() - 1;
}

std::size_t alignment_of(const NumberType& type, Language language) {
  const std::size_t element = size_of(type.element);
  if (language == Language::opencl_c) return element * std::bit_ceil(type.lanes);
  return type.lanes == 3 ? element : std::min<std::size_t>(element * type.lanes, 16);
}

std::string_view without_stars(std::string_view type) {
  return trim(type.substr(0, type.find_last_not_of("* ") + 1));
}

}  // namespace

std::optional<Space> address_space(std::string_view word) {
  take_prefix(word, "__");
  if (word == "global") return Space::global;
  if (word == "constant") return Space::constant;
  if (word == "local") return Space::local;
  if (word == "private") return Space::none;
  return std::nullopt;
}

std::optional<NumberType> number_type(std::string_view name, Language language) {
  if (const auto type = find_type(lane_types, name)) return type;
  if (language == Language::cuda) {
    for (const std::string_view scope : {"cuda::", "std::"}) take_prefix(name, scope);
    if (const auto type = find_type(cuda_types, name)) return type;
  }
  return name.find(' ') != std::string_view::npos || name.ends_with("signed")
             ? spelled_integer(name)
             : std::nullopt;
}

DeclaredParameter read_declaration(Tokens tokens, Language language) {
  DeclaredParameter declared;
  std::vector<Token> words;
  std::string stars;
  for (std::size_t index = 0; index < tokens.size() && !tokens[index].is("="); ++index) {
    const Token& token = tokens[index];
    const auto space = language == Language::opencl_c ? address_space(token.text) : std::nullopt;
    if (token.is_any({"__attribute__", "__align__", "alignas"})) {
      index = closing_bracket(tokens, index + 1);
    } else if (token.is("const")) {
      declared.is_const |= stars.empty();
    } else if (space) {
      if (stars.empty()) declared.space = *space;
    } else if (token.is_any({"*", "&", "["})) {
      stars += '*';
      if (token.is("[")) index = closing_bracket(tokens, index);
    } else if (token.is_any({"<", "{"})) {
      const std::size_t last =
          token.is("<") ? closing_angle(tokens, index) : closing_bracket(tokens, index);
      for (; index < last; ++index) words.push_back(tokens[index]);
      words.push_back(token_at(tokens, last));
    } else if (is_ignored_qualifier(token, language) || token.is_any({"(", ")"})) {
      continue;
    } else if (token.is_name() && is_whole_type(words) && !is_integer_word(token) &&
               !token.is("double") && !token_at(tokens, index + 1).is("{")) {
      declared.name = token.text;
    } else {
      const bool after_name = !words.empty() && words.back().is_name();
      words.push_back(token);
      words.back().after_space = after_name && token.is_name();
    }
  }
  declared.type = spell(words) + stars;
  return declared;
}

TypeNames::TypeNames(std::string_view code) {
  // What this preprocessor cannot follow is for the driver's compiler to judge.
  ignoring_errors([&] { read_typedefs(preprocess(code, Preprocessing::certain).tokens); });
}

TypeNames::TypeNames(Tokens tokens, Language language) : language_(language) {
  read_typedefs(tokens);
}

void TypeNames::read_typedefs(Tokens tokens) {
  std::size_t start = 0;
  bool is_typedef = false;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    is_typedef |= token.is_any({"typedef", "using"});
    if (token.is(";") && is_typedef) add_typedef(tokens.subspan(start, index - start));
    if (token.opens()) index = closing_bracket(tokens, index);
    if (token.is(";") || (!is_typedef && (token.is("{") || token.kind == Token::Kind::pragma))) {
      start = index + 1;
      is_typedef = false;
    }
  }
}

void TypeNames::add_typedef(Tokens declaration) {
  const auto add = [&](const std::string& name, const DeclaredParameter& meaning) {
    const DeclaredParameter resolved = resolve(meaning);
    const auto [entry, added] = typedefs_.try_emplace(name, resolved);
    if (entry->second.type != resolved.type) entry->second = {};
  };
  if (declaration[0].is("using")) {
    if (!token_at(declaration, 2).is("=")) return;
    add(std::string(declaration[1].text), read_declaration(declaration.subspan(3), language_));
    return;
  }
  // Attributes such as ext_vector_type and mode make another type of it.
  if (std::ranges::find(declaration, "__attribute__", &Token::text) != declaration.end()) return;
  const std::vector<Tokens> parts = split_at_commas(declaration, true);
  DeclaredParameter declared = read_declaration(parts[0], language_);
  add(declared.name, declared);
  const std::string base(without_stars(declared.type));
  for (const Tokens part : std::span(parts).subspan(1)) {
    const std::string text = base + " " + spell(part);
    const DeclaredParameter next = read_declaration(tokenize(text), language_);
    declared.type = next.type;
    add(next.name, declared);
  }
}

DeclaredParameter TypeNames::resolve(DeclaredParameter declared) const {
  const std::string base(without_stars(declared.type));
  const auto found = typedefs_.find(base);
  if (found == typedefs_.end()) return declared;
  const DeclaredParameter& meaning = found->second;
  // Qualifiers on a typedef of a pointer apply to the pointer itself.
  declared.is_const = meaning.is_const || (declared.is_const && !meaning.type.ends_with('*'));
  if (declared.space == Space::none) declared.space = meaning.space;
  declared.type.replace(0, declared.type.find(base) + base.size(), meaning.type);
  return declared;
}

Parameter TypeNames::parameter(const DeclaredParameter& declared) const {
  const DeclaredParameter resolved = resolve(declared);
  const std::string_view base = without_stars(resolved.type);
  const auto stars = std::ranges::count(resolved.type, '*');
  const std::optional<NumberType> number = number_type(base, language_);
  Parameter parameter{.name = declared.name, .type = declared.type};
  if (language_ == Language::opencl_c && is_opaque(base)) {
    parameter.kind = ParameterKind::opaque;
  } else if (resolved.type.ends_with('*') || resolved.space != Space::none) {
    const bool is_local = resolved.space == Space::local;
    parameter.kind = is_local ? ParameterKind::local : ParameterKind::pointer;
    if (number && stars <= 1) {
      parameter.dtype = number->element;
      parameter.alignment = alignment_of(*number, language_);
    }
    parameter.read_only = stars <= 1 && (resolved.is_const || resolved.space == Space::constant);
    if (parameter.read_only && declared.type.ends_with('*')) parameter.type.insert(0, "const ");
    if (is_local) parameter.type.insert(0, "local ");
  } else if (number && number->lanes == 1) {
    parameter.kind = ParameterKind::scalar;
    parameter.dtype = number->element;
    parameter.size = size_of(number->element);
  } else if (number) {
    const bool padded = number->lanes == 3 && language_ == Language::opencl_c;
    parameter.size = size_of(number->element) * (padded ? 4 : number->lanes);
  }
  return parameter;
}

}  // namespace stoker::formats
