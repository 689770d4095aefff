// Drivers turn SPIR-V into LLVM's IR unchecked, and crash on an operand of the wrong type. These
// rules are no stricter than that IR's own, since compilers stray from the specification: they make
// vectors of one lane, add bools, and declare one type twice.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

#include "formats/spirv/binary.hpp"

namespace stoker::formats::spirv {
namespace {

using spv::Op;

struct OperandRule {
  Op first;
  Op last;
  // A letter for the result, if there is one, and for each leading operand: any `v`alue, `i`nteger
  // or bool, `f`loat, `p`ointer, `=` for the result's type, `~` for that of the operand before.
  std::string_view letters;
};

constexpr auto operand_rules = std::to_array<OperandRule>({
    {Op::OpVariable, Op::OpVariable, "p"},
    {Op::OpLoad, Op::OpLoad, "vp"},
    {Op::OpStore, Op::OpStore, "pv"},
    {Op::OpCopyMemory, Op::OpCopyMemory, "pp"},
    {Op::OpCopyMemorySized, Op::OpCopyMemorySized, "ppi"},
    {Op::OpAccessChain, Op::OpInBoundsAccessChain, "pp"},
    {Op::OpPtrAccessChain, Op::OpPtrAccessChain, "ppi"},
    {Op::OpInBoundsPtrAccessChain, Op::OpInBoundsPtrAccessChain, "ppi"},
    {Op::OpVectorExtractDynamic, Op::OpVectorExtractDynamic, "vvi"},
    {Op::OpVectorInsertDynamic, Op::OpVectorInsertDynamic, "v=vi"},
    {Op::OpVectorShuffle, Op::OpVectorShuffle, "vvv"},
    {Op::OpCompositeInsert, Op::OpCompositeInsert, "vv="},
    {Op::OpConvertFToU, Op::OpConvertFToS, "if"},
    {Op::OpConvertSToF, Op::OpConvertUToF, "fi"},
    {Op::OpUConvert, Op::OpSConvert, "ii"},
    {Op::OpFConvert, Op::OpFConvert, "ff"},
    {Op::OpConvertPtrToU, Op::OpConvertPtrToU, "ip"},
    {Op::OpConvertUToPtr, Op::OpConvertUToPtr, "pi"},
    {Op::OpPtrCastToGeneric, Op::OpGenericCastToPtrExplicit, "pp"},
    {Op::OpBitcast, Op::OpBitcast, "vv"},
    {Op::OpSNegate, Op::OpSNegate, "i="},
    {Op::OpFNegate, Op::OpFNegate, "f="},
    {Op::OpIAdd, Op::OpIAdd, "i=="},
    {Op::OpFAdd, Op::OpFAdd, "f=="},
    {Op::OpISub, Op::OpISub, "i=="},
    {Op::OpFSub, Op::OpFSub, "f=="},
    {Op::OpIMul, Op::OpIMul, "i=="},
    {Op::OpFMul, Op::OpFMul, "f=="},
    {Op::OpUDiv, Op::OpSDiv, "i=="},
    {Op::OpFDiv, Op::OpFDiv, "f=="},
    {Op::OpUMod, Op::OpSMod, "i=="},
    {Op::OpFRem, Op::OpFMod, "f=="},
    {Op::OpLogicalEqual, Op::OpLogicalAnd, "i=="},
    {Op::OpLogicalNot, Op::OpLogicalNot, "i="},
    {Op::OpSelect, Op::OpSelect, "vi=="},
    {Op::OpIEqual, Op::OpSLessThanEqual, "iv~"},
    {Op::OpFOrdEqual, Op::OpFUnordGreaterThanEqual, "if~"},
    {Op::OpShiftRightLogical, Op::OpShiftLeftLogical, "i=i"},
    {Op::OpBitwiseOr, Op::OpBitwiseAnd, "i=="},
    {Op::OpNot, Op::OpNot, "i="},
    {Op::OpControlBarrier, Op::OpControlBarrier, "iii"},
    {Op::OpAtomicLoad, Op::OpAtomicLoad, "vpii"},
    {Op::OpAtomicStore, Op::OpAtomicStore, "piiv"},
    {Op::OpAtomicExchange, Op::OpAtomicXor, "vpii"},
    {Op::OpBranchConditional, Op::OpSwitch, "i"},
    {Op::OpReturnValue, Op::OpReturnValue, "v"},
    {Op::OpLifetimeStart, Op::OpLifetimeStop, "p"},
});

// A type is null where an instruction newer than SPIRV-Headers is involved, and then fits any use.
using TypeOrUnknown = const Instruction*;

class OperandChecker {
 public:
  explicit OperandChecker(const Definitions& definitions) : definitions_(definitions) {}

