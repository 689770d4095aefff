// The checks that keep a damaged module away from a driver.

#include <fmt/core.h>
#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <array>

#include "formats/spirv_binary.hpp"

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

class Ids {
 public:
  explicit Ids(const Binary& binary)
      : definitions_(binary.id_bound()), allows_new_opcodes_(has_new_capability(binary)) {
    for (const Instruction& instruction : binary.instructions()) define(instruction);
  }

  void check_uses(const Instruction& instruction) const {
    const Grammar* grammar = grammar_of(instruction.op());
    if (grammar == nullptr) return;
    for_each_operand(instruction, letters_of(instruction, *grammar), [&](char letter, Word id) {
      if (letter == 't') expect(instruction, id, "OpType", "a type");
      if (letter == 'i') definition(instruction, id);
    });
    switch (instruction.op()) {
      case Op::OpEntryPoint: return expect_function(instruction, instruction[1]);
      case Op::OpFunctionCall: return expect_function(instruction, instruction[2]);
      case Op::OpBranch: return expect(instruction, instruction[0], "OpLabel", "a label");
      case Op::OpBranchConditional:
        expect(instruction, instruction[1], "OpLabel", "a label");
        return expect(instruction, instruction[2], "OpLabel", "a label");
      case Op::OpFunction:
        return expect(instruction, instruction[3], "OpTypeFunction", "a function type");
      default: return;
    }
  }

 private:
  void define(const Instruction& instruction) {
    const Grammar* grammar = grammar_of(instruction.op());
    if (grammar == nullptr) return define_unknown(instruction);
    const std::size_t operand = grammar->operands.find('r');
    if (operand == std::string_view::npos) return;
    const Word id = instruction[operand];
    if (id == 0 || id >= definitions_.size()) {
      instruction.refuse(
          fmt::format("defines id {}, but the bound is {}", id, definitions_.size()));
    }
    if (definitions_[id] != nullptr && grammar_of(definitions_[id]->op()) != nullptr) {
      instruction.refuse(fmt::format("defines id {} a second time", id));
    }
    definitions_[id] = &instruction;
  }

  // Its result, if it has one, is one of its first two operands.
  void define_unknown(const Instruction& instruction) {
    const auto opcode = static_cast<Word>(instruction.op());
    const bool may_be_new = allows_new_opcodes_
                                ? opcode >= first_extension_opcode
                                : std::ranges::count(new_opcodes_of_old_capabilities, opcode) != 0;
    if (!may_be_new) {
      instruction.refuse(fmt::format("has the unknown opcode {}", opcode));
    }
    for (std::size_t operand = 0; operand < 2 && operand < instruction.operand_count(); ++operand) {
      const Word id = instruction[operand];
      if (id < definitions_.size() && definitions_[id] == nullptr) definitions_[id] = &instruction;
    }
  }

  // The grammar calls all of an extended instruction's operands ids, but some are numbers.
  std::string_view letters_of(const Instruction& instruction, const Grammar& grammar) const {
    // Later revisions gave it an optional encoding.
    if (instruction.op() == Op::OpTypeFloat) return "rnn?";
    if (instruction.op() != Op::OpExtInst) return grammar.operands;
    const Instruction& set = definition(instruction, instruction[2]);
    if (set.op() != Op::OpExtInstImport) instruction.refuse("names no instruction set");
    const bool moves_vector =
        instruction[3] >= OpenCLLIB::Vloadn && instruction[3] <= OpenCLLIB::Vstorea_halfn_r;
    return set.text(1) == "OpenCL.std" && !moves_vector ? grammar.operands : "trix";
  }

  const Instruction& definition(const Instruction& user, Word id) const {
    if (id >= definitions_.size() || definitions_[id] == nullptr) {
      user.refuse(fmt::format("uses id {}, which nothing defines", id));
    }
    return *definitions_[id];
  }

  void expect(const Instruction& user, Word id, std::string_view prefix,
              std::string_view what) const {
    const Grammar* grammar = grammar_of(definition(user, id).op());
    if (grammar == nullptr || grammar->name.starts_with(prefix)) return;
    user.refuse(fmt::format("uses id {} as {}, but {} defines it", id, what, grammar->name));
  }

  void expect_function(const Instruction& user, Word id) const {
    if (definition(user, id).op() == Op::OpFunction) return;
    user.refuse(fmt::format("uses id {} as a function, which it is not", id));
  }

  std::vector<const Instruction*> definitions_;
  bool allows_new_opcodes_;
};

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

void check_structure(const Binary& binary) {
  check_functions(binary);
  const Ids ids(binary);
  for (const Instruction& instruction : binary.instructions()) ids.check_uses(instruction);
}

}  // namespace stoker::formats::spirv
