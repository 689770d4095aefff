#include "formats/spirv/types.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/source/c_types.hpp"
#include "support/numbers.hpp"

namespace stoker::formats::spirv {
namespace {

// From SPV_KHR_untyped_pointers, which is newer than some SPIRV-Headers.
constexpr Word untyped_pointer_opcode = 4417;
// Sizes stop growing here, far beyond any memory, so that they cannot overflow.
constexpr std::size_t max_type_size = std::size_t{1} << 47;
constexpr std::size_t max_type_name = 256;

Type integer_type(Word bits) {
  const std::size_t size = std::bit_ceil(divide_up(bits, 8));
  Type type{.name = fmt::format("i{}", bits), .size = size, .alignment = size};
  if (size <= 8) type.element = integer_dtype(size, false);
  return type;
}

Type float_type(const Instruction& instruction) {
  // A third operand names an encoding other than IEEE 754's; 0 is bfloat16.
  const bool is_ieee = instruction.operand_count() == 2;
  const Word bits = instruction[1];
  if (is_ieee && bits == 16) return {"half", DType::float16, 2, 2};
  if (is_ieee && bits == 32) return {"float", DType::float32, 4, 4};
  if (is_ieee && bits == 64) return {"double", DType::float64, 8, 8};
  if (is_ieee) instruction.refuse(fmt::format("declares a float of {} bits", bits));
  if (bits == 16 && instruction[2] == 0) return {"bfloat16", DType::bfloat16, 2, 2};
  return {.name = fmt::format("f{}", bits), .size = divide_up(bits, 8)};
}

Parameter untyped_value(const Type& type) {
  Parameter parameter{.type = type.name, .size = type.size};
  if (type.size == 0) {
    parameter.kind = ParameterKind::opaque;
  } else if (type.element && size_of(*type.element) == type.size) {
    parameter.kind = is_integer(*type.element) ? ParameterKind::word : ParameterKind::scalar;
    parameter.dtype = type.element;
  }
  return parameter;
}

// Adds what only the source's spelling tells, such as a sign. A typedef tells nothing but its name.
void take_c_type(Parameter& parameter, std::string_view c_type) {
  using Space = DeclaredParameter::Space;
  DeclaredParameter declared{parameter.name, std::string(c_type), Space::none, parameter.read_only};
  if (parameter.kind == ParameterKind::pointer) declared.space = Space::global;
  if (parameter.kind == ParameterKind::local) declared.space = Space::local;
  const Parameter typed = TypeNames({}, Language::opencl_c).parameter(declared);
  parameter.type = typed.type;
  if (!typed.dtype) return;
  if (declared.space != Space::none) {
    parameter.dtype = typed.dtype;
    parameter.alignment = std::max(parameter.alignment, typed.alignment);
  } else if (typed.kind == ParameterKind::scalar && typed.size == parameter.size) {
    parameter = typed;
  }
}

}  // namespace

Declarations::Declarations(const Binary& binary, std::size_t pointer_size)
    : pointer_size_(pointer_size) {
  for (const Instruction& instruction : binary.instructions()) {
    if (instruction.op() == spv::Op::OpFunction) break;
    read(instruction);
  }
}

const Notes& Declarations::notes(Word id) const {
  static const auto* const none = new Notes();
  const auto found = notes_.find(id);
  return found != notes_.end() ? found->second : *none;
}

const Type& Declarations::type(Word id) const {
  static const auto* const opaque = new Type();
  const auto found = types_.find(id);
  return found != types_.end() ? found->second : *opaque;
}

std::optional<std::size_t> Declarations::constant(Word id) const {
  const auto found = constants_.find(id);
  return found != constants_.end() ? std::optional(found->second) : std::nullopt;
}

void Declarations::read(const Instruction& instruction) {
  using spv::Op;
  const auto define = [&](Type type) { types_[instruction[0]] = std::move(type); };
  if (static_cast<Word>(instruction.op()) == untyped_pointer_opcode) {
    return define(pointer(instruction[1], 0));
  }
  switch (instruction.op()) {
    case Op::OpName: notes_[instruction[0]].name = instruction.text(1); return;
    case Op::OpDecorate: return decorate(instruction);
    case Op::OpGroupDecorate: return decorate_group(instruction);
    case Op::OpTypeVoid: return define({.name = "void"});
    case Op::OpTypeBool: return define({"bool", DType::boolean, 1, 1});
    case Op::OpTypeInt: return define(integer_type(instruction[1]));
    case Op::OpTypeFloat: return define(float_type(instruction));
    case Op::OpTypeVector:
    case Op::OpTypeArray: return define(sequence(instruction));
    case Op::OpTypeStruct: return define(structure(instruction));
    case Op::OpTypeForwardPointer: return define(pointer(instruction[1], 0));
    case Op::OpTypePointer: return define(pointer(instruction[1], instruction[2]));
    case Op::OpTypeImage: return define({.name = "image"});
    case Op::OpTypeSampler: return define({.name = "sampler"});
    case Op::OpConstant: {
      const std::size_t high = instruction.operand_count() > 3 ? instruction[3] : 0;
      constants_[instruction[1]] = high << 32U | instruction[2];
      return;
    }
    default: return;
  }
}

void Declarations::decorate(const Instruction& instruction) {
  using Attribute = spv::FunctionParameterAttribute;
  Notes& target = notes_[instruction[0]];
  switch (static_cast<spv::Decoration>(instruction[1])) {
    case spv::Decoration::SpecId: target.spec_id = instruction[2]; return;
    case spv::Decoration::CPacked: target.packed = true; return;
    case spv::Decoration::Alignment:
      target.alignment = instruction[2];
      if (!std::has_single_bit(target.alignment)) instruction.refuse("aligns to no power of two");
      return;
    case spv::Decoration::FuncParamAttr: {
      const auto attribute = static_cast<Attribute>(instruction[2]);
      target.by_value |= attribute == Attribute::ByVal;
      target.read_only |= attribute == Attribute::NoWrite || attribute == Attribute::NoReadWrite;
      return;
    }
    default: return;
  }
}

void Declarations::decorate_group(const Instruction& instruction) {
  const Notes group = notes(instruction[0]);
  for (const Word id : instruction.words().subspan(2)) {
    Notes& target = notes_[id];
    target.alignment = std::max(target.alignment, group.alignment);
    target.by_value |= group.by_value;
    target.read_only |= group.read_only;
    target.packed |= group.packed;
  }
}

Type Declarations::sequence(const Instruction& instruction) const {
  const Type& item = type(instruction[1]);
  const bool is_vector = instruction.op() == spv::Op::OpTypeVector;
  const std::size_t count = is_vector ? instruction[2] : constant(instruction[2]).value_or(0);
  const std::size_t stored = is_vector && count == 3 ? 4 : count;
  const std::size_t size =
      item.size != 0 && stored > max_type_size / item.size ? max_type_size : stored * item.size;
  const std::string name = item.name.substr(0, max_type_name);
  if (!is_vector) return {fmt::format("{}[{}]", name, count), {}, size, item.alignment};
  const bool has_c_name = item.element && is_float(*item.element);
  return {fmt::format("{}{}{}", name, has_c_name ? "" : "x", count), item.element, size,
          std::bit_ceil(size)};
}

Type Declarations::structure(const Instruction& instruction) const {
  const Notes& own = notes(instruction[0]);
  // LLVM calls them "struct.Point" and "class.sycl::_V1::range".
  Type result{.name = own.name.empty() ? "struct" : own.name};
  for (const std::string_view keyword : {"struct.", "class.", "union."}) {
    if (result.name.starts_with(keyword)) result.name[keyword.size() - 1] = ' ';
  }
  for (const Word id : instruction.words().subspan(2)) {
    const Type& member = type(id);
    const std::size_t alignment = own.packed ? 1 : member.alignment;
    result.size = std::min(round_up(result.size, alignment) + member.size, max_type_size);
    result.alignment = std::max(result.alignment, alignment);
  }
  result.size = round_up(result.size, result.alignment);
  return result;
}

Type Declarations::pointer(Word space, Word pointee) const {
  return {.name = (pointee == 0 ? "void" : type(pointee).name.substr(0, max_type_name)) + "*",
          .size = pointer_size_,
          .alignment = pointer_size_,
          .space = static_cast<spv::StorageClass>(space),
          .pointee = pointee};
}

Parameter Declarations::untyped_pointer(const Type& type, const Notes& notes) const {
  const Type& pointee = this->type(type.pointee);
  if (notes.by_value || type.space == spv::StorageClass::Function) {
    return {.type = pointee.name, .size = pointee.size};
  }
  Parameter parameter{
      .type = type.name,
      .kind = ParameterKind::pointer,
      .read_only = notes.read_only || type.space == spv::StorageClass::UniformConstant,
      .alignment = notes.alignment};
  if (pointee.element && is_float(*pointee.element)) {
    parameter.dtype = pointee.element;
    if (parameter.alignment == 0) parameter.alignment = size_of(*pointee.element);
  }
  if (parameter.read_only) parameter.type.insert(0, "const ");
  if (type.space == spv::StorageClass::Workgroup) {
    parameter.kind = ParameterKind::local;
    parameter.type.insert(0, "local ");
  }
  return parameter;
}

Parameter Declarations::parameter(const Instruction& instruction, std::string_view c_type,
                                  bool is_const) const {
  const Type& own_type = type(instruction[0]);
  Notes own_notes = notes(instruction[1]);
  own_notes.read_only |= is_const;
  Parameter result =
      own_type.space ? untyped_pointer(own_type, own_notes) : untyped_value(own_type);
  result.name = own_notes.name;
  if (!c_type.empty()) take_c_type(result, c_type);
  return result;
}

}  // namespace stoker::formats::spirv
