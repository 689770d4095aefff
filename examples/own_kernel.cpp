// Mixes built-in operations with a kernel of one's own, and replays them on new data.
//
//   own_kernel examples/scale.cl

#include <cstdio>
#include <stoker/stoker.hpp>
#include <vector>

namespace sk = stoker;

namespace {

void print_values(const sk::Array& array) {
  for (const float value : array.to_vector<float>()) std::printf(" %.2f", value);
  std::printf("\n");
}

void run_example(const char* kernel_file) {
  const sk::Device device = sk::best_device();
  const sk::Queue queue = device.queue();
  const sk::Kernel scale = sk::load_module(device, kernel_file).kernel("scale");
  const sk::Array a = sk::asarray(device, std::vector<float>{1, 2, 3, 3}, {2, 2});
  const sk::Array b = sk::asarray(device, std::vector<float>{1, 0, 0, 1}, {2, 2});

  // Nothing runs yet. The list owns the temporary that holds the product.
  sk::Array percent;
  const sk::CommandList step = queue.capture([&] {
    percent = sk::softmax(sk::matmul(a, b));
    queue.launch(scale, sk::Launch{.global = {percent.size()}}, percent, 100.0F);
  });

  queue.submit(step);
  print_values(percent);

  queue.write(a.buffer(), std::vector<float>{0, 0, 5, 3});
  queue.submit(step);
  print_values(percent);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run_example(argc > 1 ? argv[1] : "scale.cl");
    return 0;
  } catch (const sk::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
