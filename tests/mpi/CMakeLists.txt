add_executable(mpi_tests collectives_test.cpp failures_test.cpp main.cpp ../support/testing.cpp)
target_include_directories(mpi_tests PRIVATE ..)
if(BUILD_SHARED_LIBS)
  # The library hides it.
  target_sources(mpi_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/mpi/pieces.cpp)
endif()
target_compile_definitions(mpi_tests PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(mpi_tests PRIVATE stoker::mpi stoker_internal GTest::gtest)
target_compile_options(mpi_tests PRIVATE -O0)

# Open MPI needs leave to run in a container, and with more ranks than cores.
set(STOKER_MPI_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
set(STOKER_MPI_ENVIRONMENT ${STOKER_MPI_ENVIRONMENT} PARENT_SCOPE)
set(mpirun ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4 $<TARGET_FILE:mpi_tests>)

# With two devices, so that the ranks differ in theirs.
add_test(NAME mpi COMMAND ${mpirun})
set_tests_properties(mpi PROPERTIES TIMEOUT 300 PROCESSORS 2
  ENVIRONMENT "${STOKER_MPI_ENVIRONMENT};POCL_DEVICES=pthread pthread")

# On the CPU made to look like a GPU, where all is staged. Nothing here compiles a kernel.
add_test(NAME mpi_plain_gpu COMMAND ${mpirun} --gtest_filter=*MovesEveryType*:*Waits*)
set_tests_properties(mpi_plain_gpu PROPERTIES TIMEOUT 300 ENVIRONMENT
  "${STOKER_MPI_ENVIRONMENT};OPENCL_LAYERS=$<TARGET_FILE:plain_gpu_layer>;STOKER_DEVICE=opencl")

add_test(NAME mpi_ending COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ending.sh ${mpirun})
set_tests_properties(mpi_ending PROPERTIES ENVIRONMENT "${STOKER_MPI_ENVIRONMENT}")
