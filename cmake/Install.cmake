include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stoker)
install(TARGETS stoker EXPORT stoker)
install(DIRECTORY include/stoker TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT stoker NAMESPACE stoker:: FILE stoker-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(stoker-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/stoker-config.cmake ${PROJECT_BINARY_DIR}/stoker-config-version.cmake
        DESTINATION ${package_dir})
