# Each dependency is the parent project's, or the system's, or else a download.
include(${CMAKE_CURRENT_LIST_DIR}/Download.cmake)

find_package(Threads REQUIRED)

# From fmt 12.2, core.h has fmt::format only on request. In fmt 9 it is the quick header that has it.
add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
stoker_find_package(fmt::fmt fmt 9)
if(NOT TARGET fmt::fmt)
  stoker_download(folder NAME "fmt 9 or newer" PACKAGE libfmt-dev ONLY include src LICENSE.rst
    SOURCE f/fmtlib/fmtlib_9.1.0+ds1.orig.tar.gz
    SHA256 84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583)
  # This copy goes into the library, in a namespace that no other copy in a program can have.
  add_library(stoker_private_fmt STATIC ${folder}/src/format.cc)
  target_include_directories(stoker_private_fmt SYSTEM PUBLIC ${folder}/include)
  target_compile_definitions(stoker_private_fmt PUBLIC
    "FMT_BEGIN_NAMESPACE=namespace fmt { inline namespace stoker_v9 {" "FMT_END_NAMESPACE=}}")
  set_target_properties(stoker_private_fmt PROPERTIES CXX_VISIBILITY_PRESET hidden)
  add_library(fmt::fmt INTERFACE IMPORTED)
  target_link_libraries(fmt::fmt INTERFACE stoker_private_fmt)
endif()

stoker_find_package(nlohmann_json::nlohmann_json nlohmann_json 3.10)
if(NOT TARGET nlohmann_json::nlohmann_json)
  stoker_download(folder NAME "nlohmann/json 3.10 or newer" PACKAGE nlohmann-json3-dev
    ONLY include SOURCE n/nlohmann-json3/nlohmann-json3-dev_3.11.2-2_all.deb
    SHA256 ec57940def6b6186c30be0e0ee81d1e58f86d11a54a145b28686a1e3e4aae801)
  stoker_import_headers(nlohmann_json::nlohmann_json ${folder}/include)
endif()

if(STOKER_BUILD_CLI)
  stoker_find_package(CLI11::CLI11 CLI11 2.1)
  if(NOT TARGET CLI11::CLI11)
    stoker_download(folder NAME "CLI11 2.1 or newer" PACKAGE libcli11-dev ONLY include
      OR "-DSTOKER_BUILD_CLI=OFF builds without the command."
      SOURCE c/cli11/cli11_2.1.2+ds.orig.tar.xz
      SHA256 8143d20b688e98ccce8e24562d3b68e5f47c12e896c42c7ca8553dbde5bed55d)
    stoker_import_headers(CLI11::CLI11 ${folder}/include)
  endif()
endif()

stoker_find_headers(XXHASH_INCLUDE_DIR HEADER xxhash.h
  NAME xxHash PACKAGE libxxhash-dev ONLY xxhash.h SOURCE x/xxhash/xxhash_0.8.1.orig.tar.gz
  SHA256 3bb6b7d6f30c591dd65aaaff1c8b7a5b94d81687998ca9400082c739a690436c)

stoker_find_headers(SPIRV_INCLUDE_DIR HEADER spirv/unified1/spirv.core.grammar.json FOLDER include
  NAME SPIRV-Headers PACKAGE spirv-headers ONLY include/spirv/unified1
  SOURCE s/spirv-headers/spirv-headers_1.6.1+1.3.239.0-1_all.deb
  SHA256 0af7d53fb033dbcf0a35a2f27e5a4a609e1e2755477d4188743f3e4e3a62c760)

stoker_find_headers(DLPACK_INCLUDE_DIR HEADER dlpack/dlpack.h FOLDER include
  NAME "DLPack 0.6 or newer" PACKAGE libdlpack-dev ONLY include
  SOURCE d/dlpack/libdlpack-dev_1.0-1_amd64.deb
  SHA256 da984e7ca45390e1a8ace03a6119f11690654d761b98cd5090ffe3b41c5f5243)
file(STRINGS ${DLPACK_INCLUDE_DIR}/dlpack/dlpack.h dlpack_0 REGEX "^#define DLPACK_VERSION ")
if(dlpack_0 MATCHES " 0?[1-5]0$")
  message(FATAL_ERROR "Stoker needs DLPack 0.6 or newer, and ${DLPACK_INCLUDE_DIR} has an older one. "
          "Set STOKER_DLPACK_INCLUDE_DIR to another, or use -DSTOKER_DOWNLOAD=all.")
elseif(dlpack_0)
  list(PREPEND DLPACK_INCLUDE_DIR ${CMAKE_CURRENT_LIST_DIR}/dlpack-0)
endif()

# Drivers are opened at run time, so only their headers are needed here.
stoker_find_headers(OPENCL_INCLUDE_DIR HEADER CL/cl.h
  NAME "the OpenCL headers" PACKAGE opencl-c-headers ONLY CL
  SOURCE k/khronos-opencl-headers/khronos-opencl-headers_3.0~2023.02.06.orig.tar.gz
  SHA256 464d1b04a5e185739065b2d86e4cebf02c154c416d63e6067a5060d7c053c79a)

set(missing_backend STATUS)
if(STOKER_REQUIRE_ALL_BACKENDS)
  set(missing_backend SEND_ERROR)
endif()

set(LEVEL_ZERO_INCLUDE_DIR "")
if(STOKER_WITH_LEVEL_ZERO)
  stoker_find_headers(LEVEL_ZERO_INCLUDE_DIR HEADER level_zero/ze_ddi.h
    NAME "the Level Zero headers" PACKAGE libze-dev ONLY include
    OR "-DSTOKER_WITH_LEVEL_ZERO=OFF builds without that back end."
    SOURCE l/level-zero/level-zero_1.8.12.orig.tar.gz
    SHA256 9c5d3dd912882abe8e2e3ba72f8c27e2a2d86759ac48f6318a0df091204985eb)
  # In its source, the folder does not yet have the name under which it is installed.
  if(NOT EXISTS ${LEVEL_ZERO_INCLUDE_DIR}/level_zero)
    file(COPY ${LEVEL_ZERO_INCLUDE_DIR}/include/ DESTINATION ${LEVEL_ZERO_INCLUDE_DIR}/level_zero)
  endif()
else()
  message(${missing_backend} "Stoker: no Level Zero back end, as STOKER_WITH_LEVEL_ZERO is off")
endif()

set(STOKER_HAS_CUDA OFF)
if(STOKER_WITH_CUDA)
  find_path(STOKER_CUDA_INCLUDE_DIR cuda.h
            HINTS ENV CUDA_HOME ENV CUDA_PATH ${CUDAToolkit_ROOT}
            PATHS /usr/local/cuda /opt/cuda
            PATH_SUFFIXES include nvidia/cu13/include)  # The second is in NVIDIA's wheel.
  set(CUDA_INCLUDE_DIR ${STOKER_CUDA_INCLUDE_DIR})
endif()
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

if(STOKER_WITH_MPI)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
  if(NOT MPI_CXX_FOUND)
    message(FATAL_ERROR "Stoker: stoker::mpi needs MPI 3.0 or newer. Install it (on Debian: "
            "libopenmpi-dev and openmpi-bin), or build without it: -DSTOKER_WITH_MPI=OFF.")
  endif()
endif()

set(STOKER_DEPS_DIR ${PROJECT_SOURCE_DIR}/build/deps CACHE PATH "Where the scripts install test tools")
