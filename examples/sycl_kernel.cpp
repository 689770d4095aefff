// Runs a kernel that DPC++ compiled, with no SYCL runtime, in a list that only barriers order, and
// times each launch on the device.
//
//   stoker ze sycl_kernel tests/fixtures/spirv/vec_add_usm.spv

#include <cstdio>
#include <stoker/stoker.hpp>
#include <vector>

namespace sk = stoker;

namespace {

void run_example(const char* module_file) {
  constexpr std::size_t count = 4096;
  const sk::Device device = sk::device("level_zero");
  const sk::Queue queue = device.queue();
  // The kernel is `c[i] = a[i] + b[i]`, so its parameters are the captures c, a and b.
  const sk::Kernel add = sk::load_module(device, module_file).kernel("vec_add_usm");

  const auto filled = [&](float value) { return sk::asarray(device, std::vector(count, value)); };
  const sk::Array ones = filled(1);
  const sk::Array tens = filled(10);
  const sk::Array left = filled(0);
  const sk::Array right = filled(0);
  const sk::Array total = filled(0);
  const sk::Buffer records = device.allocate(3 * sk::timestamps_size);
  const auto timed = [&](std::size_t slot) {
    return sk::Launch{.global = {count},
                      .timestamps = records.sub(slot * sk::timestamps_size, sk::timestamps_size)};
  };

  const auto record = [&] {
    queue.launch(add, timed(0), left, ones, ones);  // These two may overlap.
    queue.launch(add, timed(1), right, tens, tens);
    queue.barrier({left.buffer(), right.buffer()});
    queue.launch(add, timed(2), total, left, right);
  };
  queue.submit(queue.capture(record, {.unordered = true}));

  std::printf("the last element is %g\n", total.to_vector<float>().back());
  const std::vector<sk::KernelTimes> times = sk::read_timestamps(records);
  for (const sk::KernelTimes& time : times) {
    std::printf("start %+ld ns, global %ld ns, context %ld ns\n",
                (time.start - times[0].start).count(), time.global.count(), time.context.count());
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run_example(argc > 1 ? argv[1] : "vec_add_usm.spv");
    return 0;
  } catch (const sk::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
