#include "reliability/workload.hpp"

#include <array>
#include <atomic>
#include <future>

namespace {

constexpr int factor = 3;

std::optional<sk::triton::Kernel> load_triton_add(const sk::Device& device) {
  const bool is_hopper = device.backend() == "cuda" && device.properties().architecture == "sm_90";
  if (!is_hopper && !device.accepts(sk::Language::spirv)) return std::nullopt;
  const std::string fixtures = STOKER_SOURCE_DIR "/tests/fixtures/triton/";
  return sk::triton::load(device, fixtures + (is_hopper ? "3.6" : "xpu-3.3"), "add_kernel");
}

}  // namespace

Workload::Workload(const sk::Queue& queue, sk::Kernel scale, sk::Buffer input, Attempt attempt)
    : device_(queue.device()),
      queue_(queue),
      scale_(std::move(scale)),
      input_(std::move(input)),
      attempt_(std::move(attempt)),
      triton_add_(load_triton_add(device_)) {}

std::span<const Workload::Step> Workload::steps() {
  static constexpr std::array all{Step{"transfers", &Workload::transfers},
                                  Step{"large transfers", &Workload::large_transfers, true},
                                  Step{"launches", &Workload::launches},
                                  Step{"a second queue", &Workload::second_queue, true},
                                  Step{"held work", &Workload::held_work},
                                  Step{"lists", &Workload::lists},
                                  Step{"arrays", &Workload::arrays},
                                  Step{"a Triton kernel", &Workload::triton_kernel},
                                  Step{"small writes", &Workload::small_writes}};
  return all;
}

sk::Buffer Workload::allocate(std::size_t ints, sk::MemoryKind kind) const {
  sk::Buffer buffer;
  attempt_([&] { buffer = queue_.allocate(ints * sizeof(int), {.kind = kind}); });
  return buffer;
}

void Workload::scale(const sk::Queue& queue, const sk::Buffer& to, const sk::Buffer& from,
                     int by) const {
  queue.launch(scale_, {.grid = {to.size() / sizeof(int) / 64}, .block = {64}}, to, from, by);
}

void Workload::expect(const sk::Buffer& buffer, const Ints& expected) const {
  Ints values(expected.size());
  attempt_([&] { queue_.read(values, buffer); });
  const auto [got, wanted] = std::ranges::mismatch(values, expected);
  EXPECT_TRUE(got == values.end()) << *got << " in place of " << *wanted << " at "
                                   << got - values.begin() << " of " << values.size();
}

void Workload::transfers() const {
  const sk::Buffer data = allocate();
  const sk::Buffer host = allocate(size, sk::MemoryKind::host);
  attempt_([&] { queue_.write(data, ramp(size, 5)); });
  attempt_([&] { queue_.copy(host, data); });
  attempt_([&] { EXPECT_TRUE(std::ranges::equal(host.host_span<int>(), ramp(size, 5))); });
  attempt_([&] { queue_.fill(data, 7); });
  expect(data, Ints(size, 7));
  attempt_([&] { queue_.fill(host, std::array{8, 9}); });
  expect(host.sub(host.size() - 3 * sizeof(int), 3 * sizeof(int)), {9, 8, 9});
}

// Each is staged in memory that goes back to the pool while the device has yet to read it.
void Workload::small_writes() const {
  static std::atomic<int> runs{0};
  constexpr std::size_t each = 4;
  const Ints values = ramp(3 * each, 1, ++runs);
  const sk::Buffer data = allocate(values.size());
  for (std::size_t first = 0; first < values.size(); first += each) {
    attempt_([&] {
      queue_.write(data.sub(first * sizeof(int), each * sizeof(int)),
                   std::span{values}.subspan(first, each));
    });
  }
  expect(data, values);
}

