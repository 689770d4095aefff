#include "backends/cuda/stamp.hpp"

#include "backends/cuda/module.hpp"

namespace stoker::cuda {
namespace {

// Writes the time in nanoseconds as both the global and the context count.
constexpr const char* stamp_ptx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry stamp(.param .u64 record) {
  .reg .u64 %record, %now;
  mov.u64 %now, %globaltimer;
  ld.param.u64 %record, [record];
  st.u64 [%record], %now;
  st.u64 [%record + 16], %now;
  ret;
}
)";

}  // namespace

StampKernel::StampKernel(const Context& context)
    : module_(load_image(context, {stamp_ptx, {}}, "the timestamp kernel", false)),
      kernel_(module_->kernel({.name = "stamp", .symbol = "stamp"})) {}

std::array<backend::Command, 3> StampKernel::around(
    const backend::LaunchKernel& launch, std::span<const backend::Operand> operands) const {
  const auto stamp = [&](std::size_t field) {
    backend::Operand place = operands.back();
    place.offset += field;
    return backend::Command{
        backend::LaunchKernel{.kernel = kernel_.get(), .argument_count = 1, .grid = 1, .block = 1},
        {place}};
  };
  backend::LaunchKernel plain = launch;
  plain.timestamps = plain.dependent = false;
  return {stamp(offsetof(backend::KernelTicks, global_start)),
          backend::Command{plain, {operands.begin(), operands.end() - 1}},
          stamp(offsetof(backend::KernelTicks, global_end))};
}

}  // namespace stoker::cuda
