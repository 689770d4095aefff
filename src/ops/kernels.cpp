#include "ops/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "ops/memo.hpp"
#include "ops/types.hpp"
#include "runtime/modules/building.hpp"
#include "support/numbers.hpp"
#include "support/process.hpp"

namespace stoker::ops {
namespace {

/// Cheapest to tell apart first.
struct KernelKey {
  Device device;
  DType real;
  std::string_view name;
  std::vector<Macro> macros;

  bool operator==(const KernelKey&) const = default;
};

}  // namespace

TextMacros with_macros(TextMacros text, std::span<const Macro> numbers) {
  for (const auto& [name, value] : numbers) text.emplace(name, std::to_string(value));
  return text;
}

Module build_builtin(const Device& device, const std::string& file, TextMacros macros,
                     const std::string& program) {
  // The path has no folder, so nothing on disk can stand in for a header.
  const Source source{.language = file.ends_with(".cu") ? Language::cuda : Language::opencl_c,
                      .code = kernel_files().at(file),
                      .path = std::filesystem::path(file).filename()};
  BuildOptions options{.macros = std::move(macros), .headers = kernel_files()};
  options.headers.emplace("program.h", program);
  return runtime::build_module(device, source, options, runtime::Author::stoker);
}

const Kernel& builtin_kernel(const Device& device, std::string_view file, std::string_view name,
                             DType real, const std::vector<Macro>& macros) {
  return immortal<HashedMemo<KernelKey, Kernel>>().get(
      hash_of_macros(macros) + type_code(real), {device, real, name, macros}, [&] {
        const TextMacros types{{"REAL", std::string(kernel_type(real))},
                               {"DTYPE", std::to_string(type_code(real))}};
        return build_builtin(device, std::string(file), with_macros(types, macros)).kernel(name);
      });
}

std::string_view kernel_type(DType type) {
  constexpr std::array<std::string_view, 13> names{"uchar",  "char",   "short", "int",   "long",
                                                   "uchar",  "ushort", "uint",  "ulong", "ushort",
                                                   "ushort", "float",  "double"};
  return names.at(static_cast<std::size_t>(type));
}

std::size_t vector_width(const Device& device, DType type) {
  const bool cpu = is_cpu(device);
  const std::size_t floats = cpu ? std::clamp(device.properties().vector_width, 4U, 16U) : 4;
  return std::bit_floor(floats) * sizeof(float) / std::max(size_of(type), sizeof(float));
}

std::size_t group_size(const Device& device, std::size_t wanted) {
  if (is_cpu(device)) return 1;
  const DeviceProperties& properties = device.properties();
  return std::bit_floor(std::min({wanted, properties.max_group_size, properties.max_block[0]}));
}

Launch items_launch(const Device& device, const Kernel& kernel, std::size_t items) {
  const std::size_t group = std::min(group_size(device), kernel.properties().max_group_size);
  return {.grid = {divide_up(items, group)}, .block = {group}};
}

std::size_t local_room(const Device& device) {
  return std::min(device.properties().local_memory, 48 * kib);
}

std::size_t cpu_local_room(const Device& device) {
  return std::min(device.properties().local_memory / 2, 512 * kib);
}

Array as_bits(const Array& x) {
  return {x.buffer(), bits_type(x.dtype()), x.shape(), x.strides(), x.offset()};
}

std::int64_t start_index(const Buffer& buffer, DType type) {
  return buffer.address() != nullptr ? 0
                                     : static_cast<std::int64_t>(buffer.offset() / size_of(type));
}

}  // namespace stoker::ops
