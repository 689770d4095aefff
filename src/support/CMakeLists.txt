stoker_add_layer(support
  copy_memory.cpp error.cpp files.cpp hash.cpp process.cpp program.cpp shared_library.cpp text.cpp
  workers.cpp)
target_include_directories(stoker_support SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
