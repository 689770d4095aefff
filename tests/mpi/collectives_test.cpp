#include <cmath>
#include <limits>
#include <thread>

#include "mpi/pieces.hpp"
#include "ranks.hpp"

namespace {

using sk::DType;
using sk::mpi::Communicator;
using sk::mpi::Reduction;

/// The default, one that cuts even small arrays into many pieces, and where MPI can use the
/// device's addresses, one that does the opposite of the default.
const std::vector<Communicator>& every_route() {
  static const std::vector<Communicator> routes = [] {
    std::vector<Communicator> all{world(), Communicator(MPI_COMM_WORLD, {.piece_bytes = 200})};
    const sk::DeviceProperties& device = world().device().properties();
    if (world().is_direct() || (device.type == sk::DeviceType::cpu && !device.emulated)) {
      all.emplace_back(MPI_COMM_WORLD, sk::mpi::CommunicatorOptions{.direct = !world().is_direct(),
                                                                    .piece_bytes = 200});
    }
    return all;
  }();
  return routes;
}

void expect_moves(const Communicator& ranks, const sk::Array& whole, const std::vector<int>& rows) {
  const int root = 2;
  const sk::Array own = own_rows(whole, rows);
  const sk::Array on_root = ranks.rank() == root ? whole : sk::Array{};
  EXPECT_TRUE(same(ranks.broadcast(on_root, root), whole));
  EXPECT_TRUE(same(ranks.scatter(on_root, root, rows[ranks.rank()]), own));
  EXPECT_TRUE(same(ranks.all_gather(own), whole));
  const sk::Array gathered = ranks.gather(own, root);
  EXPECT_TRUE(ranks.rank() == root ? same(gathered, whole)
                                   : testing::AssertionResult(gathered.is_null()));
}

TEST(Mpi, MovesEveryTypeInEvenUnevenAndEmptyShards) {
  for (const Communicator& ranks : every_route()) {
    for (const DType dtype : {DType::boolean, DType::bfloat16, DType::float32, DType::uint64}) {
      for (const std::vector<int>& rows :
           {std::vector{3, 3, 3, 3}, {1, 9, 0, 2}, {0, 0, 0, 12}, {12, 0, 0, 0}}) {
        expect_moves(ranks, noise({12, 3, 5}, dtype), rows);
      }
    }
    expect_moves(ranks, noise({0, 3}, DType::int8), {0, 0, 0, 0});
    expect_moves(ranks, noise({5, 0}, DType::int8), {1, 2, 0, 2});
    EXPECT_TRUE(
        same(ranks.broadcast(noise({}, DType::int32, ranks.rank())), noise({}, DType::int32, 0)));
  }
  expect_moves(world(), noise({1001, 1000}, DType::int8), {400, 1, 300, 300});
}

TEST(Mpi, MovesStridedViews) {
  const sk::Array backwards = noise({10, 7}, DType::int32).transpose().slice(0, {.step = -1});
  for (const Communicator& ranks : every_route()) expect_moves(ranks, backwards, {2, 1, 4, 0});
}

TEST(Mpi, ScattersEvenlyByDefault) {
  const sk::Array ten = noise({10, 2}, DType::int16);
  EXPECT_TRUE(same(world().scatter(ten), own_rows(ten, {3, 3, 2, 2})));
  EXPECT_TRUE(same(world().scatter(ten), ten.slice(0, sk::mpi::shard(10, world().rank(), 4))));
  const sk::Array two = noise({2}, DType::int16);
  EXPECT_TRUE(same(world().scatter(two), own_rows(two, {1, 1, 0, 0})));
}

TEST(Mpi, WaitsForAWriterOnAnotherQueue) {
  for (const Communicator& ranks : every_route()) {
    const sk::Array x = sk::asarray(ranks.device(), std::array{0});
    const sk::Queue other = ranks.device().create_queue();
    const sk::HostEvent gate;
    other.wait_for(gate);
    other.write(x.buffer(), std::array{7});
    const std::jthread opener([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      gate.signal();
    });
    EXPECT_EQ(ranks.all_gather(x).to_vector<int>(), std::vector(4, 7));
  }
}

/// Integers are combined as int64 or uint64, which wrap as the narrower types do.
Bytes reduced_on_host(const sk::Shape& shape, DType dtype, Reduction reduction) {
  const std::size_t width = sk::size_of(dtype);
  const auto order = [&](std::uint64_t bits) {
    return sk::is_signed_integer(dtype) ? bits ^ (std::uint64_t{1} << (8 * width - 1)) : bits;
  };
  Bytes totals = contents(noise(shape, dtype, 0));
  for (int rank = 1; rank < 4; ++rank) {
    const Bytes values = contents(noise(shape, dtype, rank));
    for (std::size_t at = 0; at < totals.size(); at += width) {
      std::uint64_t a = 0;
      std::uint64_t b = 0;
      std::memcpy(&a, &totals[at], width);
      std::memcpy(&b, &values[at], width);
      const bool less = order(a) < order(b);
      const std::array results{dtype == DType::boolean ? a | b : a + b, a * b, less ? a : b,
                               less ? b : a};
      std::memcpy(&totals[at], &results[static_cast<int>(reduction)], width);
    }
  }
  return totals;
}

constexpr std::array reductions{Reduction::sum, Reduction::prod, Reduction::min, Reduction::max};

TEST(Mpi, ReducesBoolAndWrapsEveryInteger) {
  const sk::Shape shape{3, 333};
  for (auto dtype = DType::boolean; !sk::is_float(dtype);
       dtype = DType(static_cast<int>(dtype) + 1)) {
    for (const Reduction reduction : reductions) {
      const Bytes expected = reduced_on_host(shape, dtype, reduction);
      for (const Communicator& ranks : every_route()) {
        EXPECT_TRUE(contents(ranks.all_reduce(noise(shape, dtype, ranks.rank()), reduction)) ==
                    expected)
            << sk::name_of(dtype) << " " << static_cast<int>(reduction);
      }
    }
  }
}

template <class T>
void expect_float_reductions() {
  // Each rank has the NaN of one column, and the last column has none.
  std::vector<T> own(5, static_cast<T>(world().rank()) - T{1.5});
  own[world().rank()] = std::numeric_limits<T>::quiet_NaN();
  const std::array<T, 4> expected{0, 0.5625, -1.5, 1.5};
  for (const Communicator& ranks : every_route()) {
    for (const Reduction reduction : reductions) {
      const sk::Array result = ranks.all_reduce(sk::asarray(ranks.device(), own), reduction);
      const std::vector<T> found = result.to_vector<T>();
      for (int column = 0; column < 4; ++column) EXPECT_TRUE(std::isnan(found[column]));
      EXPECT_EQ(found[4], expected[static_cast<int>(reduction)]);
    }
  }
}

TEST(Mpi, ReducesFloatsAndKeepsNaN) {
  expect_float_reductions<float>();
  expect_float_reductions<double>();
  EXPECT_EQ(world().all_reduce(sk::empty(world().device(), {0, 2})).shape(), sk::Shape(0, 2));
}

TEST(Mpi, SumsSixteenBitFloatsAsOneDeviceDoes) {
  // In 16 bits, 2048 + 1 and 256 + 1 would each round back down.
  for (const auto& [dtype, large] : {std::pair{DType::float16, 2048.f}, {DType::bfloat16, 256.f}}) {
    const sk::Array all =
        sk::asarray(world().device(), std::array{large, 1.f, 1.f, 1.f}, {4, 1}).astype(dtype);
    const sk::Array total = world().all_reduce(all.at(world().rank()));
    EXPECT_EQ(total.dtype(), dtype);
    EXPECT_EQ(total.astype(DType::float32).to_vector<float>()[0], large + 4);
  }
}

/// Small integers, whose products are exact on every path.
sk::Array small_integers(const sk::Shape& shape, std::uint64_t seed) {
  const Bytes bytes = contents(noise(shape, DType::uint8, seed));
  std::vector<float> values(bytes.size());
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = static_cast<float>(bytes[at]) - 99;
  return sk::asarray(world().device(), values, shape);
}

TEST(Mpi, AShardedProductIsTheSingleDeviceOne) {
  const sk::Array a = small_integers({70, 50}, 1);
  const sk::Array b = small_integers({50, 1100}, 2);
  const sk::Array expected = sk::matmul(a, b);
  const Communicator small_pieces(MPI_COMM_WORLD, {.piece_bytes = 16'000});
  for (const std::vector<int>& rows : {std::vector{18, 18, 17, 17}, {40, 0, 21, 9}}) {
    for (const std::vector<int>& depths : {std::vector{13, 13, 12, 12}, {0, 43, 0, 7}}) {
      const sk::Array own_a = own_rows(a, rows);
      const sk::Array own_b = own_rows(b, depths);
      EXPECT_TRUE(same(world().all_gather(world().matmul(own_a, own_b)), expected));
      EXPECT_TRUE(same(small_pieces.matmul(own_a, own_b), own_rows(expected, rows)));
      EXPECT_TRUE(same(world().matmul(own_a, own_b, {.panels = 1}), own_rows(expected, rows)));
    }
  }
  const sk::Device device = world().device();
  EXPECT_TRUE(same(world().matmul(sk::empty(device, {2, 0}), sk::empty(device, {0, 300})),
                   sk::asarray(device, std::vector<float>(600), {2, 300})));
  EXPECT_EQ(world().matmul(sk::empty(device, {2, 4}), sk::empty(device, {1, 0})).shape(),
            sk::Shape(2, 0));
}

TEST(Mpi, RanksOnANodeTakeTurnsAtItsDevices) {
  std::vector<sk::Device> alike = sk::devices();
  std::erase_if(alike, [](const sk::Device& device) {
    return device.backend() != world().device().backend() ||
           device.properties().name != world().device().properties().name;
  });
  EXPECT_EQ(world().device().id(), alike[world().rank() % alike.size()].id());

  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, 0, &pair);
  const Communicator two(pair, {.device = alike[0]});
  MPI_Comm_free(&pair);
  const int first = world().rank() % 2;
  EXPECT_EQ(two.all_gather(sk::asarray(alike[0], std::array{world().rank()})).to_vector<int>(),
            (std::vector{first, first + 2}));
}

TEST(Mpi, PiecesCoverShardsPastFourGibibytes) {
  const std::size_t limit = std::size_t{1} << 30;
  const std::array<std::size_t, 5> shards{5 * limit + 3, 0, limit / 2, limit / 2, 2 * limit};
  for (int rank = 0; rank < 5; ++rank) {
    std::size_t whole = 0;
    std::size_t own = 0;
    for (const sk::mpi::Piece& piece : sk::mpi::cut_into_pieces(shards, rank, limit)) {
      EXPECT_EQ(piece.whole.start, whole);
      EXPECT_LE(piece.whole.size, limit);
      EXPECT_EQ(piece.own.start, piece.own.size == 0 ? 0 : own);
      whole += piece.whole.size;
      own += piece.own.size;
    }
    EXPECT_EQ(whole, 8 * limit + 3);
    EXPECT_EQ(own, shards[rank]);
  }
}

TEST(Mpi, StripesHaveEveryRankSendAtOnce) {
  const std::vector<std::size_t> shards{50, 0, 20, 25};
  const auto pieces = sk::mpi::cut_into_stripes(shards, 3, 30);
  ASSERT_EQ(pieces.size(), 4);
  EXPECT_EQ(pieces[1].counts, (std::vector{10, 0, 10, 10}));
  EXPECT_EQ(pieces[1].places, (std::vector{10, 50, 60, 80}));
  EXPECT_EQ(pieces[2].counts, (std::vector{15, 0, 0, 5}));
  EXPECT_EQ(pieces[2].own, (sk::mpi::ByteRange{20, 5}));
  EXPECT_EQ(pieces[3].whole, (sk::mpi::ByteRange{35, 15}));
  EXPECT_TRUE(pieces[3].counts.empty());
}

TEST(Mpi, MovesMoreThanTwoToThe31Elements) {
  if (std::getenv("STOKER_TEST_LARGE") == nullptr)
    GTEST_SKIP() << "it needs 20 GB; set STOKER_TEST_LARGE";
  const std::ptrdiff_t size = (std::ptrdiff_t{1} << 31) + 5;
  const auto tail = [](const sk::Array& x) { return x.slice(0, {-4}).to_vector<std::int8_t>(); };
  const int rank = world().rank();
  const sk::Array all =
      world().all_gather(sk::full(world().device(), {rank == 0 ? size : 1}, rank + 1, DType::int8));
  EXPECT_EQ(all.size(), size + 3);
  EXPECT_EQ(tail(all), (std::vector<std::int8_t>{1, 2, 3, 4}));
  EXPECT_EQ(tail(world().all_reduce(all)), (std::vector<std::int8_t>{4, 8, 12, 16}));
}

}  // namespace
