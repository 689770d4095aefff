find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.core.grammar.json REQUIRED)

set(STOKER_DEPS_DIR ${PROJECT_SOURCE_DIR}/build/deps CACHE PATH "Where the scripts install test tools")

set(missing_backend STATUS)
if(STOKER_REQUIRE_ALL_BACKENDS)
  set(missing_backend SEND_ERROR)
endif()

# Drivers are opened at run time, so only their headers are needed here.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(LEVEL_ZERO_INCLUDE_DIR level_zero/ze_ddi.h)
if(NOT LEVEL_ZERO_INCLUDE_DIR)
  message(${missing_backend}
          "Stoker: no Level Zero; it needs the headers of API 1.4 or newer (libze-dev)")
endif()

if(STOKER_WITH_CUDA)
  find_path(CUDA_INCLUDE_DIR cuda.h
            HINTS ENV CUDA_HOME ENV CUDA_PATH ${CUDAToolkit_ROOT}
            PATHS /usr/local/cuda /opt/cuda
            PATH_SUFFIXES include)
endif()
set(STOKER_HAS_CUDA OFF)
if(STOKER_WITH_CUDA AND CUDA_INCLUDE_DIR)
  file(STRINGS ${CUDA_INCLUDE_DIR}/cuda.h cuda_version REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
  if(cuda_version GREATER_EQUAL 12000)
    set(STOKER_HAS_CUDA ON)
  endif()
endif()
if(STOKER_HAS_CUDA)
  message(STATUS "Stoker: building the CUDA back end with ${CUDA_INCLUDE_DIR}/cuda.h")
else()
  message(${missing_backend}
          "Stoker: no CUDA back end; it needs cuda.h from CUDA 12 or newer (set CUDA_HOME)")
endif()
