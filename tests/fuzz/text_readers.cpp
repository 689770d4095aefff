#include <algorithm>
#include <sstream>

#include "backends/cuda/compiler/opencl_to_cuda.hpp"
#include "cli/command_line.hpp"
#include "cli/kernel_arguments.hpp"
#include "formats/source/c_types.hpp"
#include "formats/triton/entry.hpp"
#include "readers.hpp"
#include "stoker/compare.hpp"
#include "stoker/report.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"
#include "tests/support/opencl_c_samples.hpp"

namespace stoker::fuzz {
namespace {

namespace fs = std::filesystem;

fs::path triton_fixture(const char* name) {
  return fs::path(STOKER_SOURCE_DIR) / "tests/fixtures/triton" / name;
}

Samples triton_ir_samples() {
  Samples texts = files_in(triton_fixture(""), {".source", ".ttir"});
  std::erase_if(texts, [](const std::string& text) { return text.size() > 4 * kib; });
  return texts;
}

void read_triton_ir(std::string_view input) {
  const formats::TritonIr ir = formats::read_triton_ir(input, "in.ttir");
  const auto descriptors = std::ranges::count(ir.parameters, triton::ParameterKind::descriptor,
                                              &triton::Parameter::kind);
  require(descriptors == std::ssize(ir.descriptors), "each descriptor is described");
}

// The JSON files of entries with tensor maps, with a cluster, and for Intel, in a scratch bundle.
const std::vector<fs::path>& scratch_entries() {
  static const std::vector<fs::path> entries = [] {
    std::vector<fs::path> files;
    for (const char* name : {"3.6/6BIMWDGNAXGAM2NF7EOGB32YAYCSM45HPQMWW54QIN2COL66ARFA/host_tiles",
                             "3.6/T3CG6SMYSJNFXPOERWP7TZPYGQ64WRAJT52UGRWMLXUOB4OV75PQ/place",
                             "bundle-v1/add_kernel-33a8802c5e94/add"}) {
      const fs::path stem = triton_fixture(name);
      fs::copy(stem.parent_path(), scratch_path(""));
      files.push_back(scratch_path(stem.filename().string() + "_kernel.json"));
    }
    fs::copy(triton_fixture("bundle-v1/add_kernel-223dd07b4b39"), scratch_path("add"));
    return files;
  }();
  return entries;
}

Samples triton_json_samples() {
  Samples texts{R"({"format": "stoker-triton-bundle", "version": 1, "variants": [
    {"kernel": "add", "entry": "add/add_kernel.json", "parameters": [{"name": "a", "type": "*fp32"},
     {"name": "b", "type": "*fp32"}, {"name": "mask", "value": null}, {"name": "step", "value": 1},
     {"name": "out", "type": "*fp32"}, {"name": "n", "type": "u32"}],
     "constants": {"BLOCK": "256"}, "tuned": {"num_warps": "4"}, "fallback": true,
     "grid": [["cdiv", "n", 256], ["max", ["//", "n", -1], ["%", "n", ["*", "step", 3]]]],
     "where": ["and", ["<=", "n", 128], ["or", 0, ["!=", ["-", "n", 1], 2]]],
     "tuned_for": ["==", "n", 64]}]})"};
  static const Samples entries = [] {
    Samples all;
    for (const fs::path& file : scratch_entries()) all.push_back(read_file(file, mib));
    return all;
  }();
  texts.insert(texts.end(), entries.begin(), entries.end());
  return texts;
}

void evaluate_rules(const formats::TritonEntry& entry) {
  std::vector<formats::TritonRule> rules = entry.rules->grid;
  if (entry.rules->where) rules.push_back(*entry.rules->where);
  for (const formats::TritonRule& rule : rules) {
    for (const std::int64_t value : {INT64_MIN, std::int64_t{0}, INT64_MAX}) {
      const auto lookup = [&](std::size_t index) {
        require(index < entry.variant.parameters.size(), "a rule names a parameter");
        return value;
      };
      try {
        rule.evaluate(lookup);
      } catch (const Error&) {
        continue;
      }
    }
  }
}

void read_triton_json(std::string_view input) {
  const auto mentions = [&](const char* word) { return input.find(word) != std::string::npos; };
  fs::path file = scratch_entries()[mentions("host_tiles") ? 0 : (mentions("place") ? 1 : 2)];
  if (mentions("variants")) file = "bundle.json";
  const auto found = formats::find_triton_entries(scratch_file(file, input), "");
  if (!found.problems.empty()) bad_input("{}", found.problems[0]);
  for (const formats::TritonEntry& entry : found.entries) {
    signature_of(entry.variant);
    settings_of(entry.variant);
    if (entry.rules) evaluate_rules(entry);
  }
}

