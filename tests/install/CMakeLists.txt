# The routes that need no second build. `routes.sh all` takes the others.
add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/routes.sh quick ${PROJECT_BINARY_DIR})
set_tests_properties(install PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})

# A static build links its objects once more, to see what a shared one would export.
set(shared stoker)
if(NOT BUILD_SHARED_LIBS)
  set(shared stoker_shared)
  stoker_link_layers(stoker_shared SHARED)
endif()
add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:${shared}>
         $<TARGET_FILE:stoker_static>)

add_executable(shared_consumer consumer/main.cpp)
target_link_libraries(shared_consumer PRIVATE ${shared})
target_compile_options(shared_consumer PRIVATE -O0 -fvisibility=hidden)
add_test(NAME shared COMMAND shared_consumer)

# The command uses much of the interface, so linking it finds what is not exported.
add_executable(shared_command $<TARGET_OBJECTS:stoker_cli> $<TARGET_OBJECTS:stoker_commands>)
target_link_libraries(shared_command PRIVATE ${shared} fmt::fmt ${CMAKE_DL_LIBS})
