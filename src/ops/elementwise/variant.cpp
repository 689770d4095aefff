#include "ops/elementwise/variant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "ops/kernels.hpp"
#include "ops/shapes.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

bool overlaps_another(const Layout& layout, std::size_t output) {
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    if (index != output && layout.array(index).buffer().overlaps(layout.array(output).buffer()))
      return true;
  }
  return false;
}

std::size_t choose_width(const Layout& layout, DType widest, const Device& device) {
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    const DType dtype = layout.array(index).dtype();
    if (size_of(dtype) > size_of(widest)) widest = dtype;
  }
  if (!is_cpu(device)) return gpu_access_bytes / size_of(widest);
  const std::size_t width = vector_width(device, widest);
  // In short rows, lanes that are left empty cost as much as full ones.
  return layout.rank() > 1 ? std::min(width, std::bit_floor(layout.length())) : width;
}

bool is_flat_and_aligned(const Layout& layout, std::size_t width) {
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    if (!layout.is_flat() || !layout.is_aligned(index, width)) return false;
  }
  return true;
}

/// The elements from one of an axis's indices to the next, in C order.
std::size_t period_of(const Layout& layout, std::size_t axis) {
  return elements_in({layout.shape().begin() + axis + 1, layout.shape().end()});
}

std::size_t tiled_axis(const Layout& layout, std::size_t width, const Device& device) {
  if (group_size(device) < 32) return 0;
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    for (std::size_t axis = 0; axis + 1 < layout.rank(); ++axis) {
      const std::ptrdiff_t stride = std::abs(layout.stride(index, axis));
      const bool is_stored_along =
          stride != 0 && stride <= 2 && stride < std::abs(layout.step(index));
      // Anything thinner would leave most of a tile empty.
      if (is_stored_along && layout.shape()[axis] >= 8 && period_of(layout, axis) >= 16 * width)
        return axis + 1;
    }
  }
  return 0;
}

Lanes gpu_lanes(const Layout& layout, std::size_t width, bool tiled) {
  if (layout.length() % width == 0 && layout.is_aligned(0, width)) return Lanes::in_rows;
  return tiled || layout.is_one_run(0, width) ? Lanes::across_rows : Lanes::interleaved;
}

Access gpu_access(const Layout& layout, std::size_t index, const Variant& variant) {
  const bool in_rows = variant.lanes == Lanes::in_rows;
  if (layout.step(index) == 0 && (in_rows || layout.rank() == 1)) return Access::repeated;
  const bool runs_on = variant.lanes == Lanes::across_rows;
  const bool aligned = in_rows ? layout.is_aligned(index, variant.width)
                               : runs_on && layout.is_one_run(index, variant.width);
  return aligned ? Access::aligned : Access::strided;
}

Access cpu_access(const Layout& layout, std::size_t index, bool is_output, const Device& device) {
  const std::ptrdiff_t step = layout.step(index);
  if (step != 1) return step == 0 ? Access::repeated : Access::strided;
  const bool streams = is_output && outgrows_cache(layout, index, device) &&
                       layout.is_aligned(index, cache_line / size_of(layout.array(index).dtype()));
  return streams ? Access::streamed : Access::dense;
}

}  // namespace

bool outgrows_cache(const Layout& layout, std::size_t output, const Device& device) {
  if (overlaps_another(layout, output)) return false;
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    bytes += layout.array(index).buffer().size();
  }
  const std::size_t percent = tuned(device, "elementwise.stream_percent");
  return bytes > std::max(device.properties().cache_size * percent / 100, always_cached_bytes);
}

const char* Variant::file() const {
  if (gathered) return "elementwise/gathered.cl";
  return on_cpu ? "elementwise/rows.cl" : "elementwise/flat.cl";
}

std::map<std::string, std::string> Variant::macros() const {
  const bool streaming = accesses.find(static_cast<char>(Access::streamed)) != std::string::npos;
  std::map<std::string, std::string> macros{
      {"ARRAYS", std::to_string(accesses.size())},
      {"FLAT", flat ? "1" : "0"},
      {"IN_ROWS", lanes == Lanes::in_rows ? "1" : "0"},
      {"INTERLEAVED", lanes == Lanes::interleaved ? "1" : "0"},
      {"TILED", std::to_string(tiled)},
      {"STEPS_BACK", steps_back ? "1" : "0"},
      {"NARROW", narrow ? "1" : "0"},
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

std::size_t group_count(const Layout& layout, const Variant& variant, std::size_t group) {
  if (variant.tiled != 0) {
    const std::size_t period = period_of(layout, variant.tiled - 1);
    return divide_up(layout.rows() * layout.length() / period, group / 8) *
           divide_up(period, 8 * variant.width);
  }
  const std::size_t length = round_up(layout.length(), variant.gathered ? 1 : variant.width);
  return divide_up(layout.rows() * length, variant.share * group);
}

Variant choose_variant(const Layout& layout, std::size_t outputs, DType widest,
                       const Device& device) {
  const bool cpu = is_cpu(device);
  const std::size_t width = choose_width(layout, widest, device);
  const bool gathered = !cpu && !is_flat_and_aligned(layout, width);
  const std::size_t tiled = gathered ? tiled_axis(layout, width, device) : 0;
  Variant variant{.on_cpu = cpu,
                  .flat = layout.is_flat() && !gathered,
                  .lanes = gathered ? gpu_lanes(layout, width, tiled != 0) : Lanes::in_rows,
                  .gathered = gathered,
                  .narrow = gathered && layout.is_narrow(),
                  .tiled = tiled,
                  .rank = layout.rank(),
                  .width = cpu || gathered ? width : 1,
                  .share = cpu ? tuned(device, "elementwise.share") : width,
                  .group = group_size(device, tuned(device, "elementwise.group"))};
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    const Access access = cpu ? cpu_access(layout, index, index < outputs, device)
                              : gpu_access(layout, index, variant);
    variant.accesses += static_cast<char>(access);
    if (index < outputs) variant.outputs += static_cast<char>(layout.array(index).dtype());
  }
  // A streamed store must stay aligned.
  const bool streams =
      variant.accesses.find(static_cast<char>(Access::streamed)) != std::string::npos;
  variant.steps_back = cpu && !variant.flat && layout.length() >= width &&
                       (!streams || layout.length() % width == 0);
  for (std::size_t output = 0; output < outputs; ++output) {
    if (variant.steps_back && overlaps_another(layout, output)) variant.steps_back = false;
  }
  return variant;
}

}  // namespace stoker::ops
