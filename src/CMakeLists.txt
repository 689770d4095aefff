add_library(stoker)
add_library(stoker::stoker ALIAS stoker)
target_compile_features(stoker PUBLIC cxx_std_20)
target_include_directories(stoker PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(stoker PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(stoker PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# What code needs in order to include the headers under src/.
add_library(stoker_internal INTERFACE)
target_include_directories(stoker_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(stoker_internal INTERFACE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

# Makes the object library stoker_<name>, which becomes part of the library.
function(stoker_add_layer name)
  add_library(stoker_${name} OBJECT ${ARGN})
  target_link_libraries(stoker_${name} PUBLIC stoker_internal)
  target_sources(stoker PRIVATE $<TARGET_OBJECTS:stoker_${name}>)
endfunction()

# Each layer uses only those before it.
add_subdirectory(support)
add_subdirectory(formats)
add_subdirectory(backends)
add_subdirectory(runtime)
add_subdirectory(ops)
add_subdirectory(triton)
add_subdirectory(profile)
