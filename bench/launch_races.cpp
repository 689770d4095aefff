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

}  // namespace

void race_launch(const Settings& given, const Sizes& sizes) {
  const Settings settings = in_float32(given, sizes[0]);
  const sk::Array a = in_driver_memory(random_array(settings, sizes));
  const sk::Array b = in_driver_memory(random_array(settings, sizes));
  Race race{.name = fmt::format("launch:{}", a.size()), .clock = Clock::host, .calls = 2000};
  const auto enter = [&](const char* name, const sk::Array& c, const auto& call) {
    race.contestants.push_back(
        {name,
         [call, calls = race.calls] {
           for (std::size_t i = 0; i < calls; ++i) call();
         },
         [&] { return add_error(HostArray(a), HostArray(b), HostArray(c)); }});
  };
  const auto output = [&] { return in_driver_memory(poisoned(settings, sizes)); };

  const sk::Array raw = output();
  enter("driver", raw, raw_add(a, b, raw));

  const sk::Array checked = output();
  const sk::Queue queue = settings.device.queue();
  const sk::Kernel kernel = sk::build_module(settings.device, add_source(settings.device)).kernel();
  const sk::Launch launch{.grid = {(a.size() + add_block - 1) / add_block}, .block = {add_block}};
  const auto n = static_cast<std::uint32_t>(a.size());
  enter("stoker/launch", checked, [&] { queue.launch(kernel, launch, a, b, checked, n); });

  const sk::Options options{.out = output()};
  enter("stoker/add_into", options.out, [&] { sk::add(a, b, options); });
  sk::Array sum;
  enter("stoker/add", sum, [&] { sum = a + b; });
  run(settings, race);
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