Samples results_samples() {
  Samples texts = files_in("tests/fixtures/bench", {".json"});
  std::erase_if(texts, [](const std::string& text) { return text.size() > 8 * kib; });
  return texts;
}

void read_results(std::string_view input) {
  static const bench::Results sample =
      bench::load_results(scratch_file("sample.json", results_samples().at(0)));
  const bench::Results results = bench::load_results(scratch_file("in.json", input));
  to_table(results);
  to_csv(results);
  require(to_html(results).find("<script") == std::string::npos, "names stay text in a page");
  to_json(results);
  to_table(compare(sample, results, {.force = true}));
  to_json(compare(results, sample, {.force = true}));
}

Samples argument_samples() {
  return {"devices --json --device opencl --trace t.json",
          "apply add a.npy -.5 -o b.npy --dtype float16",
          "apply normal --shape 64x32 --seed 7 --output=w.npy",
          "apply sum a.npy --axis 0,-1 -o s.npy",
          "inspect k.cu --const TILE=16 -I include",
          "run k.cl --grid 4,2 --block 256 --shared 64 --repeat 3 --names a,b --probe -- x.npy",
          "run k.cl --global 8 -- out:s.npy:float32:4x2 inout:y.npy local:1024 bytes:0000803f",
          "run k.cl --global 8 -inf 0x7f 1e-3 true float32:1 int8:-7",
          "probe --size 2048 --repeat 8 --report p.html",
          "bench sum exp --shape 4096x64 --dtype int8 --rounds 9 --seconds 1.5 --csv r.csv",
          "tune add matmul",
          "compare old.json new.json --threshold 2.5 --force",
          "--trace t.json ze program --size 4",
          "run --help"};
}

// The work that a line asks for is never done.
void read_arguments(std::string_view input) {
  std::vector<std::string> words;
  std::istringstream line{std::string(input.substr(0, input.find('\0')))};
  for (std::string word; std::getline(line, word, ' ');) words.push_back(word);
  const cli::Request request =
      cli::parse_command_line(std::vector<std::string_view>(words.begin(), words.end()));
  require(static_cast<bool>(request.work) == request.reply.empty(), "there is work or a reply");
  for (const std::string& word : words) cli::parse_argument(word);
  if (request.status != 0) bad_input("{}", request.reply);
}

Samples source_samples() {
  Samples texts = files_in("tests/fixtures/spirv", {".cl"});
  for (const std::string& body : {samples::language_checks, samples::function_checks})
    texts.push_back(samples::checks_header + body);
  texts.push_back(samples::groups);
  texts.emplace_back(R"(#include "guarded.h"
#if defined(N) && (N << 2) % 3 ? 0x1u : -'a' || __has_builtin(x)
#include <once.h>
#elif 1
#define CALL(f, ...) f(#f, ##__VA_ARGS__)
#endif
#pragma unroll N
kernel __attribute__((reqd_work_group_size(N, 1, 1))) void k(local real* x) { printf("%d", __LINE__); })");
  texts.emplace_back(R"(// CUDA
#include "once.h"
namespace a::b { using index = unsigned long long; typedef struct { int i; } Pair, *Pairs;
template <class T, int M = (1 > 2)> __global__ void __launch_bounds__(64)
scale(const T* __restrict__ x, cuda::std::array<int, 3> y, index n = 0) { auto s = R"x(})x"; } }
extern "C" { __global__ void plain(const __grid_constant__ Pair p, float4 v[2], void (*f)(int)) {} })");
  return texts;
}

void read_kernel_source(std::string_view input) {
  // Includes stay in memory: no relative path leads out of a folder that does not exist.
  for (const char* absolute : {"\"/", "</"}) {
    if (input.find(absolute) != std::string::npos) bad_input("it may name a file");
  }
  const Source source{input.starts_with("// CUDA") ? Language::cuda : Language::opencl_c,
                      std::string(input), scratch_path("absent/in.cl")};
  const BuildOptions options{
      .macros = {{"N", "4"}},
      .headers = {{"guarded.h", "#ifndef G\n#define G\n#include \"once.h\"\n#endif"},
                  {"once.h", "#pragma once\ntypedef float real;"},
                  {"self.h", source.code}}};
  if (source.language == Language::opencl_c) {
    const formats::TranslationUnit unit = formats::prepare(source, options);
    const formats::TypeNames for_a_driver(unit.code);
    cuda::opencl_to_cuda(unit, 90);
  }
  for (const Signature& kernel : inspect(source, options)) to_string(kernel);
}

}  // namespace

std::vector<Reader> text_readers() {
  return {{"triton_ir", read_triton_ir, triton_ir_samples},
          {"triton_json", read_triton_json, triton_json_samples},
          {"results", read_results, results_samples},
          {"arguments", read_arguments, argument_samples},
          {"source", read_kernel_source, source_samples}};
}

}  // namespace stoker::fuzz
