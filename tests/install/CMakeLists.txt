# A user's project, which the `install` test builds against the installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(stoker REQUIRED)
add_executable(own_kernel ../../examples/own_kernel.cpp)
target_link_libraries(own_kernel PRIVATE stoker::stoker)
