// The device manager of a small database. It uploads a table's columns from pinned memory, copies
// them to every device, filters a share of the rows on each, and waits for them all.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <stoker/stoker.hpp>
#include <vector>

namespace sk = stoker;

namespace {

// The number of columns is known only at run time, so the kernel gets a table of their addresses.
constexpr const char* filter_source = R"(
__kernel void count_matches(__global const ulong* columns, __global const int* limits,
                            int column_count, uint first, uint end, __global uint* matches) {
  const size_t row = first + get_global_id(0);
  bool keep = row < end;
  for (int column = 0; keep && column < column_count; ++column) {
    keep = ((__global const int*)columns[column])[row] < limits[column];
  }
  if (keep) atomic_inc(matches);
})";

using Column = std::vector<std::int32_t>;

template <class T>
sk::Buffer upload(const sk::Device& device, const std::vector<T>& values) {
  sk::Buffer buffer = device.allocate(values.size() * sizeof(T));
  device.queue().write(buffer, values);
  return buffer;
}

class DeviceManager {
 public:
  DeviceManager() {
    for (const sk::Device& device : sk::devices()) {
      const std::vector<sk::Device> tiles = device.sub_devices();
      for (const sk::Device& unit : tiles.empty() ? std::vector{device} : tiles) {
        if (!unit.properties().addresses) continue;
        workers_.push_back({unit, unit.create_queue({.copy_only = true}),
                            sk::build_module(unit, {.code = filter_source}).kernel()});
      }
    }
    if (workers_.empty()) throw sk::Error(sk::ErrorCode::unsupported, "no device has addresses");
  }

  std::size_t device_count() const { return workers_.size(); }

  void add_column(const Column& values) {
    rows_ = static_cast<std::uint32_t>(values.size());
    const std::size_t size = values.size() * sizeof(values[0]);
    // A real store would decode its pages straight into this buffer.
    sk::Buffer source = workers_[0].device.allocate(size, {.kind = sk::MemoryKind::host});
    std::ranges::copy(values, source.host_span<std::int32_t>().begin());
    for (Worker& worker : workers_) {
      worker.columns.push_back(worker.device.allocate(size, {.addressable = true}));
      worker.copier.copy(worker.columns.back(), source);
      source = worker.columns.back();  // The next device gets it from this one.
    }
  }

  /// The number of rows in which every column is below its limit.
  std::size_t count_below(const Column& limits) const {
    std::vector<sk::Buffer> counts;
    for (std::size_t index = 0; index < workers_.size(); ++index) {
      const auto boundary = [&](std::size_t at) {
        return static_cast<std::uint32_t>(rows_ * at / workers_.size());
      };
      counts.push_back(workers_[index].start_filter(limits, boundary(index), boundary(index + 1)));
    }
    sk::synchronize();
    std::size_t total = 0;
    for (const sk::Buffer& count : counts) total += count.host_span<std::uint32_t>()[0];
    return total;
  }

 private:
  struct Worker {
    sk::Buffer start_filter(const Column& limits, std::uint32_t first, std::uint32_t end) const {
      constexpr std::uint32_t block = 128;
      sk::Launch launch{.grid = {(end - first + block - 1) / block}, .block = {block}};
      std::vector<void*> addresses;
      for (const sk::Buffer& column : columns) {
        addresses.push_back(column.address());
        // This makes the launch wait for the column's copy, and keeps the column alive.
        launch.indirect.push_back(sk::read_only(column));
      }
      const sk::Queue queue = device.queue();
      const sk::Buffer matches = upload(device, std::vector<std::uint32_t>{0});
      queue.launch(filter, launch, upload(device, addresses), upload(device, limits),
                   static_cast<int>(columns.size()), first, end, matches);
      sk::Buffer result = device.allocate(matches.size(), {.kind = sk::MemoryKind::host});
      queue.copy(result, matches);
      return result;
    }

    sk::Device device;
    sk::Queue copier;
    sk::Kernel filter;
    std::vector<sk::Buffer> columns{};
  };

  std::vector<Worker> workers_;
  std::uint32_t rows_ = 0;
};

Column cycling(std::int32_t period) {
  Column values(1'001'000);
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = static_cast<std::int32_t>(row % period);
  }
  return values;
}

}  // namespace

int main() {
  try {
    DeviceManager manager;
    for (const std::int32_t period : {7, 11, 13}) manager.add_column(cycling(period));
    std::printf("%zu rows match, on %zu devices\n", manager.count_below({2, 3, 5}),
                manager.device_count());
    return 0;
  } catch (const sk::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
