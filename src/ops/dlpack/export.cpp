#include <algorithm>
#include <array>
#include <new>
#include <vector>

#include "ops/dlpack/formats.hpp"
#include "ops/shapes.hpp"
#include "runtime/memory/sharing.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker {
namespace {

/// Elements that are ready for a consumer.
struct Offer {
  DlpackDevice place;
  void* first = nullptr;
  Strides strides;
  runtime::Loan loan;
  std::uint64_t flags = 0;
};

Offer offer_host_copy(const Array& array) {
  static constexpr std::align_val_t alignment{256};  // As DLPack asks.
  const std::size_t bytes = array.size() * size_of(array.dtype());
  const std::shared_ptr<void> memory(operator new(bytes, alignment),
                                     [](void* block) { operator delete(block, alignment); });
  array.copy_bytes_to({static_cast<std::byte*>(memory.get()), bytes});
  return {{},
          memory.get(),
          ops::contiguous_strides(array.shape()),
          memory,
          DLPACK_FLAG_BITMASK_IS_COPIED};
}

Offer offer_in_place(const Array& array, DlpackDevice place, std::intptr_t stream) {
  const Buffer& buffer = array.buffer();
  Offer offer{place,
              static_cast<std::byte*>(buffer.address()) + array.offset() * size_of(array.dtype()),
              array.strides(), nullptr, buffer.is_read_only() ? DLPACK_FLAG_BITMASK_READ_ONLY : 0};
  if (place.type == kDLCPU) {
    offer.loan = runtime::lend_to_host(buffer);
  } else if (stream == -1) {
    offer.loan = std::make_shared<Buffer>(buffer);
  } else {
    offer.loan = runtime::lend_to_stream(buffer, stream);
  }
  return offer;
}

std::intptr_t checked_stream(const ExportOptions& options, DlpackDevice place) {
  const std::intptr_t stream = options.stream.value_or(runtime::legacy_stream);
  if (place.type == kDLCPU && options.stream && stream != -1) {
    bad_input("to_dlpack: the host has no streams, but the stream is {}; give none", stream);
  }
  constexpr std::intptr_t first_page = 4096;
  if (stream != -1 && stream != runtime::legacy_stream && stream != runtime::per_thread_stream &&
      stream < first_page) {
    bad_input("to_dlpack: {} is no stream; give a CUstream, 1 for the default one, or -1", stream);
  }
  return stream;
}

Offer make_offer(const Array& array, const ExportOptions& options) {
  check_drivers_usable();
  const Device device = array.device();
  const DlpackDevice own = dlpack_device(device);
  const DlpackDevice place = options.device.value_or(own);
  if (place != DlpackDevice{} && (place != own || own.type != kDLCUDA)) {
    fail(ErrorCode::unsupported,
         "to_dlpack: an array on {} cannot go to DLPack's device ({}, {}); ask for the host",
         device.id(), place.type, place.id);
  }
  const std::intptr_t stream = checked_stream(options, place);
  // PyTorch aborts the process when it gets a negative stride.
  const bool wants_copy = options.copy == Copying::always ||
                          (options.copy == Copying::if_needed && array.offset() != 0);
  if (place.type == kDLCPU) {
    const bool can_share = device.properties().host_pointers && array.buffer().address() != nullptr;
    if (!can_share && options.copy == Copying::never) {
      fail(ErrorCode::unsupported, "to_dlpack: {} cannot share memory with the host; allow a copy",
           device.id());
    }
    if (!can_share || wants_copy) return offer_host_copy(array);
  }
  if (!wants_copy) return offer_in_place(array, place, stream);
  Offer offer = offer_in_place(array.copy(), place, stream);
  offer.flags = DLPACK_FLAG_BITMASK_IS_COPIED;
  return offer;
}

/// An array that goes back and forth makes a chain of loans, each of which holds the one before.
/// Ending them in a loop, and not within each other, keeps a long chain off the stack.
void end_loan(runtime::Loan loan) {
  thread_local std::vector<runtime::Loan>* waiting = nullptr;
  if (waiting != nullptr) return ignoring_errors([&] { waiting->push_back(std::move(loan)); });
  std::vector<runtime::Loan> others;
  waiting = &others;
  for (loan.reset(); !others.empty(); loan.reset()) {
    loan = std::move(others.back());
    others.pop_back();
  }
  waiting = nullptr;
}

template <class Managed>
Managed* manage_offer(const Array& array, Offer offer) {
  struct Exported {
    Managed managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): it is set below.
    std::array<std::int64_t, max_rank> shape{};
    std::array<std::int64_t, max_rank> strides{};
    runtime::Loan loan;
  };
  auto* const exported = new Exported{.loan = std::move(offer.loan)};
  std::ranges::copy(array.shape(), exported->shape.begin());
  std::ranges::copy(offer.strides, exported->strides.begin());
  Managed& managed = exported->managed;
  // The offset is in the pointer, since several consumers ignore `byte_offset`.
  managed.dl_tensor = {.data = array.size() == 0 ? nullptr : offer.first,
                       .device = {static_cast<DLDeviceType>(offer.place.type), offer.place.id},
                       .ndim = static_cast<std::int32_t>(array.rank()),
                       .dtype = ops::dlpack_type(array.dtype()),
                       .shape = exported->shape.data(),
                       .strides = exported->strides.data(),
                       .byte_offset = 0};
  managed.manager_ctx = exported;
  managed.deleter = [](Managed* self) {
    const std::unique_ptr<Exported> owner(static_cast<Exported*>(self->manager_ctx));
    end_loan(std::move(owner->loan));
  };
  return &managed;
}

}  // namespace

DLManagedTensorVersioned* to_dlpack(const Array& array, const ExportOptions& options) {
  const Offer offer = make_offer(array, options);
  auto* const managed = manage_offer<DLManagedTensorVersioned>(array, offer);
  managed->version = {1, 0};
  managed->flags = offer.flags;
  return managed;
}

DLManagedTensor* to_legacy_dlpack(const Array& array, const ExportOptions& options) {
  const Offer offer = make_offer(array, options);
  if ((offer.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    fail(ErrorCode::unsupported,
         "to_dlpack: the array is read-only, which only DLPack 1 can say; export its copy()");
  }
  return manage_offer<DLManagedTensor>(array, offer);
}

}  // namespace stoker
