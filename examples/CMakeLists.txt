# Outside this tree, put find_package(stoker REQUIRED) before these lines.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE stoker::stoker)
endforeach()
