#pragma once

// From SPIR-V's types and decorations to kernel parameters.

#include <optional>
#include <unordered_map>

#include "formats/spirv/binary.hpp"
#include "stoker/signature.hpp"

namespace stoker::formats::spirv {

/// What OpName and the decorations say of one id.
struct Notes {
  std::string name;
  std::optional<Word> spec_id;
  Word alignment = 0;
  bool by_value = false;
  bool read_only = false;
  bool packed = false;
};

struct Type {
  std::string name = "opaque";
  /// Of a number or a vector's lanes. An integer's is unsigned, though its sign is not known.
  std::optional<DType> element{};
  /// As OpenCL C lays it out; 0 where the type has none.
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::optional<spv::StorageClass> space{};  ///< Given for a pointer.
  Word pointee = 0;
};

/// The names, decorations, types and integer constants of a module.
class Declarations {
 public:
  Declarations(const Binary& binary, std::size_t pointer_size);

  const Notes& notes(Word id) const;
  const Type& type(Word id) const;
  std::optional<std::size_t> constant(Word id) const;

  /// For an OpFunctionParameter. `c_type` is the source's spelling, where the module keeps it.
  Parameter parameter(const Instruction& instruction, std::string_view c_type, bool is_const) const;

 private:
  void read(const Instruction& instruction);
  void decorate(const Instruction& instruction);
  void decorate_group(const Instruction& instruction);
  Type sequence(const Instruction& instruction) const;
  Type structure(const Instruction& instruction) const;
  Type pointer(Word space, Word pointee) const;
  Parameter untyped_pointer(const Type& type, const Notes& notes) const;

  std::size_t pointer_size_;
  std::unordered_map<Word, Notes> notes_;
  std::unordered_map<Word, Type> types_;
  std::unordered_map<Word, std::size_t> constants_;
};

}  // namespace stoker::formats::spirv
