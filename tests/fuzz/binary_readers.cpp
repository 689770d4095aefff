#include <algorithm>

#include "formats/npy.hpp"
#include "formats/spirv/spirv.hpp"
#include "readers.hpp"
#include "stoker/module.hpp"
#include "support/numbers.hpp"

namespace stoker::fuzz {
namespace {

std::string npy_file(const formats::NpyHeader& header) {
  OutputFile file(scratch_path("saved.npy"));
  formats::write_npy_header(file, header);
  file.write(std::vector<std::byte>(header.data_size()));
  file.commit();
  return read_file(scratch_path("saved.npy"), gib);
}

Samples npy_samples() {
  const std::string version_3 = R"({"shape": (2L,), "descr": "=u1", "fortran_order": False})";
  return {npy_file({DType::float32, {2, 3}}), npy_file({DType::int16, {2, 1, 2}, true, true}),
          npy_file({DType::boolean, {}}), npy_file({DType::bfloat16, {0, 4'000'000'000}}),
          "\x93NUMPY" + std::string{3, 0, static_cast<char>(version_3.size()), 0, 0, 0} +
              version_3 + "ab"};
}

void read_npy(std::string_view input) {
  InputFile file(scratch_file("in.npy", input));
  const formats::NpyHeader header = formats::read_npy_header(file);
  require(header.data_size() <= input.size(), "the file holds what its header claims");
  std::vector<std::byte> data(header.data_size());
  formats::read_npy_data(file, header, data);

  InputFile saved(scratch_file("in.npy", npy_file(header)));
  const formats::NpyHeader again = formats::read_npy_header(saved);
  require(again.dtype == header.dtype && again.shape == header.shape &&
              again.fortran_order == header.fortran_order && again.swapped == header.swapped,
          "a header is the same once saved");
}

Samples spirv_samples() {
  Samples modules = files_in("tests/fixtures/spirv", {".spv"});
  std::erase_if(modules, [](const std::string& bytes) { return bytes.size() < 200; });  // A shader.
  for (std::string& bytes : files_in("tests/fixtures/triton/xpu-3.3", {".spv"})) {
    if (bytes.size() < 16 * kib) modules.push_back(std::move(bytes));
  }
  return modules;
}

void read_spirv(std::string_view input) {
  const formats::SpirvModule module = formats::read_spirv(input, "in.spv");
  missing_capability(module, {.version = {1, 6}, .fp64 = true, .opencl_extensions = "cl_khr_fp16"});
  require(formats::without_hints(input, "in.spv").size() <= input.size(), "hints are only removed");
  const auto constant = std::ranges::find_if(module.constants, [](const auto& candidate) {
    return candidate.type != DType::float16 && candidate.type != DType::bfloat16;
  });
  if (constant == module.constants.end()) return;
  const std::string changed =
      formats::with_constants(input, "in.spv", {{std::to_string(constant->id), "1"}});
  require(changed.size() == input.size(), "a constant is set in place");
}

Samples cuda_binary_samples() {
  Samples files = files_in("tests/fixtures/triton/sm80-3.6", {".ptx", ".cubin"});
  std::ranges::copy(files_in("tests/fixtures/triton/other-block", {".cubin"}),
                    std::back_inserter(files));
  files.emplace_back(R"(.version 8.0
.entry declared(.param .u32 a);
.visible .entry _ZN2ns4tileIfLi16EEEvPKT_6float4PFviE(.param .u64 .ptr .global .align 4 x,
    .param .align 16 .b8 v[16], .param .u64 f) .reqntid 16, 4 .pragma "nounroll"; { ret; }
.entry plain(.param .f32 s, .param .texref t) { { ret; } })");
  return files;
}

void read_cuda_binary(std::string_view input) {
  const Language language = input.starts_with('\177') ? Language::cubin : Language::ptx;
  for (const Signature& kernel : inspect({language, std::string(input)})) to_string(kernel);
}

}  // namespace

std::vector<Reader> binary_readers() {
  return {{"npy", read_npy, npy_samples},
          {"spirv", read_spirv, spirv_samples},
          {"ptx_and_cubin", read_cuda_binary, cuda_binary_samples}};
}

}  // namespace stoker::fuzz
