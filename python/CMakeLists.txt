# The package is put together in <build>/python, where it can be imported and tested.

if(NOT Python_EXECUTABLE AND STOKER_PYTHON)
  set(Python_EXECUTABLE ${STOKER_PYTHON})
elseif(NOT Python_EXECUTABLE AND EXISTS ${STOKER_DEPS_DIR}/venv/bin/python)
  set(Python_EXECUTABLE ${STOKER_DEPS_DIR}/venv/bin/python)
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 3.1 CONFIG QUIET HINTS ${nanobind_folder})
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    set(missing_backend FATAL_ERROR)
  endif()
  message(${missing_backend} "Stoker: no Python package; it needs Python 3.11 or newer with its "
          "headers (python3-dev) and nanobind 3.1 (pip install nanobind)")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/stoker)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
nanobind_add_module(stoker_extension NB_STATIC NB_SUPPRESS_WARNINGS NOSTRIP NOMINSIZE ${sources})
target_link_libraries(stoker_extension PRIVATE stoker_static)
target_include_directories(stoker_extension SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_compile_definitions(stoker_extension PRIVATE STOKER_VERSION="${PROJECT_VERSION}")
target_link_options(stoker_extension PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(stoker_extension PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
# Its sources are not ours to warn about or lint.
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/stoker
     stoker/*.py stoker/py.typed)
foreach(file IN LISTS files)
  add_custom_command(OUTPUT ${package}/${file} DEPENDS stoker/${file} COMMENT "Copying ${file}"
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/stoker/${file} ${package}/${file})
  list(APPEND copies ${package}/${file})
endforeach()

# The stubs are written from the module, so they have every row of the table of operations.
set(stubs __init__.pyi triton/__init__.pyi)
list(TRANSFORM stubs PREPEND ${package}/)
add_custom_command(OUTPUT ${stubs} DEPENDS stoker_extension ${copies} write_stubs.py
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py
          ${CMAKE_CURRENT_BINARY_DIR}
  COMMENT "Writing the type stubs")
add_custom_target(stoker_python ALL DEPENDS ${stubs})

if(NOT SKBUILD)
  return()
endif()

# The wheel. pip puts NVIDIA's NVRTC and cuBLAS beside the package, where no loader would look.
function(stoker_install_in_wheel target folder to_site_packages)
  set(paths nvidia/cu13/lib nvidia/cuda_nvrtc/lib nvidia/cublas/lib)
  list(TRANSFORM paths PREPEND $ORIGIN/${to_site_packages}/)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${paths}")
  install(TARGETS ${target} DESTINATION ${folder} COMPONENT python)
endfunction()

stoker_install_in_wheel(stoker_extension stoker ..)
stoker_install_in_wheel(stoker_cli stoker/bin ../..)
if(TARGET ze_stoker)
  install(TARGETS ze_stoker DESTINATION stoker/lib COMPONENT python)
endif()
install(DIRECTORY ${package} DESTINATION . COMPONENT python FILES_MATCHING PATTERN *.pyi)
