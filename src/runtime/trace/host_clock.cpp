#include "runtime/trace/host_clock.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace stoker::runtime {
namespace {

// No command starts before it is submitted, so each gives a lower bound on the clocks' offset, and
// one that found its queue idle gives a tight one. Clocks drift, so a bound weakens with distance.
// This needs no call that only some drivers have, and makes no thread wait.
void shift_one_device(std::vector<Span*>& spans) {
  constexpr std::int64_t most_drift = 10'000;  // One part in this many.
  std::ranges::sort(spans, {}, &Span::start);
  std::vector<std::int64_t> offsets(spans.size());
  // Perfetto drops an arrow that ends at the very time at which it starts.
  std::ranges::transform(spans, offsets.begin(),
                         [](const Span* span) { return span->submitted + 1 - span->start; });
  const auto carry = [&](std::size_t from, std::size_t to) {
    const std::int64_t distance = std::abs(spans[to]->start - spans[from]->start);
    offsets[to] = std::max(offsets[to], offsets[from] - distance / most_drift);
  };
  for (std::size_t index = 1; index < spans.size(); ++index) carry(index - 1, index);
  for (std::size_t index = spans.size() - 1; index > 0; --index) carry(index, index - 1);

  std::map<std::uint64_t, Span*> last_on_track;
  for (std::size_t index = 0; index < spans.size(); ++index) {
    Span& span = *spans[index];
    span.start += offsets[index];
    span.end = std::max(span.start, span.end + offsets[index]);
    // Viewers drop spans that overlap on a track, even by a rounding.
    Span*& last = last_on_track[span.track];
    if (last != nullptr) last->end = std::clamp(span.start, last->start, last->end);
    last = &span;
  }
}

}  // namespace

void move_to_host_clock(std::vector<Span>& spans) {
  std::map<const DeviceState*, std::vector<Span*>> by_device;
  for (Span& span : spans) {
    if (span.device != nullptr) by_device[span.device].push_back(&span);
  }
  for (auto& [device, own] : by_device) shift_one_device(own);
  std::ranges::sort(spans, {}, [](const Span& span) { return std::pair(span.start, -span.end); });
}

}  // namespace stoker::runtime
