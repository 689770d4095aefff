// In each of these, every rank must get the error, and the next call must work.

#include "ranks.hpp"

namespace {

class MpiFailure : public testing::Test {
 protected:
  void TearDown() override {
    const sk::Array one = sk::asarray(device, std::array{1});
    EXPECT_EQ(ranks.all_reduce(one).to_vector<int>()[0], 4);
  }

  /// An array that is another on rank 2.
  sk::Array odd(const sk::Shape& shape, sk::DType dtype = sk::DType::float32) const {
    return is_odd ? sk::empty(device, shape, dtype) : x;
  }

  const sk::mpi::Communicator& ranks = world();
  const sk::Device device = ranks.device();
  const bool is_odd = ranks.rank() == 2;
  const sk::Array x = sk::empty(device, {2, 8});
};

TEST_F(MpiFailure, RanksDisagreeOnTheArray) {
  EXPECT_TRUE(refuses({"rank 2", "(2, 8)", "(2, 9)"}, [&] { ranks.all_gather(odd({2, 9})); }));
  EXPECT_TRUE(refuses({"rank 2", "(16,)"}, [&] { ranks.gather(odd({16})); }));
  EXPECT_TRUE(refuses({"rank 2", "(3, 8)"}, [&] { ranks.all_reduce(odd({3, 8})); }));
  EXPECT_TRUE(refuses({"float32", "int32"}, [&] { ranks.gather(odd({2, 8}, sk::DType::int32)); }));
  EXPECT_TRUE(refuses({"rank 2 is null"}, [&] { ranks.all_gather(is_odd ? sk::Array{} : x); }));
  EXPECT_TRUE(refuses({"(9, 8)", "(8, 8)"}, [&] { ranks.matmul(x, odd({3, 8})); }));
}

TEST_F(MpiFailure, RanksDisagreeOnTheCall) {
  using sk::mpi::Reduction;
  EXPECT_TRUE(refuses({"gather to 0", "all_gather"},
                      [&] { is_odd ? ranks.all_gather(x) : ranks.gather(x); }));
  EXPECT_TRUE(refuses({"from 0", "from 1"}, [&] { ranks.broadcast(x, is_odd ? 1 : 0); }));
  EXPECT_TRUE(refuses({"sum", "max"},
                      [&] { ranks.all_reduce(x, is_odd ? Reduction::max : Reduction::sum); }));
  EXPECT_TRUE(refuses({"with rows", "without rows"},
                      [&] { is_odd ? ranks.scatter(x, 0, 2) : ranks.scatter(x); }));
  EXPECT_TRUE(refuses({"8 bytes", "16 bytes"}, [&] {
    sk::mpi::Communicator(MPI_COMM_WORLD, {.piece_bytes = is_odd ? 8U : 16U});
  }));
}

TEST_F(MpiFailure, AllGiveBadInput) {
  EXPECT_TRUE(refuses({"root is 4"}, [&] { ranks.gather(x, 4); }));
  EXPECT_TRUE(refuses({"root is -1"}, [&] { ranks.broadcast(x, -1); }));
  EXPECT_TRUE(refuses({"rank 0 is null"}, [&] { ranks.scatter({}); }));
  EXPECT_TRUE(refuses({"no rows"}, [&] { ranks.all_gather(sk::empty(device, {})); }));
  EXPECT_TRUE(refuses({"rank 2 asks for 1"}, [&] { ranks.scatter(x, 0, 1); }));
  EXPECT_TRUE(refuses({"rank 3 asks for 0"}, [&] { ranks.scatter(x, 0, 0); }));
  EXPECT_TRUE(refuses({"panels"}, [&] { ranks.matmul(x, x, {.panels = 0}); }));
  EXPECT_TRUE(refuses({"MPI_COMM_NULL"}, [] { sk::mpi::Communicator{MPI_COMM_NULL}; }));
  EXPECT_TRUE(refuses({"multiple of 8"},
                      [] { sk::mpi::Communicator(MPI_COMM_WORLD, {.piece_bytes = 12}); }));
  EXPECT_TRUE(refuses({"capture"}, [&] { device.queue().capture([&] { ranks.all_gather(x); }); }));
}

TEST_F(MpiFailure, AnArrayIsOnAnotherDevice) {
  std::vector<sk::Device> others = sk::devices();
  std::erase(others, device);
  if (others.empty()) GTEST_SKIP() << "there is one device";
  EXPECT_TRUE(refuses({"on rank 2", "Communicator::device()"},
                      [&] { ranks.all_gather(is_odd ? sk::empty(others[0], {2, 8}) : x); }));
}

TEST_F(MpiFailure, OneRankIsOutOfMemory) {
  const sk::Array large = sk::empty(device, {1 << 20});
  // On a GPU this refuses the staging buffers, and on a CPU the result.
  const sk::Pool pool = device.pool(sk::MemoryKind::host);
  const sk::mpi::Communicator staged(MPI_COMM_WORLD, {.direct = false});
  const std::size_t cap = pool.cap();
  pool.trim();
  if (is_odd) pool.set_cap(1 << 20);
  EXPECT_TRUE(fails_with(sk::ErrorCode::out_of_memory, {"all_gather: on rank 2"},
                         [&] { staged.all_gather(large); }));
  pool.set_cap(cap);
}

}  // namespace
