#pragma once

// How ranks come to know the same facts, so that they all go on or all throw.

#include <fmt/core.h>

#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "stoker/error.hpp"
#include "stoker/mpi.hpp"

namespace stoker::mpi {

/// Throws for any status but MPI_SUCCESS.
void check(int status, std::string_view operation);

/// bad_input, which a shared core keeps to itself.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorCode::bad_input, fmt::vformat(format, fmt::make_format_args(args...)));
}

bool has_started();
bool has_ended();

/// What a rank brings to a call. It travels as bytes.
struct Offer {
  /// The call, with the arguments that all ranks must share.
  std::array<char, 96> call{};
  bool has_array = false;
  DType dtype{};
  Shape shape;
  /// Those that it asks of a scatter.
  std::optional<std::size_t> rows;
};

/// Stoker's duplicate of a communicator.
class Group {
 public:
  explicit Group(MPI_Comm ranks);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  /// The rank among those that share this machine. All must call it.
  int place_on_node() const;

  /// Begins a call, and returns every rank's offer. Throws unless all gave the same `call`.
  std::vector<Offer> announce(std::string_view call, const Array& x = {},
                              std::optional<std::size_t> rows = {}) const;

  /// Runs this rank's part of a step. If it throws on any rank, all throw the first one's error.
  void together(std::string_view operation, const std::function<void()>& part) const;

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace stoker::mpi
