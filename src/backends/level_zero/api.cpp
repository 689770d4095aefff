#include "backends/level_zero/api.hpp"

#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace stoker::level_zero {
namespace {

Api load_api() {
  const SharedLibrary library({"libze_loader.so.1"},
                              "install the Level Zero loader (on Debian: apt install libze1)");
  Api table;
#define STOKER_LOAD(name) library.load(table.name, #name);
  STOKER_LEVEL_ZERO_FUNCTIONS(STOKER_LOAD)
#undef STOKER_LOAD
  library.load_optional(table.zeDriverGetLastErrorDescription, "zeDriverGetLastErrorDescription");
  library.load_optional(table.zeCommandListHostSynchronize, "zeCommandListHostSynchronize");
  library.load_optional(table.zelLoaderTranslateHandle, "zelLoaderTranslateHandle");
  return table;
}

ErrorCode code_for(ze_result_t result) {
  switch (result) {
    case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
    case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY:
    case ZE_RESULT_ERROR_UNSUPPORTED_SIZE: return ErrorCode::out_of_memory;
    case ZE_RESULT_ERROR_DEVICE_LOST:
    case ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET: return ErrorCode::device_lost;
    case ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED:
    case ZE_RESULT_ERROR_INVALID_NATIVE_BINARY:
    case ZE_RESULT_ERROR_MODULE_BUILD_FAILURE:
    case ZE_RESULT_ERROR_MODULE_LINK_FAILURE: return ErrorCode::build_failed;
    case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
    case ZE_RESULT_ERROR_UNSUPPORTED_VERSION: return ErrorCode::unsupported;
    case ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION:
    case ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION:
    case ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE: return ErrorCode::bad_input;
    default: return ErrorCode::system;
  }
}

}  // namespace

const Api& api() {
  static Api table = load_api();  // Not const, so that tests can put failures in.
  return table;
}

std::string result_name(ze_result_t result) {
#define STOKER_NAME(name) \
  case name: return #name;
  switch (result) {
    STOKER_NAME(ZE_RESULT_ERROR_DEVICE_LOST)
    STOKER_NAME(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)
    STOKER_NAME(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
    STOKER_NAME(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE)
    STOKER_NAME(ZE_RESULT_ERROR_MODULE_LINK_FAILURE)
    STOKER_NAME(ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET)
    STOKER_NAME(ZE_RESULT_ERROR_DEVICE_IN_LOW_POWER_STATE)
    STOKER_NAME(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE)
    STOKER_NAME(ZE_RESULT_ERROR_UNINITIALIZED)
    STOKER_NAME(ZE_RESULT_ERROR_UNSUPPORTED_VERSION)
    STOKER_NAME(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_ARGUMENT)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)
    STOKER_NAME(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_NULL_POINTER)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_SIZE)
    STOKER_NAME(ZE_RESULT_ERROR_UNSUPPORTED_SIZE)
    STOKER_NAME(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_ENUMERATION)
    STOKER_NAME(ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_NAME)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED)
    STOKER_NAME(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE)
    STOKER_NAME(ZE_RESULT_ERROR_OVERLAPPING_REGIONS)
    STOKER_NAME(ZE_RESULT_ERROR_UNKNOWN)
    default: return fmt::format("Level Zero result {:#x}", static_cast<unsigned>(result));
  }
#undef STOKER_NAME
}

void fail_call(ze_result_t result, std::string_view operation) {
  fail(code_for(result), "{}: the Level Zero driver gave {}", operation, result_name(result));
}

}  // namespace stoker::level_zero
