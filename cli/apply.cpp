#include <deque>

#include "json.hpp"
#include "numbers.hpp"

namespace stoker::cli {

void apply_command(const CommonOptions& common, const ApplyOptions& options) {
  const Operation& chosen = operation(options.operation);
  NpyOutput output(options.output);
  const Device device = chosen_device(common);
  std::deque<Array> arrays;  // Operands refer to these, so they must not move.
  std::vector<Operand> operands;
  for (const std::string& input : options.inputs) {
    const std::optional<Scalar> number = parse_number(input);
    operands.push_back(number ? Operand(*number) : arrays.emplace_back(load_npy(device, input)));
  }
  Options given{.queue = device.queue()};
  for (const auto& [name, text] : options.attributes) {
    attribute(name).set(given, text, [&](std::string_view path) { return load_npy(device, path); });
  }
  const Array result = chosen.apply(operands, given);
  output.write(result);
  output.commit();
  if (common.json) print_json(device, chosen.name, {options.output, result});
}

}  // namespace stoker::cli
