#include "ops/elementwise/variant.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ops/kernels.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// Enough that starting a work item costs nothing beside it, and few enough to keep cores even.
constexpr std::size_t cpu_share = 16384;
constexpr std::size_t cache_line = 64;

/// Whether an output would leave the cache before anything could read it there.
bool outgrows_cache(const Layout& layout, std::size_t output, const Device& device) {
  const Buffer& written = layout.array(output).buffer();
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    if (index != output && layout.array(index).buffer().overlaps(written)) return false;
    bytes += layout.array(index).buffer().size();
  }
  return bytes > std::max(device.properties().cache_size, always_cached_bytes);
}

std::size_t choose_width(const Layout& layout, DType widest, const Device& device) {
  const bool cpu = is_cpu(device);
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    // Neighbouring items of a GPU then read the nearest elements.
    if (!cpu && layout.step(index) != 0 && layout.step(index) != 1) return 1;
    const DType dtype = layout.array(index).dtype();
    if (size_of(dtype) > size_of(widest)) widest = dtype;
  }
  const std::size_t width = cpu ? vector_width(device, widest) : gpu_access_bytes / size_of(widest);
  // In short rows, lanes that are left empty cost as much as full ones.
  return layout.rank() > 1 && layout.length() < width ? std::min<std::size_t>(width, 4) : width;
}

}  // namespace

std::map<std::string, std::string> Variant::macros() const {
  const bool streaming = accesses.find(static_cast<char>(Access::streamed)) != std::string::npos;
  std::map<std::string, std::string> macros{{"ARRAYS", std::to_string(accesses.size())},
                                            {"FLAT", flat ? "1" : "0"},
                                            {"RANK", std::to_string(rank)},
                                            {"WIDTH", std::to_string(width)},
                                            {"SHARE", std::to_string(share)},
                                            {"STREAMING", streaming ? "1" : "0"}};
  for (std::size_t index = 0; index < accesses.size(); ++index) {
    const std::string access = std::to_string(int{accesses[index]});
    if (index < outputs.size()) {
      macros[fmt::format("OUT_ACCESS{}", index)] = access;
      macros[fmt::format("OUT_TYPE{}", index)] = std::to_string(int{outputs[index]});
      macros["OUTPUT_PARAMETERS"] +=
          fmt::format(", global {}* out{}", kernel_type(static_cast<DType>(outputs[index])), index);
    } else {
      macros[fmt::format("IN_ACCESS{}", index - outputs.size())] = access;
    }
  }
  return macros;
}

Variant choose_variant(const Layout& layout, std::size_t outputs, DType widest,
                       const Device& device) {
  const bool cpu = is_cpu(device);
  const std::size_t width = choose_width(layout, widest, device);
  Variant variant{.flat = layout.is_flat(),
                  .rank = layout.rank(),
                  .width = width,
                  .share = cpu ? cpu_share : width};
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    Access access = Access::dense;
    const std::ptrdiff_t step = layout.step(index);
    if (step == 0) {
      access = Access::repeated;
    } else if (step != 1) {
      access = Access::strided;
    } else if (!cpu) {
      if (layout.is_aligned(index, width)) access = Access::aligned;
    } else if (index < outputs && outgrows_cache(layout, index, device) &&
               layout.is_aligned(index, cache_line / size_of(layout.array(index).dtype()))) {
      access = Access::streamed;
    }
    variant.accesses += static_cast<char>(access);
    if (index < outputs) variant.outputs += static_cast<char>(layout.array(index).dtype());
  }
  return variant;
}

}  // namespace stoker::ops
