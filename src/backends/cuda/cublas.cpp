#include "backends/cuda/cublas.hpp"

#include <optional>

#include "backends/backend.hpp"
#include "backends/cuda/toolkit.hpp"
#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace stoker::cuda {
namespace {

// Declared here so that the build needs only the driver's headers.
struct CublasApi {
  int (*create)(void** handle);
  int (*set_math_mode)(void* handle, int mode);
  int (*set_stream)(void* handle, CUstream stream);
  int (*set_workspace)(void* handle, void* workspace, std::size_t size);
  int (*gemm)(void* handle, int transpose_a, int transpose_b, int m, int n, int k,
              const void* alpha, const void* a, int a_type, int lda, const void* b, int b_type,
              int ldb, const void* beta, void* c, int c_type, int ldc, int compute_type,
              int algorithm);
  int (*gemm_batch)(void* handle, int transpose_a, int transpose_b, int m, int n, int k,
                    const void* alpha, const void* a, int a_type, int lda, long long a_stride,
                    const void* b, int b_type, int ldb, long long b_stride, const void* beta,
                    void* c, int c_type, int ldc, long long c_stride, int batch, int compute_type,
                    int algorithm);
  const char* (*status_name)(int status);
};

constexpr int cuda_r_32f = 0;
constexpr int cuda_r_64f = 1;
constexpr int cuda_r_16f = 2;
constexpr int cuda_r_16bf = 14;
constexpr int cublas_math_disallow_reduced_precision_reduction = 16;
constexpr int cublas_compute_32f = 68;
constexpr int cublas_compute_64f = 70;
constexpr int cublas_compute_32f_fast_tf32 = 77;
constexpr int cublas_gemm_default = -1;
constexpr int cublas_status_alloc_failed = 3;

const std::optional<CublasApi>& cublas_api() {
  static const auto table = []() -> std::optional<CublasApi> {
    try {
      const char* const newest = driver_needs_cuda_12() ? "libcublas.so.12" : "libcublas.so.13";
      const SharedLibrary library({newest, "libcublas.so.12"}, "install cuBLAS");
      CublasApi loaded{};
      library.load(loaded.create, "cublasCreate_v2");
      library.load(loaded.set_math_mode, "cublasSetMathMode");
      library.load(loaded.set_stream, "cublasSetStream_v2");
      library.load(loaded.set_workspace, "cublasSetWorkspace_v2");
      library.load(loaded.gemm, "cublasGemmEx");
      library.load(loaded.gemm_batch, "cublasGemmStridedBatchedEx");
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

int cuda_type(DType type) {
  if (type == DType::float16) return cuda_r_16f;
  if (type == DType::bfloat16) return cuda_r_16bf;
  return type == DType::float32 ? cuda_r_32f : cuda_r_64f;
}

int call_gemm(void* handle, const backend::Gemm& gemm, std::span<const backend::Operand> operands) {
  const auto first = [&](std::size_t operand, std::size_t offset, DType type) {
    return static_cast<std::byte*>(pointer_of(operands[operand])) + offset * size_of(type);
  };
  const void* const a = first(0, gemm.a.offset, gemm.operand_type);
  const void* const b = first(1, gemm.b.offset, gemm.operand_type);
  void* const c = first(2, gemm.c.offset, gemm.result_type);
  const int type = cuda_type(gemm.operand_type);
  const int c_type = cuda_type(gemm.result_type);
  const int turn_a = gemm.a.transposed ? 1 : 0;
  const int turn_b = gemm.b.transposed ? 1 : 0;
  const auto size = [](std::size_t value) { return static_cast<int>(value); };
  // cuBLAS is column-major, so it computes the transpose of C as B' A'.
  const auto call = [&](auto alpha, auto beta, int compute_type) {
    if (gemm.batch == 1) {
      return cublas_api()->gemm(handle, turn_b, turn_a, size(gemm.n), size(gemm.m), size(gemm.k),
                                &alpha, b, type, size(gemm.b.stride), a, type, size(gemm.a.stride),
                                &beta, c, c_type, size(gemm.c.stride), compute_type,
                                cublas_gemm_default);
    }
    return cublas_api()->gemm_batch(
        handle, turn_b, turn_a, size(gemm.n), size(gemm.m), size(gemm.k), &alpha, b, type,
        size(gemm.b.stride), gemm.b.batch_stride, a, type, size(gemm.a.stride), gemm.a.batch_stride,
        &beta, c, c_type, size(gemm.c.stride), gemm.c.batch_stride, size(gemm.batch), compute_type,
        cublas_gemm_default);
  };
  if (type == cuda_r_64f) return call(gemm.alpha, gemm.beta, cublas_compute_64f);
  return call(
      static_cast<float>(gemm.alpha), static_cast<float>(gemm.beta),
      gemm.allow_tf32 && type == cuda_r_32f ? cublas_compute_32f_fast_tf32 : cublas_compute_32f);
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
  const RelaxedCapture relaxed;
  check_cublas(cublas_api()->create(&handle));
  // By default, the parts of a long sum may be added in the 16 bits of the result.
  check_cublas(
      cublas_api()->set_math_mode(handle, cublas_math_disallow_reduced_precision_reduction));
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
    status = call_gemm(handle, gemm, operands);
  }
  const std::lock_guard lock(mutex_);
  idle_handles_.push_back(handle);
  check_cublas(status);
}

}  // namespace stoker::cuda