void Workload::large_transfers() const {
  static const Ints values = ramp(600'000);  // More than one piece.
  const sk::Buffer data = allocate(values.size());
  attempt_([&] { queue_.write(data, values); });
  expect(data, values);
}

void Workload::launches() const {
  const sk::Buffer first = allocate();
  const sk::Buffer second = allocate(size / 2);
  const sk::Buffer record = allocate(sk::timestamps_size / sizeof(int));
  attempt_([&] { scale(queue_, first, input_, factor); });
  attempt_([&] {
    queue_.launch(scale_, {.global = {size / 2}, .block = {64}, .timestamps = record}, second,
                  first.sub(second.size(), second.size()), 2);
  });
  expect(second, ramp(size / 2, 2 * factor, size * factor));
  attempt_([&] { EXPECT_NE(sk::read_timestamps(record)[0].start.count(), 0); });
}

void Workload::second_queue() const {
  std::optional<sk::Queue> other;
  attempt_([&] { other = device_.create_queue(); });
  const sk::Buffer first = allocate();
  const sk::Buffer second = allocate();
  attempt_([&] { scale(queue_, first, input_, factor); });
  attempt_([&] { scale(*other, second, first, 4); });
  const auto called = std::make_shared<std::promise<void>>();
  const std::future<void> call = called->get_future();
  attempt_([&] { other->event().on_complete([called] { called->set_value(); }); });
  other.reset();
  expect(second, ramp(size, 4 * factor));
  call.wait();
}

void Workload::held_work() const {
  const sk::Buffer data = allocate();
  attempt_([&] {
    const sk::HostEvent gate;
    queue_.wait_for(gate);
    scale(queue_, data, input_, 6);
    const sk::Event end = queue_.event();
    gate.signal();
    end.timestamp();
  });
  expect(data, ramp(size, 6));
}

void Workload::lists() const {
  const sk::Buffer from = allocate();
  const sk::Buffer to = allocate();
  std::optional<sk::CommandList> list;
  attempt_([&] {
    list = queue_.capture([&] {
      const sk::Buffer temporary = queue_.allocate(to.size());
      scale(queue_, temporary, from, factor);
      queue_.copy(to, temporary);
    });
  });
  for (const int round : {1, 2, 3}) {
    if (round == 3) attempt_([&] { list->set_argument(0, 2, 1); });
    attempt_([&] { scale(queue_, from, input_, round); });
    attempt_([&] { queue_.submit(*list); });
    expect(to, ramp(size, round == 3 ? round : round * factor));
  }
}

void Workload::arrays() const {
  // No recent run has had these values, so what was left in reused memory cannot pass for them.
  static std::atomic<unsigned> runs{0};
  const auto shift = static_cast<float>(++runs % 1000);
  using Floats = std::vector<float>;
  sk::Array x;
  sk::Array indices;
  sk::Array product;
  sk::Array row;
  sk::Array total;
  attempt_([&] { x = sk::asarray(device_, Floats{0, 1, 2, 3}, {2, 2}); });
  attempt_([&] { indices = sk::asarray(device_, Ints{1}); });
  attempt_([&] { x = x + shift; });
  attempt_([&] { product = sk::matmul(x, x); });
  attempt_([&] { row = sk::take(product, indices, {.axis = 0}); });
  attempt_([&] { total = sk::sum(row); });
  attempt_([&] {
    const auto shown = [](const sk::Array& array) {
      return testing::PrintToString(array.to_vector<float>());
    };
    const float expected = (shift + 2) * (2 * shift + 1) + (shift + 3) * (2 * shift + 5);
    EXPECT_EQ(total.to_vector<float>(), Floats{expected})
        << "from " << shown(x) << ", " << shown(product) << " and " << shown(row);
  });
}

void Workload::triton_kernel() const {
  if (!triton_add_) return;
  const sk::Array x(allocate(), sk::DType::float32, {size});
  const sk::Array sum(allocate(), sk::DType::float32, {size});
  attempt_([&] { queue_.fill(x.buffer(), 1.5F); });
  attempt_([&] { queue_.launch(*triton_add_, {.grid = {size / 256}}, x, x, sum, size); });
  expect(sum.buffer(), Ints(size, std::bit_cast<int>(3.0F)));
}
