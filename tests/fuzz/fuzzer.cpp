// libFuzzer's entry points. STOKER_FUZZ_READER names the reader; without it the names are listed.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "readers.hpp"

namespace {

stoker::fuzz::Reader chosen;

}  // namespace

// The first argument is the folder of the corpus, which gets the samples.
// NOLINTNEXTLINE(readability-identifier-naming, readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  const char* name = std::getenv("STOKER_FUZZ_READER");
  const auto all = stoker::fuzz::readers();
  const auto found = std::ranges::find(all, name != nullptr ? name : "", &decltype(chosen)::name);
  if (found == all.end() || *count < 2) {
    for (const auto& reader : all) fmt::print("{}\n", reader.name);
    std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  chosen = *found;
  const std::filesystem::path corpus = (*words)[1];
  int index = 0;
  for (const auto& inputs : {chosen.samples(), chosen.cases()}) {
    for (const std::string& input : inputs)
      std::ofstream(corpus / fmt::format("sample-{}", index++), std::ios::binary) << input;
  }
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen.accepts({data, size});
  return 0;
}
