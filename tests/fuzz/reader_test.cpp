// Every reader, on seeded changes to its samples: it gives a result or an Error, and nothing else.

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "readers.hpp"

namespace stoker::fuzz {

std::ostream& operator<<(std::ostream& out, const Reader& reader) { return out << reader.name; }

namespace {

class Mutator {
 public:
  explicit Mutator(Samples samples) : samples_(std::move(samples)) {}

  std::string next() {
    std::string input = samples_[below(samples_.size())];
    for (std::size_t left = 1 + below(3); left > 0 && !input.empty(); --left) change(input);
    return input;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }

  void change(std::string& input) {
    static constexpr std::array<std::string_view, 10> words{
        "-1", "0", "18446744073709551616", "1e308", "\xff\xff\xff\x7f", "\"", "(", "}", ",", "\n#"};
    const std::size_t at = below(input.size());
    const std::string_view word = words[below(words.size())];
    const std::string& other = samples_[below(samples_.size())];
    const std::size_t from = below(other.size());
    switch (below(6)) {
      case 0: input[at] = static_cast<char>(input[at] ^ 1 << below(8)); break;
      case 1: input.replace(at, word.size(), word); break;
      case 2: input.insert(at, word); break;
      case 3: input.insert(at, other, from, below(32)); break;
      case 4: input.erase(at, below(32)); break;
      default: input.resize(at);
    }
  }

  Samples samples_;
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed, cert-msc*)
};

using Readers = testing::TestWithParam<Reader>;

TEST_P(Readers, AcceptTheirSamples) {
  const Samples samples = GetParam().samples();
  ASSERT_FALSE(samples.empty());
  for (const std::string& sample : samples) EXPECT_NO_THROW(GetParam().read(sample)) << sample;
}

TEST_P(Readers, AnswerDamagedSamples) {
  for (const std::string& input : GetParam().cases())
    EXPECT_NO_THROW(GetParam().accepts(input)) << testing::PrintToString(input);
  constexpr int runs = 1000;
  Mutator mutator(GetParam().samples());
  int accepted = 0;
  for (int run = 0; run < runs; ++run) {
    const std::string input = mutator.next();
    ASSERT_NO_THROW(accepted += GetParam().accepts(input) ? 1 : 0) << testing::PrintToString(input);
  }
  // Otherwise the changes reach nothing past the first check, or no check at all.
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, runs);
}

INSTANTIATE_TEST_SUITE_P(, Readers, testing::ValuesIn(readers()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace stoker::fuzz
