# The install rules, in the components library, development and command.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stoker)
set(library_parts
  LIBRARY COMPONENT library NAMELINK_COMPONENT development ARCHIVE COMPONENT development)

install(TARGETS stoker EXPORT stoker ${library_parts}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT library)
install(DIRECTORY include/stoker TYPE INCLUDE COMPONENT development)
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
  set(pc_libs " -pthread -l${CMAKE_DL_LIBS}")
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
