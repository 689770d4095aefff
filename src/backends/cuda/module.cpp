#include "backends/cuda/module.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace stoker::cuda {
namespace {

class Module final : public backend::Module {
 public:
  Module(const Context& context, ModuleHandle module, CompiledImage compiled)
      : context_(context), module_(std::move(module)), compiled_(std::move(compiled)) {}

  const backend::ModuleInfo& info() const override { return compiled_.info; }
  std::string binary() const override { return compiled_.image; }

  std::unique_ptr<backend::Kernel> kernel(const Signature& signature) override {
    return std::make_unique<Kernel>(context_, module_.get(), signature);
  }

 private:
  const Context& context_;
  ModuleHandle module_;
  CompiledImage compiled_;
};

}  // namespace

Kernel::Kernel(const Context& context, CUmodule module, const Signature& signature)
    : operation_("launch of " + signature.name) {
  const CurrentContext current(context);
  const RelaxedCapture relaxed;
  const std::string loading = "loading " + signature.name;
  check(api().cuModuleGetFunction(&function_, module, signature.symbol.c_str()), loading);
  std::size_t size = 0;
  launches_early_ = answered(api().cuModuleGetGlobal(nullptr, &size, module, early_launch_symbol));
  const auto read = [&](CUfunction_attribute name) {
    int value = 0;
    check(api().cuFuncGetAttribute(&value, name, function_), loading);
    return static_cast<std::size_t>(value);
  };
  properties_.simd_width = context.properties.subgroup_sizes.front();
  properties_.registers = read(CU_FUNC_ATTRIBUTE_NUM_REGS);
  properties_.local_memory = read(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  properties_.private_memory = read(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  properties_.max_group_size = read(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);

  // Among sizes of equal occupancy the driver takes the largest, which balances load the worst.
  constexpr int largest_suggestion = 256;
  int grid = 0;
  int block = 0;
  check(api().cuOccupancyMaxPotentialBlockSize(&grid, &block, function_, nullptr, 0,
                                               largest_suggestion),
        loading);
  properties_.suggested_group_size = static_cast<std::size_t>(std::max(block, 1));

  // These only lift limits, so setting them once spares each launch the question.
  check(api().cuFuncSetAttribute(
            function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            static_cast<int>(context.properties.local_memory - properties_.local_memory)),
        loading);
  if (context.properties.clusters) {
    check(
        api().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
        loading);
  }
}

std::unique_ptr<backend::Module> load_image(const Context& context, CompiledImage compiled,
                                            std::string_view name, bool worth_caching) {
  const CurrentContext current(context);
  const RelaxedCapture relaxed;
  std::string log(16384, '\0');
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size())};
  CUmodule module = nullptr;
  const CUresult status = api().cuModuleLoadDataEx(&module, compiled.image.c_str(), options.size(),
                                                   options.data(), values.data());
  try {
    check(status, fmt::format("cannot build '{}' for {} ({})", name, context.properties.name,
                              context.properties.architecture));
  } catch (const Error& error) {
    if (trim(log).empty()) throw;
    fail(error.code(), "{}:\n{}", error.what(), trim(log));
  }
  ModuleHandle handle(module, {&context});
  if (!worth_caching) compiled.image = {};
  return std::make_unique<Module>(context, std::move(handle), std::move(compiled));
}

}  // namespace stoker::cuda
