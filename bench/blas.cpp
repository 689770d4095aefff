#include "blas.hpp"

#include <cstdlib>
#include <memory>

#include "library.hpp"
#include "raw_driver.hpp"

namespace race {
namespace {

// CBLAS's values, which CLBlast shares.
constexpr int row_major = 101;
constexpr int not_transposed = 111;
constexpr int transposed = 112;

template <class Size>
struct GemmSizes {
  GemmSizes(const sk::Array& a, const sk::Array& b)
      : m(static_cast<Size>(a.shape()[0])),
        k(static_cast<Size>(a.shape()[1])),
        n(static_cast<Size>(b.shape()[1])) {}

  Size m, k, n;
};

/// Calls `gemm` with BLAS's letter for the type, and a one and a zero of it.
template <class Gemm>
std::function<void()> typed(sk::DType dtype, const Gemm& gemm) {
  if (dtype == sk::DType::float32) return [=] { gemm('S', 1.0F, 0.0F); };
  return [=] { gemm('D', 1.0, 0.0); };
}

}  // namespace

BlasCall cublas(const Settings& settings, const sk::Array& a, const sk::Array& b) {
  const Library library{"libcublas.so.13", "libcublas.so.12"};
  make_cuda_current(settings.device);
  void* created = nullptr;
  library.call("cublasCreate_v2", &created);
  const std::shared_ptr<void> handle(created, library.find<int(void*)>("cublasDestroy_v2"));
  library.call("cublasSetStream_v2", handle.get(), settings.device.queue().native());
  const GemmSizes<int> s(a, b);
  const sk::Array c = poisoned(settings, {s.m, s.n});
  // cuBLAS is column-major, so it computes the transpose, B' A'.
  const auto gemm = [=](char type, auto one, auto zero) {
    library.call(fmt::format("cublas{}gemm_v2", type), handle.get(), 0, 0, s.n, s.m, s.k, &one,
                 b.buffer().address(), s.n, a.buffer().address(), s.k, &zero, c.buffer().address(),
                 s.n);
  };
  return {"cuBLAS", typed(a.dtype(), gemm), [=] { return HostArray(c); }};
}

BlasCall openblas(const Settings& settings, const sk::Array& a, const sk::Array& b) {
  // These would hold it to the kernels for an older CPU.
  unsetenv("OPENBLAS_CORETYPE");
  unsetenv("OPENBLAS_L2_SIZE");
  const Library library{settings.openblas};
  const std::string prefix = library.has("scipy_cblas_sgemm") ? "scipy_" : "";
  fmt::print("# {}, with {} threads\n", library.get<const char*>(prefix + "openblas_get_config"),
             library.get<int>(prefix + "openblas_get_num_threads"));
  const GemmSizes<int> s(a, b);
  const auto left = std::make_shared<HostArray>(a);
  const auto right = std::make_shared<HostArray>(b);
  const auto c = std::make_shared<HostArray>(poisoned(settings, {s.m, s.n}));
  const auto gemm = [=](char type, auto one, auto zero) {
    library.get<void>(prefix + (type == 'S' ? "cblas_sgemm" : "cblas_dgemm"), row_major,
                      not_transposed, not_transposed, s.m, s.n, s.k, one, left->bytes().data(), s.k,
                      right->bytes().data(), s.n, zero, c->bytes().data(), s.n);
  };
  return {fmt::format("OpenBLAS/{}", library.get<const char*>(prefix + "openblas_get_corename")),
          typed(a.dtype(), gemm), [=] { return *c; }};
}

BlasCall clblast(const Settings& settings, const sk::Array& a, const sk::Array& b) {
  const Library library{"libclblast.so.1"};
  const GemmSizes<std::size_t> s(a, b);
  const sk::Array left = in_driver_memory(a);
  const sk::Array right = in_driver_memory(b);
  const sk::Array c = in_driver_memory(poisoned(settings, {s.m, s.n}));
  const auto gemm = [=, queue = settings.device.queue()](char type, auto one, auto zero) {
    const auto memory = [](const sk::Array& array) { return array.buffer().native().handle; };
    constexpr std::size_t start = 0;
    void* native = queue.native();
    library.call(fmt::format("CLBlast{}gemm", type), row_major, not_transposed, not_transposed, s.m,
                 s.n, s.k, one, memory(left), start, s.k, memory(right), start, s.n, zero,
                 memory(c), start, s.n, &native, nullptr);
  };
  return {"CLBlast", typed(a.dtype(), gemm), [=] { return HostArray(c); }};
}

BlasCall clblast_transpose(const Settings& settings, const sk::Array& x) {
  const Library library{"libclblast.so.1"};
  const std::size_t rows = x.shape()[0];
  const std::size_t columns = x.shape()[1];
  const sk::Array from = in_driver_memory(x);
  const sk::Array to = in_driver_memory(poisoned(settings, {columns, rows}));
  const auto copy = [=, queue = settings.device.queue()](char type, auto one, auto /*zero*/) {
    constexpr std::size_t start = 0;
    void* native = queue.native();
    library.call(fmt::format("CLBlast{}omatcopy", type), row_major, transposed, rows, columns, one,
                 from.buffer().native().handle, start, columns, to.buffer().native().handle, start,
                 rows, &native, nullptr);
  };
  return {"CLBlast", typed(x.dtype(), copy), [=] { return HostArray(to); }};
}

}  // namespace race
