#include <cstring>

#include "ops/dlpack/formats.hpp"
#include "ops/shapes.hpp"
#include "runtime/memory/sharing.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker {
namespace {

/// A producer's tensor, checked. The last copy of `owner` releases it.
struct ForeignTensor {
  ForeignTensor(const DLTensor& tensor, std::shared_ptr<void> its_owner, Protection its_protection)
      : owner(std::move(its_owner)),
        protection(its_protection),
        first(static_cast<std::byte*>(tensor.data) + tensor.byte_offset),
        dtype(ops::dtype_from_dlpack(tensor.dtype)) {
    if (tensor.ndim < 0 || (tensor.ndim > 0 && tensor.shape == nullptr)) {
      bad_input("from_dlpack: the tensor has {} axes and no shape for them", tensor.ndim);
    }
    const auto rank = static_cast<std::size_t>(tensor.ndim);
    shape = std::span{tensor.shape, rank};
    size = ops::checked_size("from_dlpack", shape, dtype);
    strides = tensor.strides == nullptr ? ops::contiguous_strides(shape)
                                        : Strides(std::span{tensor.strides, rank});
    if (size != 0 && tensor.data == nullptr) {
      bad_input("from_dlpack: the tensor has shape {} but no memory", to_string(shape));
    }
  }

  Array shared_with(const Device& device) const {
    return from_pointer(device, first, dtype, shape, strides, [held = owner] {}, protection);
  }

  std::shared_ptr<void> owner;
  Protection protection;
  std::byte* first;
  DType dtype;
  Shape shape;
  Strides strides;
  std::size_t size = 0;
};

/// Copies the elements of the axes from `axis` on, in C order, and returns the end of them.
std::byte* gather_on_host(std::byte* to, const std::byte* from, std::size_t element,
                          const Shape& shape, const Strides& strides, std::size_t axis = 0) {
  const bool is_last = axis + 1 == shape.size();
  if (is_last && strides[axis] == 1) return std::copy_n(from, shape[axis] * element, to);
  for (std::size_t index = 0; index < shape[axis]; ++index) {
    const std::byte* const part =
        from + static_cast<std::ptrdiff_t>(index * element) * strides[axis];
    to = is_last ? std::copy_n(part, element, to)
                 : gather_on_host(to, part, element, shape, strides, axis + 1);
  }
  return to;
}

Array upload_tensor(const ForeignTensor& tensor, const Device& device) {
  const std::size_t element = size_of(tensor.dtype);
  const std::size_t bytes = tensor.size * element;
  Shape shape = tensor.shape;
  Strides strides = tensor.strides;
  if (tensor.size > 1) ops::collapse(shape, {&strides, 1});
  if (tensor.size <= 1 || strides == Strides{1}) {
    return from_bytes(device, {tensor.first, bytes}, tensor.shape, tensor.dtype);
  }
  Array array = empty(device, tensor.shape, tensor.dtype);
  std::vector<std::byte> gathered(bytes);
  gather_on_host(gathered.data(), tensor.first, element, shape, strides);
  device.queue().write(array.buffer(), gathered);
  return array;
}

Device device_for_host_memory(const ImportOptions& options) {
  if (options.device) return *options.device;
  const auto shares = [](const Device& device) { return device.properties().host_pointers; };
  const Device best = best_device();
  if (options.copy == Copying::always || shares(best)) return best;
  const std::vector<Device> all = devices();
  const auto sharing = std::ranges::find_if(all, shares);
  return sharing == all.end() ? best : *sharing;
}

Array import_from_host(const ForeignTensor& tensor, const ImportOptions& options) {
  const Device device = device_for_host_memory(options);
  const bool is_aligned = address_of(tensor.first) % size_of(tensor.dtype) == 0;
  const bool can_share = is_aligned && device.properties().host_pointers;
  if (!can_share && options.copy == Copying::never) {
    bad_input("from_dlpack: {} cannot share {}the host's memory; allow a copy", device.id(),
              is_aligned ? "" : "misaligned elements in ");
  }
  if (!can_share || options.copy == Copying::always || tensor.size == 0) {
    return upload_tensor(tensor, device);
  }
  Array array = tensor.shared_with(device);
  runtime::note_host_owner(array.buffer());
  return array;
}

Array import_tensor(const DLTensor& given, std::shared_ptr<void> owner, Protection protection,
                    const ImportOptions& options) {
  const ForeignTensor tensor(given, std::move(owner), protection);
  const std::optional<Device> own = device_of({given.device.device_type, given.device.device_id});
  if (!own) return import_from_host(tensor, options);

  const Device device = options.device.value_or(*own);
  if (device != *own && options.copy == Copying::never) {
    bad_input("from_dlpack: the tensor is on {}, not {}; allow a copy", own->id(), device.id());
  }
  const Array array = tensor.shared_with(*own);
  runtime::note_foreign_work(own->queue(), array.buffer());
  return device == *own && options.copy == Copying::always ? array.copy() : array.to_device(device);
}

template <class Managed>
std::shared_ptr<void> take_tensor(Managed* tensor, const ImportOptions& options) {
  if (tensor == nullptr) bad_input("from_dlpack: the tensor is null");
  return {nullptr, [tensor, deleter = tensor->deleter, on_release = options.on_release](void*) {
            if (on_release) return ignoring_errors(on_release);
            if (deleter != nullptr) deleter(tensor);
          }};
}

}  // namespace

Array from_dlpack(DLManagedTensorVersioned* tensor, const ImportOptions& options) {
  std::shared_ptr<void> owner = take_tensor(tensor, options);
  if (tensor->version.major != 1) {
    fail(ErrorCode::unsupported, "from_dlpack: the tensor is of DLPack {}.{}; Stoker reads 1.x",
         tensor->version.major, tensor->version.minor);
  }
  const bool read_only = (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  return import_tensor(tensor->dl_tensor, std::move(owner),
                       read_only ? Protection::read_only : options.protection, options);
}

Array from_dlpack(DLManagedTensor* tensor, const ImportOptions& options) {
  std::shared_ptr<void> owner = take_tensor(tensor, options);
  return import_tensor(tensor->dl_tensor, std::move(owner), options.protection, options);
}

bool is_host_tensor(const Array& array) { return runtime::has_host_owner(array.buffer()); }

}  // namespace stoker
