#include <cmath>
#include <cstdio>
#include <stoker/stoker.hpp>
#include <typeinfo>
#ifdef OWN_FMT
#include <fmt/core.h>
#endif

namespace sk = stoker;

namespace {

bool is_near(const sk::Array& array, const std::vector<float>& expected) {
  return std::ranges::equal(array.to_vector<float>(), expected,
                            [](float a, float b) { return std::abs(a - b) <= 1e-6F; });
}

bool catches_an_error(const sk::Array& matrix) {
  try {
    matrix.reshape({3});
  } catch (const std::exception& error) {
    const auto* ours = dynamic_cast<const sk::Error*>(&error);
    return typeid(error) == typeid(sk::Error) && ours->code() == sk::ErrorCode::bad_input;
  }
  return false;
}

}  // namespace

int main() {
  const sk::Array x = sk::asarray(sk::best_device(), std::vector<float>{1, 2, 3, 3}, {2, 2});
  const bool right = is_near(x + x, {2, 4, 6, 6}) &&
                     is_near(sk::softmax(x), {0.2689414F, 0.7310586F, 0.5F, 0.5F}) &&
                     is_near(sk::matmul(x, x), {7, 8, 12, 15}) && catches_an_error(x);
#ifdef OWN_FMT
  fmt::print("with its own fmt {}: ", FMT_VERSION);
#endif
  std::printf("add, softmax and matmul are %s on %s\n", right ? "right" : "WRONG",
              x.device().id().c_str());
  return right ? 0 : 1;
}
