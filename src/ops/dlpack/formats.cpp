#include "ops/dlpack/formats.hpp"

#include <array>
#include <charconv>

#include "runtime/memory/sharing.hpp"
#include "support/error.hpp"

namespace stoker {

DLDataType ops::dlpack_type(DType dtype) {
  DLDataTypeCode code = is_signed_integer(dtype) ? kDLInt : kDLUInt;
  if (is_float(dtype)) code = dtype == DType::bfloat16 ? kDLBfloat : kDLFloat;
  if (dtype == DType::boolean) code = kDLBool;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

DType ops::dtype_from_dlpack(DLDataType type) {
  for (int number = 0; number <= static_cast<int>(DType::float64); ++number) {
    const DLDataType known = dlpack_type(static_cast<DType>(number));
    if (type.code == known.code && type.bits == known.bits && type.lanes == 1) {
      return static_cast<DType>(number);
    }
  }
  constexpr std::array kinds{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string name = type.code < kinds.size()
                               ? fmt::format("{}{}", kinds[type.code], type.bits)
                               : fmt::format("DLPack's type {} of {} bits", type.code, type.bits);
  bad<TypeError>("from_dlpack: Stoker has no {}{}; convert it to bool, an integer or a real float",
                 name, type.lanes == 1 ? "" : fmt::format(" with {} lanes", type.lanes));
}

DlpackDevice dlpack_device(const Device& device) {
  if (device.properties().type == DeviceType::cpu) return {};
  const std::string& id = device.id();
  DlpackDevice place{device.backend() == "opencl" ? kDLOpenCL : kDLOneAPI};
  const auto read = std::from_chars(&id[id.find(':') + 1], id.data() + id.size(), place.id);
  if (device.backend() == "cuda") place.type = kDLCUDA;
  // An adopted context has no number, and no other library could tell which it is.
  if (read.ec != std::errc{}) place.type = kDLExtDev;
  return place;
}

namespace {

bool is_host_place(DlpackDevice place) { return place.type == kDLCPU || place.type == kDLCUDAHost; }

}  // namespace

bool is_importable(DlpackDevice place) {
  return is_host_place(place) || place.type == kDLCUDA || place.type == kDLCUDAManaged;
}

std::optional<Device> device_of(DlpackDevice place) {
  if (is_host_place(place)) return std::nullopt;
  if (is_importable(place)) return device(fmt::format("cuda:{}", place.id));
  fail(ErrorCode::unsupported,
       "from_dlpack: the tensor is on a device of DLPack's type {}; move it to CUDA or the host",
       place.type);
}

std::optional<std::intptr_t> dlpack_stream(DlpackDevice place) {
  const std::optional<Device> device = device_of(place);
  if (!device) return std::nullopt;
  void* const stream = device->queue().native();
  return stream == nullptr ? runtime::legacy_stream : reinterpret_cast<std::intptr_t>(stream);
}

}  // namespace stoker
