#pragma once

// The CUDA driver's entry points, loaded at run time.

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string_view>

namespace stoker::cuda {

// Each function comes with the version of its interface, so the same calls are made whichever
// toolkit built this code and whichever driver runs it.
#define STOKER_CUDA_FUNCTIONS(X)            \
  X(cuCtxEnablePeerAccess, 4000)            \
  X(cuCtxGetCurrent, 4000)                  \
  X(cuCtxGetDevice, 2000)                   \
  X(cuCtxPopCurrent, 4000)                  \
  X(cuCtxPushCurrent, 4000)                 \
  X(cuCtxSetCurrent, 4000)                  \
  X(cuCtxSynchronize, 2000)                 \
  X(cuDeviceCanAccessPeer, 4000)            \
  X(cuDeviceGet, 2000)                      \
  X(cuDeviceGetAttribute, 2000)             \
  X(cuDeviceGetCount, 2000)                 \
  X(cuDeviceGetName, 2000)                  \
  X(cuDevicePrimaryCtxGetState, 7000)       \
  X(cuDevicePrimaryCtxRetain, 7000)         \
  X(cuDeviceTotalMem, 3020)                 \
  X(cuDriverGetVersion, 2020)               \
  X(cuEventCreate, 2000)                    \
  X(cuEventDestroy, 4000)                   \
  X(cuEventElapsedTime, 2000)               \
  X(cuEventQuery, 2000)                     \
  X(cuEventRecord, 2000)                    \
  X(cuEventSynchronize, 2000)               \
  X(cuFuncGetAttribute, 2020)               \
  X(cuFuncSetAttribute, 9000)               \
  X(cuGetErrorName, 6000)                   \
  X(cuGetErrorString, 6000)                 \
  X(cuGraphAddChildGraphNode, 10000)        \
  X(cuGraphAddEmptyNode, 10000)             \
  X(cuGraphAddKernelNode, 12000)            \
  X(cuGraphAddMemcpyNode, 10000)            \
  X(cuGraphAddMemsetNode, 10000)            \
  X(cuGraphCreate, 10000)                   \
  X(cuGraphDestroy, 10000)                  \
  X(cuGraphExecDestroy, 10000)              \
  X(cuGraphExecKernelNodeSetParams, 12000)  \
  X(cuGraphInstantiateWithFlags, 11040)     \
  X(cuGraphKernelNodeSetAttribute, 11000)   \
  X(cuGraphLaunch, 10000)                   \
  X(cuInit, 2000)                           \
  X(cuLaunchKernelEx, 11060)                \
  X(cuMemAdvise, 8000)                      \
  X(cuMemAlloc, 3020)                       \
  X(cuMemAllocManaged, 6000)                \
  X(cuMemFree, 3020)                        \
  X(cuMemFreeHost, 2000)                    \
  X(cuMemGetInfo, 3020)                     \
  X(cuMemHostAlloc, 2020)                   \
  X(cuMemPrefetchAsync, 8000)               \
  X(cuMemcpyAsync, 4000)                    \
  X(cuMemsetD16Async, 3020)                 \
  X(cuMemsetD32Async, 3020)                 \
  X(cuMemsetD8Async, 3020)                  \
  X(cuModuleGetFunction, 2000)              \
  X(cuModuleGetGlobal, 3020)                \
  X(cuModuleLoadDataEx, 2010)               \
  X(cuModuleUnload, 2000)                   \
  X(cuOccupancyMaxPotentialBlockSize, 6050) \
  X(cuPointerGetAttribute, 4000)            \
  X(cuStreamBeginCapture, 10010)            \
  X(cuStreamCreate, 2000)                   \
  X(cuStreamDestroy, 4000)                  \
  X(cuStreamEndCapture, 10000)              \
  X(cuStreamGetCtx, 9020)                   \
  X(cuStreamSynchronize, 2000)              \
  X(cuStreamWaitEvent, 3020)                \
  X(cuTensorMapEncodeTiled, 12000)          \
  X(cuThreadExchangeStreamCaptureMode, 10010)

struct Api {
#define STOKER_DECLARE(name, version) PFN_##name##_v##version name = nullptr;
  STOKER_CUDA_FUNCTIONS(STOKER_DECLARE)
#undef STOKER_DECLARE
  /// Null before CUDA 12.5.
  CUresult (*cuCtxRecordEvent)(CUcontext, CUevent) = nullptr;
};

/// Throws an Error that says what to install if there is no driver.
const Api& api();

[[noreturn]] void fail_call(CUresult status, std::string_view operation);

inline void check(CUresult status, std::string_view operation) {
  if (status != CUDA_SUCCESS) fail_call(status, operation);
}

/// Whether the driver answered a query. It may refuse one, but a lack of memory is no answer.
inline bool answered(CUresult status) {
  if (status == CUDA_ERROR_OUT_OF_MEMORY) fail_call(status, "query");
  return status == CUDA_SUCCESS;
}

/// While any thread of the host program captures a graph in CUDA's default mode, calls that wait,
/// allocate or free fail in every thread, and end that capture. This allows them for a scope.
class RelaxedCapture {
 public:
  RelaxedCapture() : exchanged_(api().cuThreadExchangeStreamCaptureMode(&mode_) == CUDA_SUCCESS) {}
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() {
    if (exchanged_) api().cuThreadExchangeStreamCaptureMode(&mode_);
  }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool exchanged_;
};

inline CUdeviceptr device_pointer(const void* address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

}  // namespace stoker::cuda
