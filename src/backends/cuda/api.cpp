#include "backends/cuda/api.hpp"

#include <algorithm>
#include <array>

#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace stoker::cuda {
namespace {

Api load_api() {
  const SharedLibrary library({"libcuda.so.1"}, "install NVIDIA's driver, version 525 or newer");
  PFN_cuGetProcAddress_v12000 find = nullptr;
  library.load(find, "cuGetProcAddress_v2");
  const auto require = [&](const char* name, int version) {
    void* function = nullptr;
    find(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
    if (function == nullptr) {
      fail(ErrorCode::unsupported, "the CUDA driver lacks {}; install version 525 or newer", name);
    }
    return function;
  };
  Api table;
#define STOKER_LOAD(name, version) \
  table.name = reinterpret_cast<PFN_##name##_v##version>(require(#name, version));
  STOKER_CUDA_FUNCTIONS(STOKER_LOAD)
#undef STOKER_LOAD
  library.load_optional(table.cuCtxRecordEvent, "cuCtxRecordEvent");
  return table;
}

ErrorCode code_for(CUresult status) {
  // These also end a context, and not every toolkit names them.
  constexpr std::array<int, 4> newer_losses{226,   // CUDA_ERROR_CONTAINED
                                            721,   // CUDA_ERROR_TENSOR_MEMORY_LEAK
                                            810,   // CUDA_ERROR_MPS_CLIENT_TERMINATED
                                            911};  // CUDA_ERROR_EXTERNAL_DEVICE
  if (std::ranges::count(newer_losses, static_cast<int>(status)) != 0)
    return ErrorCode::device_lost;
  switch (status) {
    case CUDA_ERROR_OUT_OF_MEMORY: return ErrorCode::out_of_memory;
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: return ErrorCode::bad_input;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION: return ErrorCode::build_failed;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_STUB_LIBRARY: return ErrorCode::unsupported;
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS: return ErrorCode::device_lost;
    default: return ErrorCode::system;
  }
}

}  // namespace

const Api& api() {
  static Api table = load_api();  // Not const, so that tests can put failures in.
  return table;
}

void fail_call(CUresult status, std::string_view operation) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (api().cuGetErrorName(status, &name) != CUDA_SUCCESS ||
      api().cuGetErrorString(status, &meaning) != CUDA_SUCCESS) {
    fail(code_for(status), "{}: the CUDA driver gave status {}", operation,
         static_cast<int>(status));
  }
  fail(code_for(status), "{}: the CUDA driver gave {} ({})", operation, name, meaning);
}

}  // namespace stoker::cuda
