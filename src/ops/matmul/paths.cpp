#include "ops/matmul/paths.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "stoker/error.hpp"

namespace stoker::ops {
namespace {

using Paths = std::span<const MatmulPath* const>;

/// The last suits every problem.
constexpr std::array matmul_paths{&hopper_path,     &hopper_halves_path, &vendor_path,
                                  &cpu_vector_path, &cpu_packed_path,    &tiled_path,
                                  &dot_path};

Paths from_first_suited(Paths paths, const MatmulProblem& problem) {
  return {std::ranges::find_if(paths, [&](auto* path) { return path->suits(problem); }),
          paths.end()};
}

MatmulProblem single_product(const MatmulProblem& all, std::size_t index) {
  MatmulProblem one = all;
  one.batch = 1;
  for (Matrix* matrix : {&one.a, &one.b, &one.c, &one.finish.bias}) {
    matrix->offset += static_cast<std::ptrdiff_t>(index) * matrix->batch_stride;
  }
  return one;
}

/// Each product gives way alone, since with a beta those that are done must not be done again.
void run_first(Paths paths, const MatmulProblem& problem) {
  if (!paths[0]->runs_batches && problem.batch > 1) {
    for (std::size_t index = 0; index < problem.batch; ++index) {
      run_first(paths, single_product(problem, index));
    }
    return;
  }
  try {
    paths[0]->run(problem);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory || paths.size() == 1) throw;
    problem.queue.barrier();
    run_first(from_first_suited(paths.subspan(1), problem), problem);
  }
}

}  // namespace

const MatmulPath& choose_path(const MatmulProblem& problem) {
  if (problem.finish.in_float64) {
    MatmulProblem plain = problem;
    plain.finish = {};
    plain.c = {.buffer = {},
               .batch_stride = static_cast<std::ptrdiff_t>(problem.m * problem.n),
               .row_stride = static_cast<std::ptrdiff_t>(problem.n),
               .column_stride = 1};
    return choose_path(plain);
  }
  return *from_first_suited(matmul_paths, problem)[0];
}

void dispatch(const MatmulProblem& problem) {
  if (problem.finish.in_float64) return multiply_then_finish(problem, dispatch);
  run_first(from_first_suited(matmul_paths, problem), problem);
}

Buffer prepare_form(const Queue& queue, const Array& matrix, Side side) {
  for (const MatmulPath* path : matmul_paths) {
    if (path->prepare == nullptr) continue;
    if (Buffer form = path->prepare(queue, matrix, side)) return form;
  }
  return {};
}

}  // namespace stoker::ops
