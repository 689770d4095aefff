#pragma once

// The words and instructions of a SPIR-V module.

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <vector>

namespace stoker::formats::spirv {

using Word = std::uint32_t;

inline constexpr std::size_t header_words = 5;

class Binary;

/// A view into a Binary. Asking for an operand that is not there throws.
class Instruction {
 public:
  Instruction(const Binary& binary, std::span<const Word> words)
      : binary_(&binary), words_(words) {}

  spv::Op op() const { return static_cast<spv::Op>(words_[0] & spv::OpCodeMask); }
  std::span<const Word> words() const { return words_; }
  std::size_t operand_count() const { return words_.size() - 1; }
  Word operator[](std::size_t operand) const;
  /// The string that starts at this operand.
  std::string_view text(std::size_t operand) const;

  /// `fault` follows the instruction's name and place.
  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  const Binary* binary_;
  std::span<const Word> words_;
};

class Binary {
 public:
  /// Checks the header, and that every instruction lies within the bytes.
  Binary(std::string_view bytes, std::string_view name);
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;

  std::span<const Word> words() const { return words_; }
  Word version() const { return words_[1]; }
  Word id_bound() const { return words_[3]; }
  const std::vector<Instruction>& instructions() const { return instructions_; }

  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  void check_header(std::string_view bytes) const;

  std::string name_;
  std::vector<Word> words_;
  std::vector<Instruction> instructions_;
};

struct Grammar {
  Word opcode;
  std::string_view name;
  /// A letter for each operand: result `t`ype, `r`esult, `i`d, `n`umber, `s`tring, or `x` for a
  /// word that decides what follows. `?` or `*` after a letter makes it optional or repeated.
  std::string_view operands;
};

/// Null for an instruction that is newer than SPIRV-Headers.
const Grammar* grammar_of(spv::Op op);

std::string capability_name(Word capability);

/// The instruction that defines each id.
class Definitions {
 public:
  /// Refuses an id that is defined twice.
  explicit Definitions(const Binary& binary);

  /// Refuses `user` if nothing defines the id.
  const Instruction& at(const Instruction& user, Word id) const;
  /// The same, and unless the definition's name starts with `prefix` or is unknown.
  const Instruction& expect(const Instruction& user, Word id, std::string_view prefix,
                            std::string_view what) const;

 private:
  void define(const Instruction& instruction);
  void define_unknown(const Instruction& instruction);

  std::vector<const Instruction*> by_id_;
  bool allows_new_opcodes_;
};

/// Checks the types of operands, in a module whose instructions are known to be whole.
void check_operands(const Binary& binary, const Definitions& definitions);

/// Checks that instructions are whole and in their places, and that ids are defined, once each.
void check_structure(const Binary& binary);

}  // namespace stoker::formats::spirv
