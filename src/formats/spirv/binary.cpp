#include "formats/spirv/binary.hpp"

#include <algorithm>
#include <cstring>

#include "formats/spirv/spirv.hpp"
#include "support/error.hpp"

namespace stoker::formats {
namespace {

constexpr std::string_view spirv_magic = "\x03\x02\x23\x07";
constexpr std::string_view swapped_spirv_magic = "\x07\x23\x02\x03";
// One of the specification's universal limits.
constexpr spirv::Word max_id_bound = 4'194'303;
constexpr std::size_t max_instructions = 4 * std::size_t{max_id_bound + 1};

struct CapabilityName {
  spirv::Word number;
  std::string_view name;
};

constexpr CapabilityName capability_names[] = {
#include "spirv_capabilities.inc"
};

constexpr spirv::Grammar grammars[] = {
#include "spirv_instructions.inc"
};
static_assert(std::ranges::is_sorted(grammars, {}, &spirv::Grammar::opcode));

}  // namespace

bool is_spirv(std::string_view bytes) {
  return bytes.starts_with(spirv_magic) || bytes.starts_with(swapped_spirv_magic);
}

namespace spirv {

Word Instruction::operator[](std::size_t operand) const {
  if (operand >= operand_count()) refuse("has too few operands");
  return words_[operand + 1];
}

std::string_view Instruction::text(std::size_t operand) const {
  const auto rest = words_.subspan(std::min(operand + 1, words_.size()));
  const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  const std::size_t end = bytes.find('\0');
  if (end == std::string_view::npos) refuse("has a string with no end");
  const std::string_view padding = bytes.substr(end, sizeof(Word) - end % sizeof(Word));
  if (padding.find_first_not_of('\0') != std::string_view::npos) refuse("has text after a string");
  return bytes.substr(0, end);
}

void Instruction::refuse(std::string_view fault) const {
  const Grammar* grammar = grammar_of(op());
  binary_->refuse(fmt::format("{} at byte {} {}; the file is truncated or damaged",
                              grammar != nullptr ? grammar->name : "the instruction",
                              (words_.data() - binary_->words().data()) * sizeof(Word), fault));
}

Binary::Binary(std::string_view bytes, std::string_view name) : name_(name) {
  check_header(bytes);
  words_.resize(bytes.size() / sizeof(Word));
  std::memcpy(words_.data(), bytes.data(), bytes.size());
  if ((version() & 0xFFFF00FF) != 0x00010000) {
    refuse(fmt::format("its version word is {:#010x}, which is no SPIR-V 1.x", version()));
  }
  if (id_bound() > max_id_bound) {
    refuse(fmt::format("its id bound of {} is over the limit of {}", id_bound(), max_id_bound));
  }
  if (words_[4] != 0) refuse("the reserved word of its header is not zero; the file is damaged");
  for (auto rest = words().subspan(header_words); !rest.empty();) {
    const std::size_t length = rest[0] >> spv::WordCountShift;
    const Instruction first_word(*this, rest.first(1));
    if (length == 0) first_word.refuse("has no length");
    if (length > rest.size()) first_word.refuse("runs past the end");
    if (instructions_.size() == max_instructions) {
      refuse(fmt::format("it is over the limit of {} instructions", max_instructions));
    }
    instructions_.emplace_back(*this, rest.first(length));
    rest = rest.subspan(length);
  }
}

void Binary::check_header(std::string_view bytes) const {
  if (bytes.starts_with(swapped_spirv_magic)) {
    refuse("it is big-endian, which drivers do not take; write it on a little-endian machine");
  }
  if (bytes.starts_with("BC\xC0\xDE")) refuse("it is LLVM bitcode; translate it with llvm-spirv");
  if (bytes.starts_with("; SPIR-V")) refuse("it is assembly text; assemble it with spirv-as");
  if (bytes.empty()) refuse("it is empty");
  if (!bytes.starts_with(spirv_magic)) refuse("it does not start with SPIR-V's magic number");
  if (bytes.size() < header_words * sizeof(Word) || bytes.size() % sizeof(Word) != 0) {
    refuse(fmt::format("it is truncated: {} bytes are not a header and whole words", bytes.size()));
  }
}

void Binary::refuse(std::string_view fault) const {
  bad_input("cannot read '{}' as SPIR-V: {}", name_, fault);
}

const Grammar* grammar_of(spv::Op op) {
  const auto opcode = static_cast<Word>(op);
  const auto* found = std::ranges::lower_bound(grammars, opcode, {}, &Grammar::opcode);
  return found != std::end(grammars) && found->opcode == opcode ? found : nullptr;
}

std::string capability_name(Word capability) {
  const auto* found = std::ranges::find(capability_names, capability, &CapabilityName::number);
  return found != std::end(capability_names) ? std::string(found->name)
                                             : std::to_string(capability);
}

}  // namespace spirv
}  // namespace stoker::formats
