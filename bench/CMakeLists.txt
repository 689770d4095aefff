# The peers are opened at run time, so none is needed to build or start it.
add_executable(race blas.cpp launch_races.cpp main.cpp matmul_race.cpp memory_races.cpp race.cpp
                    raw_driver.cpp)
target_link_libraries(race PRIVATE stoker fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(race PRIVATE
  STOKER_TRITON_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures/triton")
if(LEVEL_ZERO_INCLUDE_DIR)
  target_sources(race PRIVATE raw_level_zero.cpp)
  target_include_directories(race SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
  target_compile_definitions(race PRIVATE STOKER_HAS_LEVEL_ZERO)
endif()

if(TARGET stoker::mpi)
  add_executable(mpi_overlap mpi_overlap.cpp)
  target_link_libraries(mpi_overlap PRIVATE stoker::mpi)
  target_compile_options(mpi_overlap PRIVATE -O0)
  target_compile_definitions(mpi_overlap PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
