# A user's project, which routes.sh builds in each way.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

# All that Stoker must leave as it found it.
function(describe_project result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX
    "^(CMAKE_(CXX_FLAGS|CXX_STANDARD$|BUILD_TYPE|INSTALL_|UNITY|POSITION|.*OUTPUT_DIR)|BUILD_|CPACK)")
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    string(APPEND text "${name}=${${name}}\n")
  endforeach()
  get_directory_property(options COMPILE_OPTIONS)
  set(${result} "${text}${options}" PARENT_SCOPE)
endfunction()

describe_project(before)
if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(stoker GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(stoker)
elseif(FOLDER)
  # It builds where FetchContent would, so that the two routes can share their objects.
  add_subdirectory(${FOLDER} _deps/stoker-build)
else()
  find_package(stoker 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()
describe_project(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Stoker changed its parent from\n${before}\nto\n${after}")
endif()

add_executable(app main.cpp)
target_link_libraries(app PRIVATE stoker::stoker)
install(TARGETS app)

if(OWN_FMT)
  # These are the names that fmt's own CMakeLists.txt takes.
  add_library(fmt INTERFACE)
  add_library(fmt::fmt ALIAS fmt)
  target_compile_definitions(fmt INTERFACE FMT_HEADER_ONLY OWN_FMT)
  target_link_libraries(app PRIVATE fmt::fmt)
endif()

if(TARGET stoker::mpi)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE stoker::mpi)
endif()
