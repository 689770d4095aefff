# The install rules, in the components library, development, command and mpi.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stoker)

install(TARGETS stoker EXPORT stoker
        LIBRARY COMPONENT library NAMELINK_COMPONENT development ARCHIVE COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT library)
install(DIRECTORY include/stoker TYPE INCLUDE COMPONENT development PATTERN mpi.hpp EXCLUDE)
install(EXPORT stoker NAMESPACE stoker:: FILE stoker-targets.cmake DESTINATION ${package_dir}
        COMPONENT development)

if(TARGET stoker_cli)
  install(TARGETS stoker_cli COMPONENT command)
endif()
if(TARGET ze_stoker)
  install(TARGETS ze_stoker LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT command)
endif()

# A static library leaves its users to link what it needs.
set(needs_fmt OFF)
set(pc_requires "")
set(pc_libs "")
if(NOT BUILD_SHARED_LIBS)
  set(pc_libs " -lpthread -l${CMAKE_DL_LIBS}")
  if(NOT TARGET stoker_private_fmt)
    set(needs_fmt ON)
    set(pc_requires fmt)
  endif()
endif()

configure_file(cmake/stoker-config.cmake.in stoker-config.cmake @ONLY)
write_basic_package_version_file(stoker-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/stoker-config.cmake
              ${PROJECT_BINARY_DIR}/stoker-config-version.cmake
        DESTINATION ${package_dir} COMPONENT development)

# The paths are relative to the file, so that they hold under any --prefix.
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/stoker.pc.in stoker.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/stoker.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)

if(TARGET stoker_mpi)
  install(TARGETS stoker_mpi EXPORT stoker-mpi COMPONENT mpi)
  install(FILES include/stoker/mpi.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/stoker COMPONENT mpi)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}-mpi RENAME copyright COMPONENT mpi)
  install(EXPORT stoker-mpi NAMESPACE stoker:: FILE stoker-mpi-targets.cmake
          DESTINATION ${package_dir} COMPONENT mpi)
  configure_file(cmake/stoker-mpi.pc.in stoker-mpi.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/stoker-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT mpi)
endif()
