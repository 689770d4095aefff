// Times the sharded matmul beside its two halves, to show how much of the transfer it hides.
//
//   mpirun -n 4 mpi_overlap M K N

#include <algorithm>
#include <cstdio>
#include <stoker/mpi.hpp>
#include <stoker/stoker.hpp>
#include <string>

namespace sk = stoker;

namespace {

constexpr int rounds = 7;

struct Contestant {
  const char* name;
  std::function<sk::Array()> run;
  std::vector<double> seconds{};
};

double time_on_all_ranks(const sk::Device& device, const std::function<sk::Array()>& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  device.wait();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

void measure(const sk::mpi::Communicator& world, std::size_t m, std::size_t k, std::size_t n) {
  const sk::Device device = world.device();
  const auto own_rows = [&](const sk::Array& whole) {
    return whole.slice(0, sk::mpi::shard(whole.shape()[0], world.rank(), world.size())).copy();
  };
  const sk::Array a = own_rows(sk::normal(device, {m, k}, 1));
  const sk::Array whole_b = sk::normal(device, {k, n}, 2);
  const sk::Array b = own_rows(whole_b);

  const sk::Array expected = sk::matmul(a, whole_b);
  const sk::Array error = sk::max(sk::abs(world.matmul(a, b) - expected)) / sk::max(expected);
  const float worst = world.all_reduce(error, sk::mpi::Reduction::max).to_vector<float>()[0];
  if (!(worst < 1e-5F)) throw std::runtime_error("the error is " + std::to_string(worst));

  std::vector<Contestant> contestants{
      {"transfer alone", [&] { return world.all_gather(b); }},
      {"compute alone", [&] { return sk::matmul(a, whole_b); }},
      {"one after the other", [&] { return sk::matmul(a, world.all_gather(b)); }},
      {"overlapped, 4 panels", [&] { return world.matmul(a, b, {.panels = 4}); }},
      {"overlapped, 8 panels", [&] { return world.matmul(a, b, {.panels = 8}); }}};
  for (int round = 0; round < rounds; ++round) {
    for (Contestant& next : contestants)
      next.seconds.push_back(time_on_all_ranks(device, next.run));
  }
  if (world.rank() != 0) return;
  std::printf("%zu x %zu x %zu on %d ranks, %s, %s; %.1e from one device's result\n", m, k, n,
              world.size(), device.id().c_str(), world.is_direct() ? "direct" : "staged", worst);
  for (Contestant& next : contestants) {
    std::ranges::sort(next.seconds);
    std::printf("%-21s median %8.1f ms, best %8.1f ms\n", next.name, next.seconds[rounds / 2] * 1e3,
                next.seconds[0] * 1e3);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: mpirun -n RANKS mpi_overlap M K N\n");
    return 2;
  }
  sk::mpi::run([&](const sk::mpi::Communicator& world) {
    measure(world, std::stoul(argv[1]), std::stoul(argv[2]), std::stoul(argv[3]));
  });
}
