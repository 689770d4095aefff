#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <stdexcept>
#include <string_view>

#include "race.hpp"

namespace race {
namespace {

constexpr std::string_view usage =
    R"(Times Stoker beside its peers, on random data, with results checked.

usage: race [OPTION VALUE]... [RACE[:SIZES]]...

Races (all of them by default):
  matmul:MxKxN     beside cuBLAS, OpenBLAS and CLBlast, where they are installed
  add:N            beside a device copy of the same bytes
  softmax:RxC      beside a device copy of the same bytes
  transpose:RxC    the same, and beside CLBlast
  launch:N         a checked launch and an Array add, beside the driver's launch
  triton:N         a checked Triton launch, beside the driver's launch of that cubin
  replay:N         a list of 100 adds, beside the driver's graph of them
  round_trip:N     host to device, add and back, beside the driver's copies
One size stands for all of them, and 2^N is a power of two.

Options:
  --device ID        such as cuda:0 or cpu; the best by default
  --dtype TYPE       float32 or float64, for matmul, add, softmax and transpose
  --precision NAME   standard, strict or tf32, for Stoker's matmul
  --rounds N         turns for each contestant; 15 by default
  --openblas FILE    the OpenBLAS to race, which may be SciPy's
  --triton FOLDER    a copy of tests/fixtures/triton, away from the source tree

Example: race --device cuda:0 matmul:4096 matmul:8192 add:2^28 softmax:4096x6272
)";

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Kind {
  std::string_view name;
  void (*run)(const Settings&, const Sizes&);
  std::size_t size_count;
  std::string_view on_gpu;
  std::string_view on_cpu;
};

constexpr std::array<Kind, 8> kinds{{
    {"matmul", race_matmul, 3, "4096", "2048"},
    {"add", race_add, 1, "2^28", "2^24"},
    {"softmax", race_softmax, 2, "4096x6272", "4096"},
    {"transpose", race_transpose, 2, "8192", "4096"},
    {"launch", race_launch, 1, "256", "256"},
    {"triton", race_triton, 1, "256", "256"},
    {"replay", race_replay, 1, "256", "256"},
    {"round_trip", race_round_trip, 1, "2^24", "2^24"},
}};

std::size_t parse_size(std::string_view text) {
  const bool is_power = text.starts_with("2^");
  const std::string_view digits = text.substr(is_power ? 2 : 0);
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end() || (is_power ? value > 40 : value == 0)) {
    throw UsageError(fmt::format("'{}' is not a size, such as 4096 or 2^24", text));
  }
  return is_power ? std::size_t{1} << value : value;
}

std::function<void()> parse_race(const Settings& settings, std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto* const kind = std::ranges::find(kinds, text.substr(0, colon), &Kind::name);
  if (kind == kinds.end()) throw UsageError(fmt::format("there is no race '{}'", text));
  std::string_view rest = settings.on_cpu() ? kind->on_cpu : kind->on_gpu;
  if (colon != std::string_view::npos) rest = text.substr(colon + 1);
  Sizes sizes;
  for (std::size_t end = 0; end != std::string_view::npos; rest.remove_prefix(end + 1)) {
    end = rest.find('x');
    sizes.push_back(parse_size(rest.substr(0, end)));
  }
  if (sizes.size() == 1) sizes = Sizes(kind->size_count, sizes[0]);
  if (sizes.size() != kind->size_count)
    throw UsageError(fmt::format("'{}' has the wrong number of sizes", text));
  return [=] { kind->run(settings, sizes); };
}

template <class T>
T choose(const std::string& value, const std::map<std::string, T>& choices) {
  if (!choices.contains(value))
    throw UsageError(fmt::format("'{}' is not one of the choices", value));
  return choices.at(value);
}

Settings parse_settings(const std::map<std::string, std::string>& options) {
  Settings settings{options.contains("--device") ? sk::device(options.at("--device"))
                                                 : sk::best_device()};
  for (const auto& [option, value] : options) {
    if (option == "--dtype") {
      settings.dtype = choose<sk::DType>(
          value, {{"float32", sk::DType::float32}, {"float64", sk::DType::float64}});
    } else if (option == "--precision") {
      settings.precision = choose<sk::Precision>(value, {{"standard", sk::Precision::standard},
                                                         {"strict", sk::Precision::strict},
                                                         {"tf32", sk::Precision::tf32}});
    } else if (option == "--rounds") {
      settings.rounds = parse_size(value);
    } else if (option == "--openblas") {
      settings.openblas = value;
    } else if (option == "--triton") {
      settings.triton_fixtures = value;
    } else if (option != "--device") {
      throw UsageError(fmt::format("there is no option {}", option));
    }
  }
  return settings;
}

void run_all(const std::vector<std::string>& words) {
  std::map<std::string, std::string> options;
  std::vector<std::string> names;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--help" || *word == "-h") return fmt::print("{}", usage);
    if (!word->starts_with("--")) {
      names.push_back(*word);
      continue;
    }
    const std::string& option = *word;
    if (++word == words.end()) throw UsageError(option + " needs a value");
    options[option] = *word;
  }
  if (names.empty()) {
    for (const Kind& kind : kinds) names.emplace_back(kind.name);
  }
  const Settings settings = parse_settings(options);
  std::vector<std::function<void()>> races;
  races.reserve(names.size());
  for (const std::string& name : names) races.push_back(parse_race(settings, name));
  print_heading(settings);
  for (const auto& race : races) race();
}

}  // namespace
}  // namespace race

int main(int argc, char** argv) {
  try {
    race::run_all({argv + 1, argv + argc});
    return 0;
  } catch (const race::UsageError& error) {
    fmt::print(stderr, "race: {}; see race --help\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "race: {}\n", error.what());
    return 1;
  }
}
