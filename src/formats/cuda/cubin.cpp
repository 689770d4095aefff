// A cubin is an ELF file. Each kernel has a section `.nv.info.<symbol>` of tagged records, which
// `cuobjdump -elf` lists.

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "formats/cuda/binaries.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::formats {
namespace {

constexpr unsigned char entry_symbol_flag = 0x10;

struct InfoRecord {
  static constexpr std::uint8_t with_payload = 4;  // In this format, `value` is the payload's size.
  static constexpr std::uint8_t required_block = 0x10;
  static constexpr std::uint8_t parameter = 0x17;
  static constexpr std::uint8_t large_parameter = 0x45;

  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t value;
};

struct ParameterInfo {
  std::uint32_t index;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t size_and_flags;
};

// Memory that a kernel gets at run time has a section, but no bytes in the file.
bool has_bytes(const Elf64_Shdr& section, std::string_view name) {
  const auto names = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  const bool reserved = names(".nv.shared") || names(".nv.local") || name.ends_with(".nv.global");
  return section.sh_type != SHT_NOBITS && (section.sh_type < SHT_LOPROC || !reserved);
}

class CubinReader {
 public:
  CubinReader(std::string_view bytes, std::string_view name) : bytes_(bytes), name_(name) {
    if (!bytes.starts_with(ELFMAG)) refuse("it is not an ELF file; make one with nvcc -cubin");
    const auto header = read<Elf64_Ehdr>(bytes_, 0);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_CUDA) {
      refuse("it is an ELF file, but not for a 64-bit NVIDIA GPU; make one with nvcc -cubin");
    }
    for (const auto& segment :
         table<Elf64_Phdr>(header.e_phoff, header.e_phnum, header.e_phentsize)) {
      slice(bytes_, segment.p_offset, segment.p_filesz);
    }
    sections_ = table<Elf64_Shdr>(header.e_shoff, header.e_shnum, header.e_shentsize);
    for (const Elf64_Shdr& section : sections_) {
      const std::string_view section_name = string_at(header.e_shstrndx, section.sh_name);
      if (has_bytes(section, section_name)) contents_[section_name] = contents(section);
    }
  }

  std::vector<Signature> kernels() const {
    const auto symbols = std::ranges::find(sections_, SHT_SYMTAB, &Elf64_Shdr::sh_type);
    if (symbols == sections_.end()) refuse("it has no symbols");
    std::vector<Signature> signatures;
    for (const auto& symbol : table<Elf64_Sym>(
             symbols->sh_offset, symbols->sh_size / sizeof(Elf64_Sym), symbols->sh_entsize)) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & entry_symbol_flag) != 0 &&
          symbol.st_shndx != SHN_UNDEF) {
        signatures.push_back(kernel(string_at(symbols->sh_link, symbol.st_name)));
      }
    }
    return signatures;
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    bad_input("cannot read '{}' as a cubin: {}", name_, problem);
  }

  std::string_view slice(std::string_view from, std::size_t offset, std::size_t size) const {
    if (size == 0) return {};
    if (!fits_within(offset, size, from.size())) {
      refuse(fmt::format("it is truncated or damaged: {} bytes at {} lie outside the {} there are",
                         size, offset, from.size()));
    }
    return from.substr(offset, size);
  }

  template <class T>
  T read(std::string_view from, std::size_t offset) const {
    T value;
    const std::string_view bytes = slice(from, offset, sizeof(T));
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  template <class T>
  std::vector<T> table(std::size_t offset, std::size_t count, std::size_t entry_size) const {
    if (count > 0 && entry_size != sizeof(T)) refuse("it is damaged: a table has the wrong form");
    const std::string_view bytes = slice(bytes_, offset, count * sizeof(T));
    std::vector<T> entries;
    entries.reserve(count);
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(T))
      entries.push_back(read<T>(bytes, at));
    return entries;
  }

  std::string_view contents(const Elf64_Shdr& section) const {
    return slice(bytes_, section.sh_offset, section.sh_size);
  }

  std::string_view string_at(std::size_t section, std::size_t offset) const {
    const std::string_view strings = section < sections_.size() ? contents(sections_[section]) : "";
    const std::size_t end = strings.find('\0', offset);
    if (end == std::string_view::npos) refuse("it is damaged: a name lies outside its table");
    return strings.substr(offset, end - offset);
  }

  Signature kernel(std::string_view symbol) const {
    const auto found = contents_.find(fmt::format(".nv.info.{}", symbol));
    if (found == contents_.end()) refuse(fmt::format("it does not describe the kernel {}", symbol));
    const std::string_view info = found->second;
    Signature signature{.symbol = std::string(symbol)};
    std::map<std::size_t, std::size_t> sizes;
    for (std::size_t at = 0; at < info.size();) {
      const auto record = read<InfoRecord>(info, at);
      at += sizeof(record);
      if (record.format != InfoRecord::with_payload) continue;
      const std::string_view payload = slice(info, at, record.value);
      at += payload.size();
      if (record.attribute == InfoRecord::required_block) {
        std::array<std::uint32_t, 3> block{1, 1, 1};
        for (std::size_t axis = 0; axis < std::min<std::size_t>(3, payload.size() / 4); ++axis) {
          block[axis] = read<std::uint32_t>(payload, 4 * axis);
        }
        signature.required_block = {block[0], block[1], block[2]};
      } else if (record.attribute == InfoRecord::parameter) {
        const auto parameter = read<ParameterInfo>(payload, 0);
        sizes[parameter.ordinal] = parameter.size_and_flags >> 18;
      } else if (record.attribute == InfoRecord::large_parameter) {
        const auto parameter = read<ParameterInfo>(payload, 0);
        sizes[parameter.ordinal] = parameter.size_and_flags & 0xFFFF;
      }
    }
    for (const auto& [ordinal, size] : sizes) {
      if (ordinal != signature.parameters.size()) {
        refuse(fmt::format("it is damaged: a parameter of {} is missing", symbol));
      }
      signature.parameters.push_back(untyped_parameter(size));
    }
    read_symbol(signature);
    return signature;
  }

  std::string_view bytes_;
  std::string_view name_;
  std::vector<Elf64_Shdr> sections_;
  std::map<std::string_view, std::string_view> contents_;
};

}  // namespace

std::vector<Signature> read_cubin(std::string_view bytes, std::string_view name) {
  return CubinReader(bytes, name).kernels();
}

}  // namespace stoker::formats