  void check(const Instruction& user) const {
    for (const OperandRule& rule : operand_rules) {
      if (user.op() >= rule.first && user.op() <= rule.last) follow(user, rule.letters);
    }
    switch (user.op()) {
      case Op::OpAccessChain:
      case Op::OpInBoundsAccessChain: return check_access_chain(user, 3);
      case Op::OpPtrAccessChain:
      case Op::OpInBoundsPtrAccessChain: return check_access_chain(user, 4);
      case Op::OpCompositeExtract: return check_path(user, 2, type(user, user[0]));
      case Op::OpCompositeInsert: return check_path(user, 3, type_of(user, user[2]));
      case Op::OpFunctionCall: return check_call(user);
      case Op::OpPhi: return check_phi(user);
      case Op::OpTypePointer:
      case Op::OpTypeVector:
      case Op::OpTypeArray:
      case Op::OpTypeStruct:
      case Op::OpTypeFunction: return check_parts(user);
      default: return;
    }
  }

 private:
  TypeOrUnknown type(const Instruction& user, Word id) const {
    const Instruction& found = definitions_.expect(user, id, "OpType", "a type");
    return grammar_of(found.op()) != nullptr ? &found : nullptr;
  }

  TypeOrUnknown type_of(const Instruction& user, Word id) const {
    const Instruction& value = definitions_.at(user, id);
    const Grammar* grammar = grammar_of(value.op());
    if (grammar == nullptr) return nullptr;
    if (!grammar->operands.starts_with("tr") || (&value == &user && user.op() != Op::OpPhi)) {
      user.refuse(fmt::format("uses id {} as a value, which it is not there", id));
    }
    // Intel's function pointers name a function as a value.
    return value.op() == Op::OpFunction ? nullptr : type(user, value[0]);
  }

  TypeOrUnknown lane_of(TypeOrUnknown whole) const {
    return whole != nullptr && whole->op() == Op::OpTypeVector ? type(*whole, (*whole)[1]) : whole;
  }

  // The letter of a number or pointer, or 0.
  char letter_of(TypeOrUnknown whole) const {
    const TypeOrUnknown lane = lane_of(whole);
    switch (lane != nullptr ? lane->op() : Op::OpNop) {
      case Op::OpTypeBool:
      case Op::OpTypeInt: return 'i';
      case Op::OpTypeFloat: return 'f';
      case Op::OpTypePointer: return 'p';
      case Op::OpTypeVoid:
      case Op::OpTypeFunction:
      case Op::OpTypeArray:
      case Op::OpTypeStruct: return 'v';
      default: return 0;
    }
  }

  bool alike(TypeOrUnknown a, TypeOrUnknown b) const {
    if (a == b || letter_of(a) == 0 || letter_of(b) == 0) return true;
    const auto form = [&](const Instruction& whole) {
      const Instruction& lane = *lane_of(&whole);
      const bool has_width = lane.op() == Op::OpTypeInt || lane.op() == Op::OpTypeFloat;
      return std::tuple(lane.op(), has_width ? lane[1] : 0, &lane == &whole ? 1 : whole[2]);
    };
    return form(*a) == form(*b);
  }

  static void require(const Instruction& user, bool fits, Word id) {
    if (!fits) user.refuse(fmt::format("has the wrong type for id {}", id));
  }

  void follow(const Instruction& user, std::string_view letters) const {
    const bool has_result = grammar_of(user.op())->operands.starts_with("tr");
    const TypeOrUnknown result = has_result ? type(user, user[0]) : nullptr;
    TypeOrUnknown before = nullptr;
    for (std::size_t index = 0; index < letters.size(); ++index) {
      const Word id = user[index + (has_result ? 1 : 0)];
      const TypeOrUnknown own = has_result && index == 0 ? result : type_of(user, id);
      const char letter = letters[index];
      if (letter == '=' || letter == '~') {
        require(user, alike(own, letter == '=' ? result : before), id);
      } else if (letter != 'v') {
        require(user, letter_of(own) == letter || letter_of(own) == 0, id);
      }
      before = own;
    }
  }

