# A library of its own, over the public headers, so that the core never links MPI.
add_library(stoker_mpi
  collectives.cpp communicator.cpp group.cpp link.cpp matmul.cpp pieces.cpp reduce.cpp shards.cpp)
add_library(stoker::mpi ALIAS stoker_mpi)
stoker_make_public(stoker_mpi)
target_link_libraries(stoker_mpi PUBLIC stoker MPI::MPI_CXX
                                 PRIVATE $<BUILD_INTERFACE:stoker_internal>)
# MPI's C++ bindings are gone from the standard, and would need a library of their own.
target_compile_definitions(stoker_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set_target_properties(stoker_mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH $ORIGIN)
