add_subdirectory(cuda/compiler)
