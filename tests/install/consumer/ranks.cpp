#include <cstdio>
#include <stoker/mpi.hpp>

int main() {
  stoker::mpi::run([](const stoker::mpi::Communicator& world) {
    const stoker::Array one = stoker::asarray(world.device(), std::vector{1});
    if (world.all_reduce(one).to_vector<int>()[0] != world.size()) throw std::logic_error("WRONG");
    if (world.rank() == 0) std::printf("all_reduce is right on %d ranks\n", world.size());
  });
}
