// Runs the tests on four ranks, or one of the failing jobs that ending.sh names.

#include <cstdio>
#include <stdexcept>

#include "ranks.hpp"

namespace {

const sk::mpi::Communicator* current = nullptr;

void fail_on_one_rank(std::string_view scenario) {
  if (scenario.ends_with("own_mpi")) MPI_Init(nullptr, nullptr);
  sk::mpi::run([&](const sk::mpi::Communicator& ranks) {
    if (ranks.rank() == 2 && scenario == "returns_early") return;
    if (ranks.rank() == 2) throw std::runtime_error("the disk is full");
    ranks.all_gather(sk::empty(ranks.device(), {1}));
  });
}

}  // namespace

const sk::mpi::Communicator& world() { return *current; }

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) {
    fail_on_one_rank(argv[1]);
    return 0;
  }
  const auto make = [] { sk::mpi::Communicator{MPI_COMM_WORLD}; };
  bool passed = refuses({"MPI_Init"}, make);

  // As a program that starts MPI itself, and keeps a Communicator past the end.
  MPI_Init(&argc, &argv);
  std::optional<sk::mpi::Communicator> kept;
  sk::mpi::run([&](const sk::mpi::Communicator& ranks) {
    if (ranks.size() != 4) throw std::runtime_error("start the tests with mpirun -n 4");
    current = &kept.emplace(ranks);
    std::printf("rank %d is on %s, %s\n", ranks.rank(), ranks.device().id().c_str(),
                ranks.is_direct() ? "direct" : "staged");
    passed = RUN_ALL_TESTS() == 0 && passed;
  });
  MPI_Finalize();
  passed = passed && refuses({"MPI_Finalize"}, [&] { kept->all_gather({}); });
  return passed ? 0 : 1;
}
