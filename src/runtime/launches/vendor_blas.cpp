#include "runtime/launches/vendor_blas.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/queues/command.hpp"
#include "runtime/queues/submit.hpp"

namespace stoker::runtime {

bool has_gemm(const Device& device) {
  return Access::state(device).backend().gemm_workspace().has_value();
}

void gemm(const Queue& queue, const backend::Gemm& gemm, const Buffer& a, const Buffer& b,
          const Buffer& c) {
  check_runs_kernels(Access::state(queue), "matmul");
  Command command{.work = {gemm}};
  command.add(a, false);
  command.add(b, false);
  command.add(c, true);
  const Buffer workspace =
      queue.allocate(Access::state(queue.device()).backend().gemm_workspace().value());
  command.add(workspace, true);
  submit(Access::state(queue), command);
}

}  // namespace stoker::runtime
