#include "formats/triton/ir.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <set>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace stoker::formats {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::size_t max_ir_arguments = 32768;  // CUDA takes under 32 KiB of them.

// The first of `wanted` that is outside all brackets and strings.
std::size_t find_outside(std::string_view text, std::string_view wanted) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quoted && c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (depth == 0 && wanted.find(c) != nowhere) return at;
    depth += static_cast<int>(std::string_view("(<[{").find(c) != nowhere) -
             static_cast<int>(std::string_view(")>]}").find(c) != nowhere);
  }
  return nowhere;
}

// Removes the text up to and including the first of `ends`, and returns what came before it.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, find_outside(text, ends));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return trim(taken);
}

std::optional<std::int64_t> take_integer(std::string_view& text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{}) return std::nullopt;
  text = {end, text.end()};
  return value;
}

// `%n: i32 {tt.divisibility = 16 : i32} loc("n"(#loc))`
struct IrArgument {
  explicit IrArgument(std::string_view text) {
    take_until(text, ":");
    text = trim(text);
    type = take_until(text, " ");
    if (take_prefix(text, "{")) {
      for (std::string_view list = take_until(text, "}"); !list.empty();) {
        std::string_view attribute = take_until(list, ",");
        const std::string_view key = take_until(attribute, "=");
        attribute = trim(attribute);
        attributes[key] = take_integer(attribute).value_or(-1);
      }
    }
    // A file's name is followed by a line number instead.
    text = trim(text);
    if (take_prefix(text, "loc(\"") && text.substr(text.find('"') + 1).starts_with('(')) {
      name = text.substr(0, text.find('"'));
    }
  }

  std::string_view name;
  std::string_view type;
  std::map<std::string_view, std::int64_t> attributes;
};

bool read_element(std::string_view type, triton::Parameter& parameter) {
  static const std::map<std::string_view, DType> fixed{{"i1", DType::boolean},
                                                       {"f16", DType::float16},
                                                       {"bf16", DType::bfloat16},
                                                       {"f32", DType::float32},
                                                       {"f64", DType::float64}};
  if (const auto found = fixed.find(type); found != fixed.end()) {
    parameter.dtype = found->second;
    return true;
  }
  if (type.starts_with("f8E")) type = "i8";
  if (type.starts_with("!tt.ptr<")) type = "i64";
  const bool is_unsigned = take_prefix(type, "ui");
  parameter.signless = !is_unsigned && !take_prefix(type, "si");
  if (parameter.signless && !take_prefix(type, "i")) return false;
  const std::int64_t bits = take_integer(type).value_or(0);
  if (!type.empty() || (bits != 8 && bits != 16 && bits != 32 && bits != 64)) return false;
  parameter.dtype = integer_dtype(static_cast<std::size_t>(bits / 8), !is_unsigned);
  return true;
}

class IrReader {
 public:
  IrReader(std::string_view text, std::string_view name) : name_(name) {
    constexpr std::string_view start = "tt.func public @";
    const std::size_t header = text.find(start);
    if (header == nowhere) refuse("it has no public function");
    const std::string_view before = text.substr(0, header);
    text.remove_prefix(header);
    take_until(text, "(");
    if (find_outside(text, ")") == nowhere || text.find("\n}") == nowhere)
      refuse("it is truncated");
    for (std::string_view list = take_until(text, ")"); !list.empty();) {
      if (arguments_.size() == max_ir_arguments)
        refuse(fmt::format("it is over the limit of {} parameters", max_ir_arguments));
      arguments_.emplace_back(take_until(list, ","));
    }
    while (next_ < arguments_.size()) read_parameter(arguments_[next_++]);
    read_code(before);
    read_code(text);
  }

  TritonIr finish() {
    ir_.ranges.assign(ranges_.begin(), ranges_.end());
    ir_.fingerprint = hash_of({join(arguments_, ",", &IrArgument::type), code_});
    return std::move(ir_);
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    bad_input("cannot read '{}' as Triton IR: {}", name_, problem);
  }

  [[noreturn]] void refuse_attribute(std::string_view key) const {
    refuse(fmt::format("parameter {} is specialised by {}, which Stoker cannot check",
                       ir_.parameters.size() - 1, key));
  }

