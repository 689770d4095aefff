// A chain of linear algebra on padded matrices. Two queues work at once, events join them, and the
// host waits only when it reads the answers.

#include <cstdio>
#include <stoker/stoker.hpp>
#include <vector>

namespace sk = stoker;

namespace {

/// A matrix whose rows start at multiples of 64 elements, as another library might hand it over.
sk::Array padded_matrix(const sk::Device& device, std::size_t rows, std::size_t columns) {
  const std::size_t stride = (columns / 64 + 1) * 64;
  return {device.allocate(rows * stride * sizeof(float)),
          sk::DType::float32,
          {rows, columns},
          {stride, 1}};
}

void run_chain(const sk::Device& device) {
  constexpr std::size_t m = 100;
  constexpr std::size_t k = 70;
  const sk::Array a = padded_matrix(device, m, k);
  const sk::Array b = padded_matrix(device, k, m);
  const sk::Array c = padded_matrix(device, m, m);
  const sk::Queue left = device.create_queue();
  const sk::Queue right = device.create_queue();

  // a[i][j] = 2 (i + j)
  const sk::Array counts =
      sk::arange(device, 0, m, 1, {.queue = left, .dtype = sk::DType::float32});
  sk::add(counts.reshape({m, 1}), counts.slice(0, {.stop = k}), {.out = a, .queue = left});
  sk::multiply(a, 2, {.out = a, .queue = left});
  const sk::Event a_ready = left.event();

  // b is 0 but for ones in its first 10 columns.
  sk::clear(b, {.queue = right});
  sk::fill(b.slice(1, {.stop = 10}), 1, {.queue = right});
  sk::fill(c, 3, {.queue = right});

  // c = (a b / 2 + c)'
  sk::matmul(a, b, {.out = c, .queue = right, .wait_for = {a_ready}, .alpha = 0.5, .beta = 1});
  sk::transpose_in_place(c, {.queue = right});
  const sk::Event c_ready = right.event();

  // Buffers are ordered between queues anyway. Events also order work that shares none.
  const sk::Array hit = sk::contains(c, 2418, {.queue = left, .wait_for = {c_ready}});
  const sk::Array miss = sk::contains(c, 2419, {.queue = right});

  const std::vector<float> values = c.to_vector<float>();
  const auto answer = [](const sk::Array& found) {
    return found.to_vector<bool>()[0] ? "yes" : "no";
  };
  std::printf("c[0][99] = %g, c[99][0] = %g\n", values[m - 1], values[(m - 1) * m]);
  std::printf("contains 2418: %s, contains 2419: %s\n", answer(hit), answer(miss));
}

}  // namespace

int main() try { run_chain(sk::best_device()); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
