#include "backends/cuda/kernel_call.hpp"

#include <cstring>

#include "backends/cuda/module.hpp"
#include "support/numbers.hpp"

namespace stoker::cuda {
namespace {

unsigned narrow(std::size_t checked_size) { return static_cast<unsigned>(checked_size); }

const Kernel& kernel_of(const backend::LaunchKernel& launch) {
  return *static_cast<const Kernel*>(launch.kernel);
}

}  // namespace

KernelCall::KernelCall(const backend::LaunchKernel& launch,
                       std::span<const backend::Operand> operands)
    : launch_(launch) {
  using Kind = backend::Operand::Kind;
  const std::size_t count = launch.argument_count;
  const std::size_t words = 2 * count;
  if (words > inline_words) many_words_.resize(words);
  void** arguments = words > inline_words ? many_words_.data() : few_words_.data();
  void** values = arguments + count;

  std::size_t shared_bytes = launch.shared_bytes;
  for (std::size_t index = 0; index < count; ++index) {
    const backend::Operand& operand = operands[index];
    arguments[index] = static_cast<void*>(&values[index]);
    if (operand.kind == Kind::value) {
      arguments[index] = const_cast<char*>(operand.value.data());
    } else if (operand.kind == Kind::local) {
      const unsigned offset = narrow(round_up(shared_bytes, backend::local_alignment));
      std::memcpy(arguments[index], &offset, sizeof offset);
      shared_bytes = offset + operand.size;
    } else {
      values[index] = pointer_of(operand);
    }
  }

  node_.func = kernel_of(launch).function();
  node_.gridDimX = narrow(launch.grid[0]);
  node_.gridDimY = narrow(launch.grid[1]);
  node_.gridDimZ = narrow(launch.grid[2]);
  node_.blockDimX = narrow(launch.block[0]);
  node_.blockDimY = narrow(launch.block[1]);
  node_.blockDimZ = narrow(launch.block[2]);
  node_.sharedMemBytes = narrow(shared_bytes);
  node_.kernelParams = arguments;

  if (launch.cluster) {
    add_attribute(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {
        narrow(launch.cluster[0]), narrow(launch.cluster[1]), narrow(launch.cluster[2])};
  }
  if (launch.cooperative) add_attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
}

CUlaunchAttributeValue& KernelCall::add_attribute(CUlaunchAttributeID id) {
  CUlaunchAttribute& attribute = attributes_.at(attribute_count_++) = {};
  attribute.id = id;
  return attribute.value;
}

void KernelCall::launch(const Context& context, CUstream stream) {
  const bool early = kernel_of(launch_).launches_early() && !launch_.cooperative;
  if (early || (launch_.dependent && context.capability >= 90)) {
    add_attribute(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
        .programmaticStreamSerializationAllowed = 1;
  }
  const CUlaunchConfig config{
      node_.gridDimX,       node_.gridDimY,  node_.gridDimZ,
      node_.blockDimX,      node_.blockDimY, node_.blockDimZ,
      node_.sharedMemBytes, stream,          attribute_count_ == 0 ? nullptr : attributes_.data(),
      attribute_count_};
  check(api().cuLaunchKernelEx(&config, node_.func, node_.kernelParams, nullptr),
        kernel_of(launch_).operation());
}

}  // namespace stoker::cuda