  // `index` is needed for a struct.
  TypeOrUnknown part_of(const Instruction& user, TypeOrUnknown whole,
                        std::optional<Word> index) const {
    if (letter_of(whole) == 0) return nullptr;
    if (whole->op() == Op::OpTypeVector || whole->op() == Op::OpTypeArray) {
      return type(*whole, (*whole)[1]);
    }
    if (whole->op() != Op::OpTypeStruct || !index) {
      user.refuse(fmt::format("takes a part that the type {} does not have", (*whole)[0]));
    }
    if (*index < whole->operand_count() - 1) return type(*whole, (*whole)[1 + *index]);
    if (whole->words().size() == longest_instruction) return nullptr;  // It goes on in the next.
    user.refuse(
        fmt::format("takes member {} of the type {}, which has fewer", *index, (*whole)[0]));
  }

  void check_access_chain(const Instruction& chain, std::size_t first_index) const {
    const TypeOrUnknown base = type_of(chain, chain[2]);
    if (base == nullptr || base->op() != Op::OpTypePointer) return;
    TypeOrUnknown part = type(*base, (*base)[2]);
    for (const Word id : chain.words().subspan(1 + first_index)) {
      const char letter = letter_of(type_of(chain, id));
      require(chain, letter == 'i' || letter == 0, id);
      const Instruction& index = definitions_.at(chain, id);
      std::optional<Word> constant;
      if (index.op() == Op::OpConstant) constant = index[2];
      if (index.op() == Op::OpConstantNull) constant = 0;
      part = part_of(chain, part, constant);
    }
  }

  void check_path(const Instruction& user, std::size_t composite, TypeOrUnknown wanted) const {
    TypeOrUnknown part = type_of(user, user[composite]);
    for (const Word index : user.words().subspan(composite + 2)) part = part_of(user, part, index);
    require(user, alike(part, wanted), user[composite]);
  }

  void check_call(const Instruction& call) const {
    const Instruction& function = definitions_.at(call, call[2]);
    const Instruction& wanted = definitions_.at(function, function[3]);
    if (wanted.op() != Op::OpTypeFunction) return;
    require(call, alike(type(call, call[0]), type(wanted, wanted[1])), call[1]);
    // A variadic function takes more.
    if (call.operand_count() <= wanted.operand_count()) call.refuse("has too few arguments");
    for (std::size_t index = 3; index < call.operand_count(); ++index) {
      const bool is_declared = index <= wanted.operand_count();
      const TypeOrUnknown declared = is_declared ? type(wanted, wanted[index - 1]) : nullptr;
      require(call, alike(type_of(call, call[index]), declared), call[index]);
    }
  }

  void check_phi(const Instruction& phi) const {
    for (std::size_t index = 2; index < phi.operand_count(); index += 2) {
      require(phi, alike(type_of(phi, phi[index]), type(phi, phi[0])), phi[index]);
      definitions_.expect(phi, phi[index + 1], "OpLabel", "a label");
    }
  }

  // A type that held itself would have no end. Only by way of a pointer may it come round.
  void check_parts(const Instruction& whole) const {
    const bool is_pointer = whole.op() == Op::OpTypePointer;
    const bool is_list = whole.op() == Op::OpTypeStruct || whole.op() == Op::OpTypeFunction;
    const auto parts = whole.words().subspan(is_pointer ? 3 : 2);
    for (const Word id : is_list ? parts : parts.first(1)) {
      const TypeOrUnknown part = type(whole, id);
      if (part == nullptr || part < &whole) continue;
      if (is_pointer == (part->op() == Op::OpTypePointer)) {
        whole.refuse(fmt::format("uses the type {} before its definition", id));
      }
    }
    if (whole.op() != Op::OpTypeArray) return;
    const char length = letter_of(type_of(whole, whole[2]));
    require(whole, length == 'i' || length == 0, whole[2]);
  }

  static constexpr std::size_t longest_instruction = 65535;

  const Definitions& definitions_;
};

}  // namespace

void check_operands(const Binary& binary, const Definitions& definitions) {
  const OperandChecker checker(definitions);
  for (const Instruction& instruction : binary.instructions()) checker.check(instruction);
}

}  // namespace stoker::formats::spirv
