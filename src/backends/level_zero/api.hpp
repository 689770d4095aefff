#pragma once

// The Level Zero loader's entry points, loaded at run time, and the idioms for calling them.

#include <level_zero/loader/ze_loader.h>
#include <level_zero/ze_api.h>

#include <string>
#include <string_view>
#include <vector>

#include "backends/handle.hpp"

namespace stoker::level_zero {

#define STOKER_LEVEL_ZERO_FUNCTIONS(X)          \
  X(zeCommandListAppendBarrier)                 \
  X(zeCommandListAppendEventReset)              \
  X(zeCommandListAppendLaunchCooperativeKernel) \
  X(zeCommandListAppendLaunchKernel)            \
  X(zeCommandListAppendMemAdvise)               \
  X(zeCommandListAppendMemoryCopy)              \
  X(zeCommandListAppendMemoryFill)              \
  X(zeCommandListAppendMemoryPrefetch)          \
  X(zeCommandListAppendMemoryRangesBarrier)     \
  X(zeCommandListAppendQueryKernelTimestamps)   \
  X(zeCommandListAppendWriteGlobalTimestamp)    \
  X(zeCommandListClose)                         \
  X(zeCommandListCreate)                        \
  X(zeCommandListCreateImmediate)               \
  X(zeCommandListDestroy)                       \
  X(zeCommandListReset)                         \
  X(zeCommandQueueCreate)                       \
  X(zeCommandQueueDestroy)                      \
  X(zeCommandQueueExecuteCommandLists)          \
  X(zeContextCreate)                            \
  X(zeContextDestroy)                           \
  X(zeDeviceCanAccessPeer)                      \
  X(zeDeviceGet)                                \
  X(zeDeviceGetCacheProperties)                 \
  X(zeDeviceGetCommandQueueGroupProperties)     \
  X(zeDeviceGetComputeProperties)               \
  X(zeDeviceGetGlobalTimestamps)                \
  X(zeDeviceGetMemoryProperties)                \
  X(zeDeviceGetModuleProperties)                \
  X(zeDeviceGetProperties)                      \
  X(zeDeviceGetSubDevices)                      \
  X(zeDriverGet)                                \
  X(zeDriverGetApiVersion)                      \
  X(zeDriverGetExtensionProperties)             \
  X(zeDriverGetProperties)                      \
  X(zeEventCreate)                              \
  X(zeEventDestroy)                             \
  X(zeEventHostReset)                           \
  X(zeEventHostSynchronize)                     \
  X(zeEventPoolCreate)                          \
  X(zeEventPoolDestroy)                         \
  X(zeEventQueryStatus)                         \
  X(zeFenceCreate)                              \
  X(zeFenceDestroy)                             \
  X(zeFenceHostSynchronize)                     \
  X(zeFenceQueryStatus)                         \
  X(zeFenceReset)                               \
  X(zeInit)                                     \
  X(zeKernelCreate)                             \
  X(zeKernelDestroy)                            \
  X(zeKernelGetProperties)                      \
  X(zeKernelSetArgumentValue)                   \
  X(zeKernelSetGroupSize)                       \
  X(zeKernelSetIndirectAccess)                  \
  X(zeKernelSuggestGroupSize)                   \
  X(zeKernelSuggestMaxCooperativeGroupCount)    \
  X(zeMemAllocDevice)                           \
  X(zeMemAllocHost)                             \
  X(zeMemAllocShared)                           \
  X(zeMemFree)                                  \
  X(zeMemGetAddressRange)                       \
  X(zeMemGetAllocProperties)                    \
  X(zeModuleBuildLogDestroy)                    \
  X(zeModuleBuildLogGetString)                  \
  X(zeModuleCreate)                             \
  X(zeModuleDestroy)                            \
  X(zeModuleGetNativeBinary)

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration cannot take them.
#define STOKER_DECLARE(name) decltype(&::name) name = nullptr;
  STOKER_LEVEL_ZERO_FUNCTIONS(STOKER_DECLARE)
#undef STOKER_DECLARE

  // Null with an older loader.
  ze_result_t (*zeDriverGetLastErrorDescription)(ze_driver_handle_t, const char**) = nullptr;
  ze_result_t (*zeCommandListHostSynchronize)(ze_command_list_handle_t, std::uint64_t) = nullptr;
  decltype(&::zelLoaderTranslateHandle) zelLoaderTranslateHandle = nullptr;
};

/// Throws an Error that says what to install if there is no loader.
const Api& api();

/// "ZE_RESULT_ERROR_INVALID_SIZE".
std::string result_name(ze_result_t result);

[[noreturn]] void fail_call(ze_result_t result, std::string_view operation);

inline void check(ze_result_t result, std::string_view operation) {
  if (result != ZE_RESULT_SUCCESS) fail_call(result, operation);
}

/// For the queries that answer "not ready".
inline bool is_ready(ze_result_t result) {
  if (result != ZE_RESULT_NOT_READY) check(result, "wait");
  return result == ZE_RESULT_SUCCESS;
}

/// Whether the driver did as asked. It may refuse, but a lack of memory or a loss is no answer.
inline bool answered(ze_result_t result, std::string_view operation = "query") {
  if (result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
      result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY || result == ZE_RESULT_ERROR_DEVICE_LOST) {
    fail_call(result, operation);
  }
  return result == ZE_RESULT_SUCCESS;
}

template <class Pointer, auto destroy>
using Handle = backend::Handle<Pointer, api, destroy>;

using CommandQueueHandle = Handle<ze_command_queue_handle_t, &Api::zeCommandQueueDestroy>;
using ContextHandle = Handle<ze_context_handle_t, &Api::zeContextDestroy>;
using EventHandle = Handle<ze_event_handle_t, &Api::zeEventDestroy>;
using EventPoolHandle = Handle<ze_event_pool_handle_t, &Api::zeEventPoolDestroy>;
using FenceHandle = Handle<ze_fence_handle_t, &Api::zeFenceDestroy>;
using KernelHandle = Handle<ze_kernel_handle_t, &Api::zeKernelDestroy>;
using ListHandle = Handle<ze_command_list_handle_t, &Api::zeCommandListDestroy>;
using LogHandle = Handle<ze_module_build_log_handle_t, &Api::zeModuleBuildLogDestroy>;
using ModuleHandle = Handle<ze_module_handle_t, &Api::zeModuleDestroy>;

/// Calls a function whose last parameter receives a new handle.
template <class Owner, class Function, class... Args>
Owner create(std::string_view operation, Function function, Args... args) {
  typename Owner::pointer handle = nullptr;
  check(function(args..., &handle), operation);
  return Owner(handle);
}

/// A descriptor or a set of properties, with every field but its type zero.
template <class T>
T described(ze_structure_type_t type) {
  T structure{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  structure.stype = type;
  return structure;
}

/// Calls a function whose last two parameters are a count and a list, first for the count.
template <class T, class Function, class... Args>
std::vector<T> enumerate(const T& blank, Function function, Args... args) {
  std::uint32_t count = 0;
  if (!answered(function(args..., &count, nullptr)) || count == 0) return {};
  std::vector<T> items(count, blank);
  check(function(args..., &count, items.data()), "listing devices");
  items.resize(count);
  return items;
}

}  // namespace stoker::level_zero
