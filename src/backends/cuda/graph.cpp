// Graphs are built node by node. Capturing a stream would be shorter, but while one is being
// captured, a device-wide wait in any thread of the host program fails.

#include "backends/cuda/graph.hpp"

#include <utility>

#include "backends/cuda/kernel_call.hpp"
#include "backends/cuda/queue.hpp"

namespace stoker::cuda {
namespace {

using Operands = std::span<const backend::Operand>;

class GraphBuilder {
 public:
  explicit GraphBuilder(Context& context) : context_(context) {
    CUgraph graph = nullptr;
    check(api().cuGraphCreate(&graph, 0), "capture");
    graph_ = GraphHandle(graph, {&context});
  }

  /// Adds a command after the last barrier. Returns null if it needs no node.
  CUgraphNode add(const backend::Command& command) {
    if (command.is_empty_launch()) return nullptr;
    CUgraphNode node = nullptr;
    std::visit([&](const auto& action) { check(add(node, action, command.operands), "capture"); },
               command.action);
    if (node != nullptr) since_barrier_.push_back(node);
    return node;
  }

  void barrier() {
    if (since_barrier_.empty()) return;
    before_ = std::exchange(since_barrier_, {});
    if (before_.size() == 1) return;
    // One node between the two sides, instead of an edge for each pair.
    CUgraphNode join = nullptr;
    check(api().cuGraphAddEmptyNode(&join, graph_.get(), before_.data(), before_.size()),
          "capture");
    before_ = {join};
  }

  GraphHandle finish() { return std::move(graph_); }

 private:
  template <class Function, class... Args>
  CUresult add_node(Function function, CUgraphNode& node, Args... args) {
    return function(&node, graph_.get(), before_.data(), before_.size(), args...);
  }

  CUresult add(CUgraphNode& node, const backend::LaunchKernel& launch, Operands operands) {
    if (launch.timestamps) return add_with_timestamps(node, launch, operands);
    const KernelCall call(launch, operands);
    const CUDA_KERNEL_NODE_PARAMS parameters = call.node();
    CUresult status = add_node(api().cuGraphAddKernelNode, node, &parameters);
    for (const CUlaunchAttribute& attribute : call.attributes()) {
      if (status != CUDA_SUCCESS) break;
      status = api().cuGraphKernelNodeSetAttribute(node, attribute.id, &attribute.value);
    }
    return status;
  }

  CUresult add_with_timestamps(CUgraphNode& node, const backend::LaunchKernel& launch,
                               Operands operands) {
    const std::vector<CUgraphNode> barrier_nodes = before_;
    for (const auto& step : context_.stamp_kernel.get(context_).around(launch, operands)) {
      check(add(node, std::get<backend::LaunchKernel>(step.action), step.operands), "capture");
      before_ = {node};
    }
    before_ = barrier_nodes;
    return CUDA_SUCCESS;
  }

  CUresult add(CUgraphNode& node, const backend::Copy& /*copy*/, Operands operands) {
    CUDA_MEMCPY3D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below.
    copy.srcMemoryType = CU_MEMORYTYPE_UNIFIED;
    copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
    copy.dstDevice = device_pointer(pointer_of(operands[0]));
    copy.srcDevice = device_pointer(pointer_of(operands[1]));
    copy.WidthInBytes = operands[0].size;
    copy.Height = 1;
    copy.Depth = 1;
    return add_node(api().cuGraphAddMemcpyNode, node, &copy, context_.handle);
  }

  CUresult add(CUgraphNode& node, const backend::Fill& /*fill*/, Operands operands) {
    const std::size_t width = operands[1].value.size();
    const CUDA_MEMSET_NODE_PARAMS fill{.dst = device_pointer(pointer_of(operands[0])),
                                       .pitch = 0,
                                       .value = fill_value(operands[1]),
                                       .elementSize = static_cast<unsigned>(width),
                                       .width = operands[0].size / width,
                                       .height = 1};
    return add_node(api().cuGraphAddMemsetNode, node, &fill, context_.handle);
  }

  // Only a stream can tell which kernels cuBLAS runs.
  CUresult add(CUgraphNode& node, const backend::Gemm& gemm, Operands operands) {
    const StreamHandle stream = create_stream(context_);
    check(api().cuStreamBeginCapture(stream.get(), CU_STREAM_CAPTURE_MODE_RELAXED), "capture");
    std::exception_ptr error;
    try {
      context_.cublas.gemm(stream.get(), gemm, operands);
    } catch (...) {
      error = std::current_exception();
    }
    CUgraph child = nullptr;
    const CUresult status = api().cuStreamEndCapture(stream.get(), &child);
    const GraphHandle owner(child, {&context_});
    if (error) std::rethrow_exception(error);
    return status != CUDA_SUCCESS ? status : add_node(api().cuGraphAddChildGraphNode, node, child);
  }

  CUresult add(CUgraphNode& /*node*/, const backend::Barrier& /*barrier*/, Operands /*operands*/) {
    barrier();
    return CUDA_SUCCESS;
  }

  // CUDA has no node for this hint.
  static CUresult add(CUgraphNode& /*node*/, const backend::Prefetch& /*prefetch*/,
                      Operands /*operands*/) {
    return CUDA_SUCCESS;
  }

  // The runtime writes a list that is submitted in a capture out in full.
  static CUresult add(CUgraphNode& /*node*/, const backend::RunGraph& /*graph*/,
                      Operands /*operands*/) {
    return CUDA_ERROR_NOT_SUPPORTED;
  }

  Context& context_;
  GraphHandle graph_;
  std::vector<CUgraphNode> before_;
  std::vector<CUgraphNode> since_barrier_;
};

class Graph final : public backend::Graph {
 public:
  Graph(Context& context, std::span<const backend::Command> commands, bool unordered)
      : context_(context) {
    const CurrentContext current(context);
    const RelaxedCapture relaxed;
    GraphBuilder builder(context);
    for (const backend::Command& command : commands) {
      nodes_.push_back(builder.add(command));
      if (!unordered) builder.barrier();
    }
    graph_ = builder.finish();
    CUgraphExec executable = nullptr;
    check(api().cuGraphInstantiateWithFlags(&executable, graph_.get(), 0), "capture");
    executable_ = GraphExecHandle(executable, {&context});
  }

  void run(backend::Queue& queue) override {
    const std::lock_guard lock(mutex_);
    check(api().cuGraphLaunch(executable_.get(), static_cast<CUstream>(queue.native())), "submit");
  }

  bool update(std::size_t index, const backend::Command& command) override {
    const auto* launch = std::get_if<backend::LaunchKernel>(&command.action);
    if (launch == nullptr || launch->timestamps || nodes_[index] == nullptr ||
        command.is_empty_launch())
      return false;
    const KernelCall call(*launch, command.operands);
    const CUDA_KERNEL_NODE_PARAMS parameters = call.node();
    const CurrentContext current(context_);
    const std::lock_guard lock(mutex_);
    return api().cuGraphExecKernelNodeSetParams(executable_.get(), nodes_[index], &parameters) ==
           CUDA_SUCCESS;
  }

 private:
  const Context& context_;
  std::vector<CUgraphNode> nodes_;
  GraphHandle graph_;  // Updates name nodes of the original.
  GraphExecHandle executable_;
  std::mutex mutex_;  // Graph objects are not thread-safe.
};

}  // namespace

std::unique_ptr<backend::Graph> make_graph(Context& context,
                                           std::span<const backend::Command> commands,
                                           bool unordered) {
  return std::make_unique<Graph>(context, commands, unordered);
}

}  // namespace stoker::cuda
