// The checks that keep a damaged module away from a driver.

#include <fmt/core.h>
#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <array>
#include <bit>

#include "formats/spirv/binary.hpp"

namespace stoker::formats::spirv {
namespace {

using spv::Op;

// Below this, SPIRV-Headers knows every instruction; extensions take their numbers above it.
constexpr Word first_extension_opcode = 4096;
// OpExtInstWithForwardRefsKHR and OpCompositeConstructContinuedINTEL.
constexpr std::array<Word, 2> new_opcodes_of_old_capabilities{4433, 6096};

bool is_any_of(Op op, std::initializer_list<Op> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

bool ends_block(Op op) {
  return is_any_of(op, {Op::OpBranch, Op::OpBranchConditional, Op::OpSwitch, Op::OpReturn,
                        Op::OpReturnValue, Op::OpUnreachable, Op::OpKill});
}

bool is_for_shaders(Op op) {
  return is_any_of(op, {Op::OpImageTexelPointer, Op::OpArrayLength}) ||
         (op >= Op::OpDPdx && op <= Op::OpEndStreamPrimitive);
}

// Calls `visit(letter, word)` for each operand whose meaning the grammar gives.
template <class Visit>
void for_each_operand(const Instruction& instruction, std::string_view letters, Visit visit) {
  std::size_t operand = 0;
  while (!letters.empty()) {
    const char letter = letters[0];
    const char count = letters.size() > 1 ? letters[1] : '\0';
    const bool optional = count == '?' || count == '*';
    if (optional && operand == instruction.operand_count()) return;
    visit(letter, instruction[operand]);
    if (letter == 'x') return;
    operand += letter == 's' ? instruction.text(operand).size() / sizeof(Word) + 1 : 1;
    if (count != '*') letters.remove_prefix(optional ? 2 : 1);
  }
  if (operand != instruction.operand_count()) instruction.refuse("has too many operands");
}

// A new instruction comes with a capability that is as new, and so is known only by its number.
bool has_new_capability(const Binary& binary) {
  return std::ranges::any_of(binary.instructions(), [](const Instruction& instruction) {
    return instruction.op() == Op::OpCapability &&
           capability_name(instruction[0]) == std::to_string(instruction[0]);
  });
}

// The grammar calls all of an extended instruction's operands ids, but some are numbers.
std::string_view letters_of(const Instruction& instruction, const Grammar& grammar,
                            const Definitions& definitions) {
  // Later revisions gave it an optional encoding.
  if (instruction.op() == Op::OpTypeFloat) return "rnn?";
  if (instruction.op() != Op::OpExtInst) return grammar.operands;
  const Instruction& set = definitions.at(instruction, instruction[2]);
  if (set.op() != Op::OpExtInstImport) instruction.refuse("names no instruction set");
  const bool moves_vector =
      instruction[3] >= OpenCLLIB::Vloadn && instruction[3] <= OpenCLLIB::Vstorea_halfn_r;
  return set.text(1) == "OpenCL.std" && !moves_vector ? grammar.operands : "trix";
}

// The mask at this operand says which follow it: an alignment, two scopes, and two lists of
// aliases.
void check_memory_access(const Instruction& user, std::size_t operand,
                         const Definitions& definitions) {
  constexpr Word aligned = 0x2;
  constexpr Word scopes = 0x18;
  constexpr Word alias_lists = 0x30000;
  if (operand >= user.operand_count()) return;
  const Word mask = user[operand++];
  if ((mask & aligned) != 0 && std::popcount(user[operand++]) > 1)
    user.refuse("aligns to no power of two");
  for (int left = std::popcount(mask & scopes); left > 0; --left)
    definitions.at(user, user[operand++]);
  for (int left = std::popcount(mask & alias_lists); left > 0; --left)
    definitions.expect(user, user[operand++], "OpAliasScopeList", "a list of scopes");
}

void check_uses(const Instruction& user, const Definitions& definitions) {
  const Grammar* grammar = grammar_of(user.op());
  if (grammar == nullptr) return;
  if (is_for_shaders(user.op())) user.refuse("is only for shaders");
  for_each_operand(user, letters_of(user, *grammar, definitions), [&](char letter, Word id) {
    if (letter == 't') definitions.expect(user, id, "OpType", "a type");
    if (letter == 'i') definitions.at(user, id);
  });
  const auto expect = [&](std::size_t first, std::size_t end, const char* name, const char* what) {
    for (; first < end; ++first) definitions.expect(user, user[first], name, what);
  };
  const auto expect_function = [&](Word id) {
    if (definitions.at(user, id).op() == Op::OpFunction) return;
    user.refuse(fmt::format("uses id {} as a function, which it is not", id));
  };
  switch (user.op()) {
    case Op::OpEntryPoint: return expect_function(user[1]);
    case Op::OpFunctionCall: return expect_function(user[2]);
    case Op::OpLoad: return check_memory_access(user, 3, definitions);
    case Op::OpStore: return check_memory_access(user, 2, definitions);
    case Op::OpBranch: return expect(0, 1, "OpLabel", "a label");
    case Op::OpBranchConditional: return expect(1, 3, "OpLabel", "a label");
    case Op::OpSwitch: return expect(1, 2, "OpLabel", "a label");
    case Op::OpFunction: return expect(3, 4, "OpTypeFunction", "a function type");
    default:
      if (!grammar->name.starts_with("OpAliasScope")) return;
      const bool is_list = grammar->name.starts_with("OpAliasScopeList");
      return is_list ? expect(1, user.operand_count(), "OpAliasScopeDecl", "a scope")
                     : expect(1, 2, "OpAliasDomain", "a domain");
  }
}

// Drivers look these up in tables. The core's values are small, and extensions have a range.
void check_enumerants(const Instruction& instruction) {
  const auto check = [&](std::size_t operand, Word core_end) {
    const Word value = instruction[operand];
    if (value < core_end || (value >= first_extension_opcode && value <= spv::OpCodeMask)) return;
    instruction.refuse(fmt::format("has the unknown value {}", value));
  };
  constexpr Word languages = 64;
  constexpr Word storage_classes = 13;
  constexpr Word decorations = 48;
  constexpr Word built_ins = 44;
  constexpr Word parameter_attributes = 8;
  if (instruction.op() == Op::OpSource) check(0, languages);
  if (instruction.op() == Op::OpTypePointer) check(1, storage_classes);
  if (instruction.op() == Op::OpVariable) check(2, storage_classes);
  if (instruction.op() != Op::OpDecorate) return;
  check(1, decorations);
  const auto decoration = static_cast<spv::Decoration>(instruction[1]);
  if (decoration == spv::Decoration::BuiltIn) check(2, built_ins);
  if (decoration == spv::Decoration::FuncParamAttr) check(2, parameter_attributes);
}

void check_functions(const Binary& binary) {
  enum class Place { module, parameters, block, between_blocks } place = Place::module;
  for (const Instruction& instruction : binary.instructions()) {
    const auto move = [&](bool allowed, Place next) {
      if (!allowed) instruction.refuse("is out of place");
      place = next;
    };
    const bool outside_blocks = place == Place::parameters || place == Place::between_blocks;
    const Op op = instruction.op();
    if (op == Op::OpFunction) move(place == Place::module, Place::parameters);
    if (op == Op::OpFunctionParameter) move(place == Place::parameters, place);
    if (op == Op::OpLabel) move(outside_blocks, Place::block);
    if (ends_block(op)) move(place == Place::block, Place::between_blocks);
    if (op == Op::OpFunctionEnd) move(outside_blocks, Place::module);
  }
  if (place != Place::module) binary.refuse("it is truncated inside a function");
}

}  // namespace

Definitions::Definitions(const Binary& binary)
    : by_id_(binary.id_bound()), allows_new_opcodes_(has_new_capability(binary)) {
  for (const Instruction& instruction : binary.instructions()) define(instruction);
}

void Definitions::define(const Instruction& instruction) {
  const Grammar* grammar = grammar_of(instruction.op());
  if (grammar == nullptr) return define_unknown(instruction);
  const std::size_t operand = grammar->operands.find('r');
  if (operand == std::string_view::npos) return;
  const Word id = instruction[operand];
  if (id == 0 || id >= by_id_.size()) {
    instruction.refuse(fmt::format("defines id {}, but the bound is {}", id, by_id_.size()));
  }
  if (by_id_[id] != nullptr && grammar_of(by_id_[id]->op()) != nullptr) {
    instruction.refuse(fmt::format("defines id {} a second time", id));
  }
  by_id_[id] = &instruction;
}

// Its result, if it has one, is one of its first two operands.
void Definitions::define_unknown(const Instruction& instruction) {
  const auto opcode = static_cast<Word>(instruction.op());
  const bool may_be_new = allows_new_opcodes_
                              ? opcode >= first_extension_opcode
                              : std::ranges::count(new_opcodes_of_old_capabilities, opcode) != 0;
  if (!may_be_new) {
    instruction.refuse(fmt::format("has the unknown opcode {}", opcode));
  }
  for (std::size_t operand = 0; operand < 2 && operand < instruction.operand_count(); ++operand) {
    const Word id = instruction[operand];
    if (id < by_id_.size() && by_id_[id] == nullptr) by_id_[id] = &instruction;
  }
}

const Instruction& Definitions::at(const Instruction& user, Word id) const {
  if (id >= by_id_.size() || by_id_[id] == nullptr) {
    user.refuse(fmt::format("uses id {}, which nothing defines", id));
  }
  return *by_id_[id];
}

const Instruction& Definitions::expect(const Instruction& user, Word id, std::string_view prefix,
                                       std::string_view what) const {
  const Instruction& found = at(user, id);
  const Grammar* grammar = grammar_of(found.op());
  if (grammar == nullptr || grammar->name.starts_with(prefix)) return found;
  user.refuse(fmt::format("uses id {} as {}, but {} defines it", id, what, grammar->name));
}

void check_structure(const Binary& binary) {
  check_functions(binary);
  const Definitions definitions(binary);
  for (const Instruction& instruction : binary.instructions()) {
    check_uses(instruction, definitions);
    check_enumerants(instruction);
  }
  check_operands(binary, definitions);
}

}  // namespace stoker::formats::spirv
