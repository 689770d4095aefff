#include "checking.hpp"
#include "json.hpp"
#include "stoker/making.hpp"
#include "stoker/report.hpp"
#include "stoker/sweep.hpp"

namespace stoker {

const std::map<std::string, std::string>& command_kernels();

namespace cli {

void probe_command(const CommonOptions& common, const ProbeCommandOptions& options) {
  const std::optional<bench::ReportFile> report(options.report);
  const Device device = chosen_device(common);
  const std::size_t n = options.size;
  const std::size_t room = std::min(device.properties().max_allocation, device.free_memory() / 4);
  if (n > room / sizeof(float) / n) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("probe: matrices of size {} do not fit {}, which has room for {} each; "
                            "give a smaller --size",
                            n, device.id(), format_bytes(room)));
  }
  const char* const file = "probed_gemm.cl";
  const Kernel gemm =
      build_module(device, {.code = command_kernels().at(file), .path = file}).kernel();
  const bench::Problem problem = bench::operation_sweep("matmul").problem(device, {n, n, n});
  const std::vector<Array> inputs = make_inputs(device, problem);
  const Array c = empty(device, {n, n}, DType::float32);
  const std::vector<Argument> arguments{inputs[0], inputs[1], c, n};
  const std::size_t tiles = (n - 1) / gemm.signature().required_block[0] + 1;

  const ProbeResult result = probe(device.queue(), gemm, {.grid = {tiles, tiles}}, arguments,
                                   {.repeats = options.repeat, .prepare = [&] { spoil(c); }});
  const auto [error, tolerance, method] = check_on_host(problem, inputs, c);
  require_within("probe: the product", device, error, tolerance);
  if (report) report->write(bench::to_html(result));
  if (common.json) return print_json(result, n, error);
  fmt::print("{}  {}\nfloat32 product of size {}: ok, error {:.1e}\n{}\n", device.id(),
             device.properties().name, n, error, to_string(result));
}

}  // namespace cli
}  // namespace stoker
