# CPack's Debian packages: stoker, and stoker-mpi if that is built.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT "The Stoker authors")
endif()
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# With this, dpkg-shlibdeps finds the core library when it looks at libstoker_mpi.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

set(CPACK_COMPONENTS_ALL library development command)
foreach(component IN ITEMS LIBRARY DEVELOPMENT COMMAND)
  set(CPACK_COMPONENT_${component}_GROUP core)
endforeach()
set(CPACK_DEBIAN_CORE_PACKAGE_NAME stoker)
set(CPACK_DEBIAN_CORE_DESCRIPTION
    "The C++20 library with its headers, the stoker command, and its Level Zero driver.")
# What is opened at run time, which dpkg-shlibdeps cannot see.
set(opened "ocl-icd-libopencl1 | libopencl1")
if(LEVEL_ZERO_INCLUDE_DIR)
  string(APPEND opened ", libze1")
endif()
set(CPACK_DEBIAN_CORE_PACKAGE_DEPENDS ${opened})
if(needs_fmt)
  string(APPEND CPACK_DEBIAN_CORE_PACKAGE_DEPENDS ", libfmt-dev")
endif()
set(CPACK_DEBIAN_CORE_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")

if(TARGET stoker_mpi)
  list(APPEND CPACK_COMPONENTS_ALL mpi)
  set(CPACK_DEBIAN_MPI_PACKAGE_NAME stoker-mpi)
  set(CPACK_DEBIAN_MPI_DESCRIPTION "Collectives on arrays, and a sharded matmul, over MPI.")
  set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS
      "stoker (= ${PROJECT_VERSION}), mpi-default-dev, mpi-default-bin")
endif()

include(CPack)
