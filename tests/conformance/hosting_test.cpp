// What a language binding builds on. tests/python has many more cases.

#include <dlpack/dlpack.h>

#include <array>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

/// Six ints on the host, as another library would offer them.
struct HostTensor {
  HostTensor() {
    managed.version = {1, 0};
    managed.manager_ctx = this;
    managed.deleter = [](DLManagedTensorVersioned* self) {
      ++static_cast<HostTensor*>(self->manager_ctx)->releases;
    };
    managed.dl_tensor = {values.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape.data(), nullptr, 4};
  }

  Ints values = ramp(7, 1, -1);
  std::array<std::int64_t, 2> shape{2, 3};
  DLManagedTensorVersioned managed{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  int releases = 0;
};

TEST_P(Conformance, DlpackSharesTheHostsMemoryWhereItCan) {
  HostTensor tensor;
  const bool shares = device.properties().host_pointers;
  {
    const sk::Array x = sk::from_dlpack(&tensor.managed, {.device = device});
    EXPECT_EQ(x.to_vector<int>(), ramp(6));
    EXPECT_EQ(tensor.releases, shares ? 0 : 1);
    add_one_slowly(queue, x.buffer());
    EXPECT_EQ(tensor.values[6], shares ? 6 : 5);
  }
  EXPECT_EQ(tensor.releases, 1);
  if (shares) return;
  EXPECT_TRUE(refuses({"cannot share"}, [&] {
    sk::from_dlpack(&tensor.managed, {.device = device, .copy = sk::Copying::never});
  }));
  EXPECT_EQ(tensor.releases, 2);
}

TEST_P(Conformance, DlpackExportToTheHostFollowsTheWork) {
  const sk::Array x = sk::asarray(device, ramp(6), {2, 3});
  add_one_slowly(device.create_queue(), x.buffer());
  DLManagedTensorVersioned* const tensor = sk::to_dlpack(x.at(1), {.device = sk::DlpackDevice{}});
  const int* const values = static_cast<int*>(tensor->dl_tensor.data);
  EXPECT_EQ(Ints(values, values + tensor->dl_tensor.shape[0]), ramp(3, 1, 4));
  EXPECT_EQ(tensor->flags, device.properties().host_pointers ? 0 : DLPACK_FLAG_BITMASK_IS_COPIED);
  tensor->deleter(tensor);
}

TEST_P(Conformance, ReadOnlyMemoryRefusesWrites) {
  const sk::Buffer own = upload(ramp(4));
  const sk::Buffer guarded =
      device.adopt_memory(own.native(), own.size(), {}, sk::Protection::read_only);
  EXPECT_TRUE(refuses({"read-only"}, [&] { queue.zero(guarded); }));
  EXPECT_TRUE(refuses({"read-only"}, [&] { queue.copy(guarded, own); }));
  EXPECT_TRUE(refuses({"read-only"}, [&] { add_one_slowly(queue, guarded); }));
  EXPECT_TRUE(
      refuses({"read-only"}, [&] { sk::clear(sk::Array(guarded, sk::DType::int32, {4})); }));
  EXPECT_EQ(download<int>(guarded), ramp(4));
}

TEST_P(Conformance, SubscriptsSelectAndAssign) {
  const sk::Array x = sk::asarray(device, ramp(6), {2, 3});
  const sk::Array row = sk::select(x, {-1, sk::NewAxis{}, sk::Ellipsis{}});
  EXPECT_EQ(row.shape(), (sk::Shape{1, 3}));
  sk::assign(x, {0, sk::Slice{}}, row);
  EXPECT_EQ(x.to_vector<int>(), (Ints{3, 4, 5, 3, 4, 5}));
  EXPECT_THROW(sk::select(x, {0, 0, 0}), sk::IndexError);
}

TEST_P(Conformance, AssigningAtIndicesKeepsTheLastValue) {
  // A GPU sorts the indices if there are many.
  for (const std::size_t count : {5, 100}) {
    Ints positions(count);
    Ints expected(2 * 11 * 3, -1);
    for (std::size_t at = 0; at < count; ++at) {
      const std::size_t position = at * at % 11 / 2 * 2;
      positions[at] = static_cast<int>(position) - (at % 2 == 0 ? 0 : 11);
      for (std::size_t part = 0; part < 6; ++part) {
        expected[(part / 3 * 11 + position) * 3 + part % 3] =
            static_cast<int>((part / 3 * count + at) * 3 + part % 3);
      }
    }
    const sk::Array x = sk::asarray(device, Ints(expected.size(), -1), {2, 11, 3});
    const sk::Array values = sk::asarray(device, ramp(6 * count), {2, count, 3});
    sk::assign(x, {sk::Slice{}, sk::asarray(device, positions)}, values);
    EXPECT_EQ(x.to_vector<int>(), expected);

    positions.back() = 11;
    sk::assign(x, {sk::Slice{}, sk::asarray(device, positions)}, values);
    EXPECT_THROW(x.to_vector<int>(), sk::IndexError);
  }
}

TEST_P(Conformance, AnInterruptCheckEndsAWaitAndNotTheWork) {
  const sk::Buffer values = upload(ramp(4));
  const sk::HostEvent gate;
  queue.wait_for(gate);
  queue.zero(values);
  sk::set_interrupt_check([] { throw std::domain_error("interrupted"); });
  EXPECT_THROW(download<int>(values), std::domain_error);
  sk::set_interrupt_check([] {});
  gate.signal();
  add_one_slowly(queue, values);
  EXPECT_EQ(download<int>(values), Ints(4, 1));
  sk::set_interrupt_check(nullptr);
}

}  // namespace
