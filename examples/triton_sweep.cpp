// Sweeps Triton's add and softmax beside the built-in operations, and writes a report.
//
//   python examples/triton/kernels.py my-bundle sm_90
//   triton_sweep my-bundle report.html [MOST_ELEMENTS]

#include <algorithm>
#include <cstdio>
#include <stoker/stoker.hpp>
#include <string>

namespace sk = stoker;
namespace bench = stoker::bench;

namespace {

bool run_example(const char* bundle, const char* report_path, std::size_t largest) {
  const bench::ReportFile report(report_path);
  const sk::Device device = sk::best_device();
  const sk::Queue queue = device.queue();
  const sk::triton::Kernel add_kernel = sk::triton::load(device, bundle, "add_kernel");
  const sk::triton::Kernel softmax_kernel = sk::triton::load(device, bundle, "softmax_kernel");

  // An operation's sweep brings the sizes, the inputs and the check.
  bench::Sweep add = bench::operation_sweep("add");
  std::erase_if(add.shapes, [&](const sk::Shape& shape) { return shape[0] > largest; });
  add.contenders.push_back({"triton", [&](bench::Inputs in, const sk::Array& out) {
                              queue.launch(add_kernel, {}, in[0], in[1], out, out.size());
                            }});

  // The bundle's softmax takes up to 1024 columns.
  bench::Sweep softmax = bench::operation_sweep("softmax");
  const std::size_t rows = std::clamp<std::size_t>(largest / 1024, 16, 4096);
  softmax.shapes = {{rows, 256}, {rows, 512}, {rows, 1024}};
  softmax.contenders.push_back({"triton", [&](bench::Inputs in, const sk::Array& out) {
                                  queue.launch(softmax_kernel, {}, in[0], out, rows,
                                               out.shape()[1]);
                                }});

  const bench::Results results =
      bench::run_sweeps(device, {add, softmax}, {.rounds = 3, .seconds = 60});
  std::fputs(to_table(results).c_str(), stdout);
  report.write(to_html(results));
  return std::ranges::count(results.rows, bench::Status::failed, &bench::Row::status) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::size_t largest = argc > 3 ? std::stoull(argv[3]) : SIZE_MAX;
    return run_example(argc > 1 ? argv[1] : "bundle", argc > 2 ? argv[2] : "report.html", largest)
               ? 0
               : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
