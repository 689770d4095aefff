#include "formats/spirv/spirv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/cuda/binaries.hpp"
#include "formats/cuda/demangle.hpp"
#include "formats/spirv/types.hpp"

namespace stoker::formats {
namespace spirv {
namespace {

bool declares(const SpirvModule& module, std::string_view capability) {
  return std::ranges::find(module.capabilities, capability) != module.capabilities.end();
}

void check_instruction_set(const Instruction& import) {
  const std::string_view set = import.text(1);
  for (const std::string_view known : {"OpenCL.DebugInfo", "SPIRV.debug", "NonSemantic."}) {
    if (set.starts_with(known)) return;
  }
  if (set != "OpenCL.std") import.refuse(fmt::format("imports the unknown set '{}'", set));
}

void read_memory_model(const Instruction& instruction, SpirvModule& module) {
  const auto addressing = static_cast<spv::AddressingModel>(instruction[0]);
  if (addressing == spv::AddressingModel::Physical32) module.address_bits = 32;
  const bool is_physical =
      module.address_bits == 32 || addressing == spv::AddressingModel::Physical64;
  if (!is_physical || static_cast<spv::MemoryModel>(instruction[1]) != spv::MemoryModel::OpenCL) {
    instruction.refuse("is not OpenCL's, with physical addresses");
  }
}

// Everything before the names: what kind of module this is, and what it needs.
SpirvModule read_preamble(const Binary& binary) {
  SpirvModule module;
  module.version = {binary.version() >> 16U, binary.version() >> 8U & 0xFFU};
  for (const Instruction& instruction : binary.instructions()) {
    switch (instruction.op()) {
      case spv::Op::OpCapability:
        module.capabilities.push_back(capability_name(instruction[0]));
        if (module.capabilities.back() != "Shader") break;
        binary.refuse(
            "it is a Vulkan or OpenGL shader (capability Shader); compile a kernel from OpenCL C, "
            "SYCL or Triton instead");
      case spv::Op::OpExtension: module.extensions.emplace_back(instruction.text(0)); break;
      case spv::Op::OpExtInstImport: check_instruction_set(instruction); break;
      case spv::Op::OpMemoryModel:
        for (const std::string_view capability : {"Kernel", "Addresses"}) {
          if (declares(module, capability)) continue;
          binary.refuse(fmt::format("it lacks the capability {}, which kernels need", capability));
        }
        read_memory_model(instruction, module);
        return module;
      default: instruction.refuse("comes before OpMemoryModel");
    }
  }
  binary.refuse("it is truncated before OpMemoryModel");
}

// A SYCL kernel's symbol is that of its type's name.
std::string kernel_name(const std::string& symbol) {
  constexpr std::string_view type_name = "typeinfo name for ";
  const std::string text = demangle(symbol);
  if (text.starts_with(type_name)) return text.substr(type_name.size());
  Signature function{.symbol = symbol};
  read_symbol(function);
  return function.name;
}

class KernelReader {
 public:
  KernelReader(const Binary& binary, SpirvModule& module)
      : declarations_(binary, module.address_bits / 8), module_(module) {
    for (const Instruction& instruction : binary.instructions()) read(instruction);
  }

 private:
  void read(const Instruction& instruction) {
    switch (instruction.op()) {
      case spv::Op::OpEntryPoint: return add_kernel(instruction);
      case spv::Op::OpExecutionMode:
      case spv::Op::OpExecutionModeId: return read_mode(instruction);
      case spv::Op::OpString: return read_string(instruction.text(1));
      case spv::Op::OpTypeInt: return check_width(instruction);
      case spv::Op::OpTypeFloat:
        // Without the capability, nothing would keep it from a device that has no double.
        if (instruction[1] != 64 || declares(module_, "Float64")) return;
        instruction.refuse("needs the capability Float64, which the module does not declare");
      case spv::Op::OpTypeFunction: function_types_[instruction[0]] = &instruction; return;
      case spv::Op::OpSpecConstant:
      case spv::Op::OpSpecConstantTrue:
      case spv::Op::OpSpecConstantFalse: return add_constant(instruction);
      case spv::Op::OpFunction: return read_function(instruction);
      default: return;
    }
  }

  void check_width(const Instruction& integer) const {
    const Word bits = integer[1];
    if (bits > 0 && bits <= 128) return;
    const auto allows_any = [](const std::string& extension) {
      return extension.ends_with("_arbitrary_precision_integers");
    };
    if (bits > 0 && std::ranges::any_of(module_.extensions, allows_any)) return;
    integer.refuse(fmt::format("declares an integer of {} bits", bits));
  }

  void add_kernel(const Instruction& entry) {
    if (static_cast<spv::ExecutionModel>(entry[0]) != spv::ExecutionModel::Kernel) {
      entry.refuse("is a shader stage, not a kernel");
    }
    const std::string symbol(entry.text(2));
    kernels_.emplace(entry[1], module_.kernels.size());
    module_.kernels.push_back({.name = kernel_name(symbol), .symbol = symbol});
  }

