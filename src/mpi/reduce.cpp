#include <cmath>
#include <cstdint>

#include "mpi/link.hpp"
#include "mpi/shards.hpp"

namespace stoker::mpi {
namespace {

constexpr std::array<std::string_view, 4> reduction_names{"sum", "prod", "min", "max"};

template <class T, Reduction reduction>
void combine(void* incoming, void* totals, int* count, MPI_Datatype* /*type*/) {
  const T* const from = static_cast<const T*>(incoming);
  T* const to = static_cast<T*>(totals);
  for (int at = 0, size = *count; at < size; ++at) {
    if constexpr (reduction == Reduction::sum) {
      to[at] = static_cast<T>(from[at] + to[at]);
    } else {
      const bool wins = reduction == Reduction::min ? from[at] < to[at] : from[at] > to[at];
      to[at] = wins || std::isnan(from[at]) ? from[at] : to[at];
    }
  }
}

/// Null where MPI's own operation is right. Its minimum and maximum may drop NaN, and Open MPI 4
/// saturates sums of narrow integers on CPUs with AVX.
MPI_User_function* own_function(DType dtype, Reduction reduction) {
  const bool is_double = dtype == DType::float64;
  if (is_float(dtype) && reduction == Reduction::min)
    return is_double ? combine<double, Reduction::min> : combine<float, Reduction::min>;
  if (is_float(dtype) && reduction == Reduction::max)
    return is_double ? combine<double, Reduction::max> : combine<float, Reduction::max>;
  if (is_integer(dtype) && reduction == Reduction::sum && size_of(dtype) <= 2) {
    return size_of(dtype) == 1 ? combine<std::uint8_t, Reduction::sum>
                               : combine<std::uint16_t, Reduction::sum>;
  }
  return nullptr;
}

MPI_Datatype mpi_type(DType dtype, Reduction reduction) {
  if (is_float(dtype)) return dtype == DType::float64 ? MPI_DOUBLE : MPI_FLOAT;
  // Unsigned arithmetic gives the same bits, and is defined to wrap.
  const bool compares = reduction == Reduction::min || reduction == Reduction::max;
  const std::array<MPI_Datatype, 4> with_sign{MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T};
  const std::array<MPI_Datatype, 4> without{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T};
  const int width = std::countr_zero(size_of(dtype));
  return compares && is_signed_integer(dtype) ? with_sign[width] : without[width];
}

/// The MPI_Op for a reduction.
class Combiner {
 public:
  Combiner(DType dtype, Reduction reduction) {
    const std::array<MPI_Op, 4> of_numbers{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
    const std::array<MPI_Op, 4> of_bool{MPI_LOR, MPI_LAND, MPI_LAND, MPI_LOR};
    handle_ = (dtype == DType::boolean ? of_bool : of_numbers)[static_cast<int>(reduction)];
    if (MPI_User_function* const function = own_function(dtype, reduction)) {
      check(MPI_Op_create(function, 1, &handle_), "all_reduce");
      is_own_ = true;
    }
  }
  Combiner(const Combiner&) = delete;
  Combiner& operator=(const Combiner&) = delete;
  ~Combiner() {
    if (is_own_) MPI_Op_free(&handle_);
  }

  MPI_Op handle() const { return handle_; }
  bool is_own() const { return is_own_; }

 private:
  MPI_Op handle_;
  bool is_own_ = false;
};

}  // namespace

Array Communicator::all_reduce(const Array& x, Reduction reduction) const {
  const Group& group = link_->group();
  const std::string_view name = reduction_names.at(static_cast<std::size_t>(reduction));
  check_alike("all_reduce", group.announce(fmt::format("all_reduce by {}", name), x), 0);
  const bool widens = is_float(x.dtype()) && size_of(x.dtype()) == 2;
  const DType dtype = widens ? DType::float32 : x.dtype();
  std::optional<Combiner> combiner;
  Array from;
  Array to;
  group.together("all_reduce", [&] {
    combiner.emplace(dtype, reduction);
    from = link_->ready(widens ? x.astype(dtype) : x);
    to = link_->allocate(x.shape(), dtype);
  });
  const auto call = [&](const Piece& piece, void* source, void* target) {
    return MPI_Allreduce(source, target, static_cast<int>(piece.whole.size / size_of(dtype)),
                         mpi_type(dtype, reduction), combiner->handle(), group.handle());
  };
  const std::array bytes{bytes_of(x.shape(), dtype)};
  link_->move({"all_reduce", link_->pieces(bytes), {from}, {to}, call, combiner->is_own()});
  if (widens) group.together("all_reduce", [&] { to = to.astype(x.dtype()); });
  return to;
}

}  // namespace stoker::mpi
