#include <cstdio>
#include <cstdlib>

#include "mpi/link.hpp"

namespace stoker::mpi {
namespace {

[[noreturn]] void end_job(const char* message) {
  int rank = 0;
  if (!has_ended()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::fprintf(stderr, "rank %d: %s\n", rank, message);
  std::fflush(nullptr);
  if (!has_ended()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

Communicator::Communicator(MPI_Comm ranks, const CommunicatorOptions& options)
    : link_(std::make_shared<const Link>(ranks, options)) {}

int Communicator::rank() const { return link_->group().rank(); }
int Communicator::size() const { return link_->group().size(); }
Device Communicator::device() const { return link_->device(); }
bool Communicator::is_direct() const { return link_->is_direct(); }

void run(const std::function<void(const Communicator&)>& body, const CommunicatorOptions& options) {
  if (has_ended()) refuse("run: MPI has ended and cannot start again; call run once");
  const bool starts_mpi = !has_started();
  if (starts_mpi) {
    int provided = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "run");
  }
  // It outlives the handlers, since freeing a communicator may wait for the other ranks.
  std::optional<Communicator> world;
  try {
    body(world.emplace(MPI_COMM_WORLD, options));
    world->device().wait();
    world->link_->group().announce("the end of run");
  } catch (const std::exception& error) {
    end_job(error.what());
  } catch (...) {
    end_job("something that is no std::exception was thrown");
  }
  world.reset();
  if (starts_mpi) check(MPI_Finalize(), "run");
}

}  // namespace stoker::mpi
