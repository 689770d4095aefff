#include "mpi/group.hpp"

#include <new>
#include <string>
#include <type_traits>

namespace stoker::mpi {
namespace {

static_assert(std::is_trivially_copyable_v<Offer>);

std::optional<Error> failure_of(const std::function<void()>& part) {
  try {
    part();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorCode::out_of_memory, "the host is out of memory");
  } catch (const std::exception& error) {
    return Error(ErrorCode::system, error.what());
  }
}

}  // namespace

void check(int status, std::string_view operation) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(ErrorCode::system, fmt::format("{}: MPI reports {}", operation, text.data()));
}

bool has_started() {
  int flag = 0;
  MPI_Initialized(&flag);
  return flag != 0;
}

bool has_ended() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

Group::Group(MPI_Comm ranks) {
  if (!has_started() || has_ended()) {
    refuse("Communicator: MPI is not running; call MPI_Init first, or use stoker::mpi::run");
  }
  int is_inter = 0;
  if (ranks != MPI_COMM_NULL) check(MPI_Comm_test_inter(ranks, &is_inter), "Communicator");
  if (ranks == MPI_COMM_NULL || is_inter != 0) {
    refuse("Communicator: it got {}; give one group of ranks, such as MPI_COMM_WORLD",
           is_inter != 0 ? "an intercommunicator" : "MPI_COMM_NULL");
  }
  check(MPI_Comm_dup(ranks, &handle_), "Communicator");
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Group::~Group() {
  if (!has_ended()) MPI_Comm_free(&handle_);
}

int Group::place_on_node() const {
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node),
        "Communicator");
  int place = 0;
  MPI_Comm_rank(node, &place);
  MPI_Comm_free(&node);
  return place;
}

std::vector<Offer> Group::announce(std::string_view call, const Array& x,
                                   std::optional<std::size_t> rows) const {
  if (has_ended()) refuse("{}: MPI has ended; call this before MPI_Finalize", call);
  Offer own{.has_array = !x.is_null(), .dtype = x.dtype(), .shape = x.shape(), .rows = rows};
  call.copy(own.call.data(), own.call.size() - 1);
  std::vector<Offer> offers(size_);
  check(MPI_Allgather(&own, sizeof own, MPI_BYTE, offers.data(), sizeof own, MPI_BYTE, handle_),
        call);
  for (int other = 1; other < size_; ++other) {
    if (offers[other].call == offers[0].call) continue;
    refuse("mpi: rank 0 is at {}, but rank {} is at {}; make the same calls on every rank",
           offers[0].call.data(), other, offers[other].call.data());
  }
  return offers;
}

void Group::together(std::string_view operation, const std::function<void()>& part) const {
  const std::optional<Error> failure = failure_of(part);
  int first = failure ? rank_ : size_;
  check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, handle_), operation);
  if (first == size_) return;

  std::string message = failure ? failure->what() : "";
  std::array<int, 2> code_and_size{failure ? static_cast<int>(failure->code()) : 0,
                                   static_cast<int>(message.size())};
  check(MPI_Bcast(code_and_size.data(), 2, MPI_INT, first, handle_), operation);
  const auto [code, size] = code_and_size;
  message.resize(size);
  check(MPI_Bcast(message.data(), size, MPI_CHAR, first, handle_), operation);
  throw Error(static_cast<ErrorCode>(code),
              fmt::format("{}: on rank {}: {}", operation, first, message));
}

}  // namespace stoker::mpi
