#include "backends/cuda/kernel_call.hpp"

#include <cstring>

#include "support/numbers.hpp"

namespace stoker::cuda {
namespace {

unsigned narrow(std::size_t checked_size) { return static_cast<unsigned>(checked_size); }

}  // namespace

KernelCall::KernelCall(const backend::LaunchKernel& launch,
                       std::span<const backend::Operand> operands)
    : launch_(launch),
      kernel_(*static_cast<const Kernel*>(launch.kernel)),
      config_{narrow(launch.grid[0]),
              narrow(launch.grid[1]),
              narrow(launch.grid[2]),
              narrow(launch.block[0]),
              narrow(launch.block[1]),
              narrow(launch.block[2]),
              0,
              nullptr,
              nullptr,
              0} {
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

  config_.sharedMemBytes = narrow(shared_bytes);
  arguments_ = arguments;

  if (launch.cluster) {
    add_attribute(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {
        narrow(launch.cluster[0]), narrow(launch.cluster[1]), narrow(launch.cluster[2])};
  }
  if (launch.cooperative) add_attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
}

CUlaunchAttributeValue& KernelCall::add_attribute(CUlaunchAttributeID id) {
  config_.attrs = attributes_.data();
  CUlaunchAttribute& attribute = attributes_.at(config_.numAttrs++) = {};
  attribute.id = id;
  return attribute.value;
}

void KernelCall::configure_for(const Context& context, CUstream stream) {
  const bool early = kernel_.launches_early() && !launch_.cooperative;
  if (early || (launch_.dependent && context.capability >= 90)) {
    add_attribute(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
        .programmaticStreamSerializationAllowed = 1;
  }
  config_.hStream = stream;
}

CUDA_KERNEL_NODE_PARAMS KernelCall::node() const {
  CUDA_KERNEL_NODE_PARAMS node{};
  node.func = kernel_.function();
  node.gridDimX = config_.gridDimX;
  node.gridDimY = config_.gridDimY;
  node.gridDimZ = config_.gridDimZ;
  node.blockDimX = config_.blockDimX;
  node.blockDimY = config_.blockDimY;
  node.blockDimZ = config_.blockDimZ;
  node.sharedMemBytes = config_.sharedMemBytes;
  node.kernelParams = arguments_;
  return node;
}

}  // namespace stoker::cuda
