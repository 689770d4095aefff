#include "backends/cuda/cublas.hpp"

#include <optional>

#include "backends/backend.hpp"
#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace stoker::cuda {
namespace {

// Declared here so that the build needs only the driver's headers.
struct CublasApi {
  int (*create)(void** handle);
  int (*set_stream)(void* handle, CUstream stream);
  int (*set_workspace)(void* handle, void* workspace, std::size_t size);
  int (*gemm)(void* handle, int transpose_a, int transpose_b, int m, int n, int k,
              const void* alpha, const void* a, int a_type, int lda, const void* b, int b_type,
              int ldb, const void* beta, void* c, int c_type, int ldc, int compute_type,
              int algorithm);
  const char* (*status_name)(int status);
};

constexpr int cuda_r_32f = 0;
constexpr int cuda_r_64f = 1;
constexpr int cublas_compute_32f = 68;
constexpr int cublas_compute_64f = 70;
constexpr int cublas_compute_32f_fast_tf32 = 77;
constexpr int cublas_gemm_default = -1;
constexpr int cublas_status_alloc_failed = 3;

const std::optional<CublasApi>& cublas_api() {
  static const auto table = []() -> std::optional<CublasApi> {
    try {
      const SharedLibrary library({"libcublas.so.13", "libcublas.so.12"}, "install cuBLAS");
      CublasApi loaded{};
      library.load(loaded.create, "cublasCreate_v2");
      library.load(loaded.set_stream, "cublasSetStream_v2");
      library.load(loaded.set_workspace, "cublasSetWorkspace_v2");
      library.load(loaded.gemm, "cublasGemmEx");
      library.load(loaded.status_name, "cublasGetStatusName");
      return loaded;
    } catch (const Error&) {
      return std::nullopt;
    }
  }();
  return table;
}

void check_cublas(int status) {
  if (status == 0) return;
  fail(status == cublas_status_alloc_failed ? ErrorCode::out_of_memory : ErrorCode::system,
       "matmul: cuBLAS gave {}", cublas_api()->status_name(status));
}

int call_gemm(void* handle, const backend::Gemm& gemm, const void* a, const void* b, void* c) {
  const auto call = [&](auto one, int type, int compute_type) {
    const decltype(one) zero = 0;
    const auto size = [](std::size_t value) { return static_cast<int>(value); };
    // cuBLAS is column-major, so it computes the transpose of C as B' A'.
    return cublas_api()->gemm(handle, gemm.b_transposed ? 1 : 0, gemm.a_transposed ? 1 : 0,
                              size(gemm.n), size(gemm.m), size(gemm.k), &one, b, type,
                              size(gemm.b_stride), a, type, size(gemm.a_stride), &zero, c, type,
                              size(gemm.c_stride), compute_type, cublas_gemm_default);
  };
  if (gemm.dtype == DType::float64) return call(1.0, cuda_r_64f, cublas_compute_64f);
  return call(1.0F, cuda_r_32f,
              gemm.allow_tf32 ? cublas_compute_32f_fast_tf32 : cublas_compute_32f);
}

}  // namespace

bool Cublas::is_installed() { return cublas_api().has_value(); }

void* Cublas::take_handle() {
  void* handle = nullptr;
  if (const std::lock_guard lock(mutex_); !idle_handles_.empty()) {
    handle = idle_handles_.back();
    idle_handles_.pop_back();
    return handle;
  }
  check_cublas(cublas_api()->create(&handle));
  return handle;
}

void Cublas::gemm(CUstream stream, const backend::Gemm& gemm,
                  std::span<const backend::Operand> operands) {
  void* handle = take_handle();
  // In this order, as setting the stream resets the workspace.
  int status = cublas_api()->set_stream(handle, stream);
  if (status == 0) {
    status = cublas_api()->set_workspace(handle, pointer_of(operands[3]), operands[3].size);
  }
  if (status == 0) {
    status = call_gemm(handle, gemm, pointer_of(operands[0]), pointer_of(operands[1]),
                       pointer_of(operands[2]));
  }
  const std::lock_guard lock(mutex_);
  idle_handles_.push_back(handle);
  check_cublas(status);
}

}  // namespace stoker::cuda