  // One function may be several entry points.
  template <class Visit>
  void for_each_kernel(Word function, Visit visit) {
    const auto [first, last] = kernels_.equal_range(function);
    std::for_each(first, last, [&](const auto& entry) { visit(module_.kernels[entry.second]); });
  }

  void read_mode(const Instruction& mode) {
    const auto size = [&](std::size_t axis) {
      const Word operand = mode[2 + axis];
      return mode.op() == spv::Op::OpExecutionMode ? operand
                                                   : declarations_.constant(operand).value_or(0);
    };
    for_each_kernel(mode[0], [&](Signature& kernel) {
      const auto kind = static_cast<spv::ExecutionMode>(mode[1]);
      if (kind == spv::ExecutionMode::LocalSize || kind == spv::ExecutionMode::LocalSizeId) {
        const Extent block(size(0), size(1), size(2));
        if (block.volume() != 0) kernel.required_block = block;
      } else if (kind == spv::ExecutionMode::LocalSizeHint) {
        module_.group_size_hints[kernel.symbol] = {size(0), size(1), size(2)};
      } else if (kind == spv::ExecutionMode::SubgroupSize) {
        module_.sub_group_sizes[kernel.symbol] = mode[2];
      }
    });
  }

  // Compilers keep the source's types as "kernel_arg_type.NAME.float*,int,".
  void read_string(std::string_view text) {
    const std::size_t dot = text.rfind('.');
    if (!text.starts_with("kernel_arg_type") || dot == std::string_view::npos) return;
    std::vector<std::string_view>& items = argument_strings_[text.substr(0, dot)];
    items.clear();
    for (text.remove_prefix(dot + 1); text.find(',') != std::string_view::npos;) {
      items.push_back(text.substr(0, text.find(',')));
      text.remove_prefix(items.back().size() + 1);
    }
  }

  std::vector<std::string_view> argument_strings(const std::string& key, std::size_t count) const {
    const auto found = argument_strings_.find(key);
    const bool usable = found != argument_strings_.end() && found->second.size() == count;
    return usable ? found->second : std::vector<std::string_view>(count);
  }

  void add_constant(const Instruction& constant) {
    const Notes& notes = declarations_.notes(constant[1]);
    const Type& type = declarations_.type(constant[0]);
    if (!notes.spec_id || !type.element) return;
    module_.constants.push_back({*notes.spec_id, notes.name, *type.element, type.size});
  }

  void read_function(const Instruction& function) {
    const std::vector<const Instruction*> parameters = parameters_of(function);
    for_each_kernel(function[1], [&](Signature& kernel) {
      const std::size_t count = parameters.size();
      const auto types = argument_strings("kernel_arg_type." + kernel.symbol, count);
      const auto qualifiers = argument_strings("kernel_arg_type_qual." + kernel.symbol, count);
      for (std::size_t index = 0; index < count; ++index) {
        const bool is_const = qualifiers[index].find("const") != std::string_view::npos;
        kernel.parameters.push_back(
            declarations_.parameter(*parameters[index], types[index], is_const));
      }
    });
  }

  std::vector<const Instruction*> parameters_of(const Instruction& function) const {
    const auto type = function_types_.find(function[3]);
    if (type == function_types_.end()) function.refuse("comes before its type");
    std::vector<const Instruction*> parameters;
    std::vector<Word> types;
    // check_structure has seen an OpFunctionEnd ahead.
    for (const Instruction* next = &function + 1;
         next->op() != spv::Op::OpLabel && next->op() != spv::Op::OpFunctionEnd; ++next) {
      if (next->op() != spv::Op::OpFunctionParameter) continue;
      parameters.push_back(next);
      types.push_back((*next)[0]);
    }
    if (!std::ranges::equal(types, type->second->words().subspan(3))) {
      function.refuse("has other parameters than its type");
    }
    return parameters;
  }

  Declarations declarations_;
  SpirvModule& module_;
  std::multimap<Word, std::size_t> kernels_;
  std::map<Word, const Instruction*> function_types_;
  std::map<std::string_view, std::vector<std::string_view>> argument_strings_;
};

}  // namespace
}  // namespace spirv

SpirvModule read_spirv(std::string_view bytes, std::string_view name) {
  const spirv::Binary binary(bytes, name);
  SpirvModule module = spirv::read_preamble(binary);
  check_structure(binary);
  const spirv::KernelReader reader(binary, module);
  if (module.kernels.empty() && binary.instructions().back().op() == spv::Op::OpMemoryModel &&
      binary.id_bound() > binary.instructions().size()) {
    binary.refuse("it is truncated after OpMemoryModel");
  }
  return module;
}

}  // namespace stoker::formats
