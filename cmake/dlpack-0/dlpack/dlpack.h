#pragma once

// Stands before a system's DLPack 0.6 to 0.8, such as Debian 12's, and adds what Stoker uses of
// version 1. That version left the older structs as they were.

#include_next <dlpack/dlpack.h>

#if DLPACK_VERSION < 70
#define kDLOneAPI static_cast<DLDeviceType>(14)
#endif
#if DLPACK_VERSION < 80
#define kDLBool static_cast<DLDataTypeCode>(6)
#endif

#define DLPACK_FLAG_BITMASK_READ_ONLY 1UL
#define DLPACK_FLAG_BITMASK_IS_COPIED 2UL

typedef struct {
  uint32_t major;
  uint32_t minor;
} DLPackVersion;

struct DLManagedTensorVersioned {
  DLPackVersion version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned* self);
  uint64_t flags;
  DLTensor dl_tensor;
};
