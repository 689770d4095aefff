#include "support/conformance.hpp"

namespace {

template <class Handle, class Use>
void expect_refusal_after_a_move(Handle handle, const Use& use,
                                 std::string_view words = "moved from") {
  Handle taker = std::move(handle);
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): it is what is tested.
  EXPECT_TRUE(refuses({words}, [&] { use(handle); }));
  handle = std::move(taker);
  use(handle);
}

TEST_P(Conformance, AMovedFromHandleThrowsUntilItIsAssigned) {
  const sk::Buffer data = upload(ramp(1));
  const auto add_on = [&](const sk::Queue& on, const sk::Kernel& kernel) {
    on.launch(kernel, {.global = {1}}, data, 1);
  };
  expect_refusal_after_a_move(queue, [](auto& it) { it.wait(); });
  expect_refusal_after_a_move(queue, [&](auto& it) { add_on(it, common("add")); });
  expect_refusal_after_a_move(common("add"), [&](auto& it) { add_on(queue, it); });
  expect_refusal_after_a_move(queue.event(), [&](auto& it) { queue.wait_for(it); });
  expect_refusal_after_a_move(sk::HostEvent(), [](auto& it) { it.signal(); });
  expect_refusal_after_a_move(queue.capture([] {}), [&](auto& it) { queue.submit(it); });
  expect_refusal_after_a_move(sk::build_module(device, {.code = "kernel void nothing() {}"}),
                              [](auto& it) { it.kernel(); });
  expect_refusal_after_a_move(sk::Timer(queue), [](auto& it) { it.options(); });
  expect_refusal_after_a_move(sk::Expr(1), [](auto& it) { sk::negative(it); });
  expect_refusal_after_a_move(sk::Fused(sk::Expr::input(0) + 1),
                              [&](auto& it) { it(sk::empty(device, {0})); });
  expect_refusal_after_a_move(sk::Prepared(sk::empty(device, {0, 0}), sk::Side::left),
                              [](auto& it) { it.shape(); });
  expect_refusal_after_a_move(data, [&](auto& it) { data.overlaps(it); }, "null handle");
}

}  // namespace
