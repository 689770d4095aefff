# Outside this tree, put find_package(stoker REQUIRED) before these lines.
add_executable(own_kernel own_kernel.cpp)
target_link_libraries(own_kernel PRIVATE stoker::stoker)
