# Only what a public header declares between its visibility pragmas is exported.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Gives a library the public headers, and if it is shared, a version and the list of exports.
function(stoker_make_public target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  # Threads and exit handlers would outlive a dlclose.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},-z,nodelete)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# Makes a library of all the layers. The arguments are add_library's.
function(stoker_link_layers target)
  get_property(objects GLOBAL PROPERTY STOKER_LAYER_OBJECTS)
  add_library(${target} ${ARGN} ${objects})
  stoker_make_public(${target})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  if(TARGET stoker_private_fmt)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:stoker_private_fmt>)
  else()
    target_link_libraries(${target} PRIVATE fmt::fmt)
  endif()
endfunction()

# What code needs in order to include the headers under src/.
add_library(stoker_internal INTERFACE)
target_include_directories(stoker_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(stoker_internal INTERFACE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

# Makes the object library stoker_<name>, which becomes part of the library.
function(stoker_add_layer name)
  add_library(stoker_${name} OBJECT ${ARGN})
  target_link_libraries(stoker_${name} PUBLIC stoker_internal)
  set_property(GLOBAL APPEND PROPERTY STOKER_LAYER_OBJECTS $<TARGET_OBJECTS:stoker_${name}>)
endfunction()

# Each layer uses only those before it.
add_subdirectory(support)
add_subdirectory(formats)
add_subdirectory(backends)
add_subdirectory(runtime)
add_subdirectory(ops)
add_subdirectory(triton)
add_subdirectory(profile)
add_subdirectory(bench)

stoker_link_layers(stoker)
add_library(stoker::stoker ALIAS stoker)

if(STOKER_WITH_MPI)
  add_subdirectory(mpi)
endif()

# For tests, which call what a shared library hides.
if(BUILD_SHARED_LIBS)
  stoker_link_layers(stoker_static STATIC EXCLUDE_FROM_ALL)
else()
  add_library(stoker_static ALIAS stoker)
endif()
