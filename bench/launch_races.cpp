// What the host pays, beside the driver's own calls. The raw kernel takes only float32.

#include <fmt/core.h>

#include <cstdint>

#include "raw_driver.hpp"

namespace race {
namespace {

Settings in_float32(Settings settings, std::size_t size) {
  if (size > INT32_MAX) throw std::runtime_error("the raw kernel takes fewer than 2^31 elements");
  settings.dtype = sk::DType::float32;
  return settings;
}

// Contestants that each add the same two arrays, many times over.
class LaunchRace {
 public:
  LaunchRace(const char* name, const Settings& given, const Sizes& sizes)
      : settings(in_float32(given, sizes[0])),
        a(in_driver_memory(random_array(settings, sizes))),
        b(in_driver_memory(random_array(settings, sizes))),
        race_{.name = fmt::format("{}:{}", name, a.size()), .clock = Clock::host, .calls = 2000} {}

  sk::Array output() const { return in_driver_memory(poisoned(settings, a.shape())); }

  /// `sum` must outlive the race.
  void enter(const char* name, const sk::Array& sum, const auto& call, std::size_t adds_each = 1) {
    race_.contestants.push_back(
        {name,
         [call, calls = race_.calls / adds_each] {
           for (std::size_t i = 0; i < calls; ++i) call();
         },
         [&] { return add_error(HostArray(a), HostArray(b), HostArray(sum)); }});
  }
  void start() const { run(settings, race_); }

  const Settings settings;
  const sk::Array a;
  const sk::Array b;

 private:
  Race race_;
};

}  // namespace

void race_launch(const Settings& given, const Sizes& sizes) {
  LaunchRace race("launch", given, sizes);
  const sk::Array& a = race.a;
  const sk::Array& b = race.b;
  const sk::Array raw = race.output();
  race.enter("driver", raw, raw_add(a, b, raw));

  const sk::Array checked = race.output();
  const sk::Queue queue = given.device.queue();
  const sk::Kernel kernel = sk::build_module(given.device, add_source(given.device)).kernel();
  const sk::Launch launch{.grid = {(a.size() + add_block - 1) / add_block}, .block = {add_block}};
  const auto n = static_cast<std::uint32_t>(a.size());
  race.enter("stoker/launch", checked, [&] { queue.launch(kernel, launch, a, b, checked, n); });

  const sk::Options options{.out = race.output()};
  race.enter("stoker/add_into", options.out, [&] { sk::add(a, b, options); });
  sk::Array sum;
  race.enter("stoker/add", sum, [&] { sum = a + b; });
  race.start();
}

void race_triton(const Settings& given, const Sizes& sizes) {
  if (given.device.backend() != "cuda" || given.device.properties().architecture != "sm_90") {
    return fmt::print("triton: left out, as its kernels are compiled for sm_90\n");
  }
  LaunchRace race("triton", given, sizes);
  const sk::Array& a = race.a;
  const sk::Array& b = race.b;
  const std::size_t n = a.size();
  const sk::Queue queue = given.device.queue();
  const auto load = [&](const char* folder) {
    return sk::triton::load(given.device, given.triton_fixtures + folder, "add_kernel");
  };
  const sk::triton::Kernel cached = load("/3.6");
  const sk::triton::Kernel bundled = load("/bundle-v1");

  const sk::Array raw = race.output();
  race.enter("driver", raw, raw_triton_add(bundled.select({a, b, raw, n}), a, b, raw));
  const sk::Array from_cache = race.output();
  const sk::Launch launch{.grid = {(n + add_block - 1) / add_block}};
  race.enter("stoker/cache", from_cache,
             [&] { queue.launch(cached, launch, a, b, from_cache, n); });
  const sk::Array from_bundle = race.output();
  race.enter("stoker/bundle", from_bundle,
             [&] { queue.launch(bundled, {}, a, b, from_bundle, n); });
  race.start();
}

void race_replay(const Settings& given, const Sizes& sizes) {
  if (given.device.backend() != "cuda")
    return fmt::print("replay: left out, as its peer is CUDA's\n");
  constexpr std::size_t adds = 100;
  LaunchRace race("replay", given, sizes);
  const sk::Array raw = race.output();
  race.enter("driver", raw, raw_graph(given.device, raw_add(race.a, race.b, raw), adds), adds);

  const sk::Queue queue = given.device.queue();
  const sk::Options options{.out = race.output()};
  const sk::CommandList list = queue.capture([&] {
    for (std::size_t i = 0; i < adds; ++i) sk::add(race.a, race.b, options);
  });
  race.enter("stoker", options.out, [&] { queue.submit(list); }, adds);
  race.start();
}

void race_round_trip(const Settings& given, const Sizes& sizes) {
  const Settings settings = in_float32(given, sizes[0]);
  HostArray a(random_array(settings, sizes));
  HostArray b(random_array(settings, sizes));
  HostArray raw_sum(poisoned(settings, sizes));
  HostArray sum = raw_sum;

  const sk::Array x = in_driver_memory(poisoned(settings, sizes));
  const sk::Array y = in_driver_memory(x);
  const sk::Array z = in_driver_memory(x);
  const auto by_driver = [&, add = raw_add(x, y, z)] {
    raw_write(x, a.bytes());
    raw_write(y, b.bytes());
    add();
    raw_read(raw_sum.bytes(), z);
  };
  const auto by_stoker = [&] {
    const auto upload = [&](HostArray& host) {
      return sk::from_bytes(settings.device, host.bytes(), sizes, settings.dtype);
    };
    (upload(a) + upload(b)).copy_bytes_to(sum.bytes());
  };
  run(settings, {.name = fmt::format("round_trip:{}", a.size()),
                 .clock = Clock::host,
                 .work = 3 * static_cast<double>(a.bytes().size()),
                 .unit = "GB/s",
                 .contestants = {{"driver", by_driver, [&] { return add_error(a, b, raw_sum); }},
                                 {"stoker", by_stoker, [&] { return add_error(a, b, sum); }}}});
}

}  // namespace race