  void read_parameter(const IrArgument& argument) {
    using Kind = triton::ParameterKind;
    triton::Parameter& parameter = ir_.parameters.emplace_back();
    parameter.name = argument.name;
    std::string_view element = argument.type;
    parameter.type = element;
    if (argument.attributes.contains("tt.nv_tma_desc")) {
      parameter.kind = Kind::tensor_map;
      parameter.type = "tensor_map";
      return;
    }
    if (take_prefix(element, "!tt.ptr<")) {
      element = take_until(element, ",>");
      parameter.kind = Kind::pointer;
      parameter.type = fmt::format("*{}", element);
    } else if (take_prefix(element, "!tt.tensordesc<")) {
      take_prefix(element, "tensor<");
      element = take_until(element, ",>");
      parameter.kind = Kind::descriptor;
      parameter.type = fmt::format("descriptor<{}>", element);
      std::size_t rank = 0;
      while (take_integer(element) && take_prefix(element, "x")) ++rank;
      read_descriptor(argument, rank);
    }
    if (!read_element(element, parameter)) {
      refuse(fmt::format("parameter {} has the type '{}', which Stoker cannot pass",
                         ir_.parameters.size() - 1, argument.type));
    }
    if (parameter.kind != Kind::descriptor) parameter.multiple_of = multiple_of(argument);
  }

  std::size_t multiple_of(const IrArgument& argument) const {
    std::size_t multiple = 1;
    for (const auto& [key, value] : argument.attributes) {
      multiple = static_cast<std::size_t>(value);
      if (key != "tt.divisibility" || value < 1 || !std::has_single_bit(multiple))
        refuse_attribute(key);
    }
    return multiple;
  }

  void read_descriptor(const IrArgument& argument, std::size_t rank) {
    if (rank == 0 || rank > max_descriptor_rank || next_ + 2 * rank > arguments_.size()) {
      refuse(fmt::format("the descriptor '{}' lacks its sizes and strides", argument.type));
    }
    TritonDescriptor& descriptor = ir_.descriptors.emplace_back();
    descriptor.rank = rank;
    // Intel's Triton compiles in the padding, and sizes and strides or their divisors.
    for (const auto& [key, value] : argument.attributes) {
      if (key == "tt.divisibility" && value <= 16) continue;
      descriptor.nan_padding = argument.attributes.contains("tt.padding");
      if (key == "tt.padding") continue;
      std::string_view rest = key;
      const bool of_stride = take_prefix(rest, "tt.stride.");
      if (!of_stride && !take_prefix(rest, "tt.shape.")) refuse_attribute(key);
      const auto axis = static_cast<std::size_t>(take_integer(rest).value_or(-1));
      const bool is_multiple = take_prefix(rest, ".divisibility");
      if (axis >= rank || !rest.empty() || value < 1) refuse_attribute(key);
      descriptor.assumptions.push_back({of_stride, axis, is_multiple, value});
    }
    for (std::size_t part = 0; part < 2 * rank; ++part) {
      const auto multiple = static_cast<std::int64_t>(multiple_of(arguments_[next_++]));
      if (multiple > 1)
        descriptor.assumptions.push_back({part >= rank, part % rank, true, multiple});
    }
  }

  void read_code(std::string_view text) {
    while (!text.empty()) {
      std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      if (line.starts_with("#loc")) continue;
      if (const std::size_t at = line.find("tt.make_range {end = "); at != nowhere) {
        read_range(line.substr(at));
      }
      for (std::size_t at = 0; (at = line.find(" loc(")) != nowhere;) {
        code_ += line.substr(0, at);
        line.remove_prefix(line.find('(', at) + 1);
        take_until(line, ")");
      }
      code_ += trim(line);
      code_ += '\n';
    }
  }

  // `tt.make_range {end = 256 : i32, start = 0 : i32} : tensor<256xi32>`
  void read_range(std::string_view text) {
    text.remove_prefix(text.find('<') + 1);
    if (const auto size = take_integer(text)) ranges_.insert(static_cast<std::size_t>(*size));
  }

  std::string_view name_;
  std::vector<IrArgument> arguments_;
  std::size_t next_ = 0;
  std::set<std::size_t> ranges_;
  std::string code_;
  TritonIr ir_;
};

}  // namespace

TritonIr read_triton_ir(std::string_view text, std::string_view name) {
  return IrReader(text, name).finish();
}

}  // namespace stoker::formats
