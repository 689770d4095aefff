// Runs operations for runner.py, which sends commands on standard input, one to a line:
//
//   buffer SIZE GIVEN       a buffer, which repeats the GIVEN bytes that follow the line
//   array BUFFER DTYPE OFFSET RANK SIZE... STRIDE...      adds an array to the values
//   bool N | int N | uint N | float BITS                  adds a scalar
//   operands N... | outs N...                             which values the call takes
//   set ATTRIBUTE TEXT      an array's text is the number of its value
//   quiet                   replies hold no arrays
//   reset                   forgets all that
//   ?apply NAME
//   ?prepared               matmul, with the second operand prepared
//   ?fuse COUNT EXPR...     an EXPR is $INPUT, or NAME COUNT [ATTRIBUTE TEXT]... EXPR...
//   ?time CALLS RUNS        repeats the last call, and gives the seconds for one in each run
//   ?read BUFFER | ?names | ?device
//
// Those with `?` have a reply: the line `ok COUNT TEXT`, and for each array the line `DTYPE
// SIZE...` and its bytes; or else the line `error LENGTH` and the message.

#include <algorithm>
#include <bit>
#include <chrono>
#include <deque>
#include <iostream>
#include <sstream>

#include "stoker/stoker.hpp"

namespace sk = stoker;

namespace {

class Session {
 public:
  void execute(const std::string& line) {
    words_ = std::istringstream(line);
    const auto command = next<std::string>();
    if (command == "buffer") return add_buffer();
    if (command == "array") return add_array();
    if (command == "bool") return add_scalar(next<bool>());
    if (command == "int") return add_scalar(next<std::int64_t>());
    if (command == "uint") return add_scalar(next<std::uint64_t>());
    if (command == "float") return add_scalar(std::bit_cast<double>(next<std::uint64_t>()));
    if (command == "set") return set_attribute(options_);
    if (command == "operands") {
      for (std::size_t value = 0; words_ >> value;) operands_.push_back(values_.at(value));
    } else if (command == "outs") {
      for (std::size_t value = 0; words_ >> value;) outs_.push_back(*values_.at(value).array());
    } else if (command == "quiet") {
      quiet_ = true;
    } else {
      answer(command);
    }
  }

 private:
  template <class T>
  T next() {
    T value{};
    if (!(words_ >> value)) throw std::invalid_argument("a short command: " + words_.str());
    return value;
  }

  void add_scalar(const sk::Scalar& scalar) { values_.emplace_back(scalar); }

  void add_buffer() {
    const sk::Buffer& buffer = buffers_.emplace_back(queue_.allocate(next<std::size_t>()));
    std::vector<char> bytes(next<std::size_t>());
    std::cin.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    queue_.write(buffer.sub(0, bytes.size()), bytes);
    for (std::size_t done = bytes.size(); done < buffer.size(); done *= 2) {
      const std::size_t size = std::min(done, buffer.size() - done);
      queue_.copy(buffer.sub(done, size), buffer.sub(0, size));
    }
  }

  void add_array() {
    const sk::Buffer& buffer = buffers_.at(next<std::size_t>());
    const sk::DType dtype = sk::parse_dtype(next<std::string>());
    const auto offset = next<std::size_t>();
    const auto rank = next<std::size_t>();
    sk::Shape shape;
    sk::Strides strides;
    while (shape.size() < rank) shape.push_back(next<std::size_t>());
    while (strides.size() < rank) strides.push_back(next<std::ptrdiff_t>());
    values_.emplace_back(arrays_.emplace_back(buffer, dtype, shape, strides, offset));
  }

  void set_attribute(sk::Options& options) {
    const sk::Attribute& attribute = sk::attribute(next<std::string>());
    attribute.set(options, next<std::string>(), [&](std::string_view number) {
      return *values_.at(std::stoul(std::string(number))).array();
    });
  }

  sk::Expr next_expr() {
    const auto name = next<std::string>();
    if (name.starts_with('$')) return sk::Expr::input(std::stoul(name.substr(1)));
    const sk::Operation& operation = sk::operation(name);
    sk::Options options;
    for (auto count = next<int>(); count > 0; --count) set_attribute(options);
    std::vector<sk::Expr> operands;
    while (operands.size() < operation.arity) operands.push_back(next_expr());
    return {operation, operands, options};
  }

  void prepare_apply() {
    if (!outs_.empty()) options_.out = outs_[0];
    call_ = [this, &operation = sk::operation(next<std::string>())] {
      return std::vector{operation.apply(operands_, options_)};
    };
  }

  void prepare_product() {
    call_ = [this, weights = sk::Prepared(*operands_.at(1).array(), sk::Side::right)] {
      return std::vector{sk::matmul(*operands_[0].array(), weights, options_)};
    };
  }

  void prepare_fuse() {
    std::vector<sk::Expr> results;
    for (auto count = next<int>(); count > 0; --count) results.push_back(next_expr());
    call_ = [this, fused = sk::Fused(results, operands_.size())] {
      return fused.apply_all(operands_, outs_, options_);
    };
  }

  /// `calls` in a row by the host's clock, so that the wait is shared among small ones.
  std::string time_call() {
    const auto calls = next<int>();
    std::ostringstream text;
    for (auto runs = next<int>(); runs > 0; --runs) {
      queue_.wait();
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) call_();
      queue_.wait();
      text << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                  calls
           << ' ';
    }
    return text.str();
  }

  void answer(const std::string& command) {
    std::string text;
    std::vector<sk::Array> results;
    if (command == "apply" || command == "fuse") {
      command == "apply" ? prepare_apply() : prepare_fuse();
      results = call_();
    } else if (command == "prepared") {
      prepare_product();
      results = call_();
    } else if (command == "read") {
      const sk::Buffer& buffer = buffers_.at(next<std::size_t>());
      results.emplace_back(buffer, sk::DType::uint8, sk::Shape{buffer.size()});
    } else if (command == "time") {
      text = time_call();
    } else if (command == "names") {
      for (const sk::Operation& row : sk::operations()) {
        text += std::string(row.name) + (row.is_elementwise() ? ":elementwise " : ": ");
      }
    } else if (command == "device") {
      const sk::DeviceProperties& properties = device_.properties();
      text = device_.id() + ' ' + std::string(name_of(properties.type)) + ' ' + properties.name;
    } else {
      throw std::invalid_argument("an unknown command: " + command);
    }
    // All is read before any is sent, since reading can raise an error from the device.
    std::string arrays;
    if (quiet_) results.clear();
    for (const sk::Array& result : results) arrays += describe(result);
    std::cout << "ok " << results.size() << ' ' << text << '\n' << arrays << std::flush;
  }

  static std::string describe(const sk::Array& array) {
    std::string text(name_of(array.dtype()));
    for (const std::size_t size : array.shape()) text += ' ' + std::to_string(size);
    std::string bytes(array.size() * size_of(array.dtype()), '\0');
    array.copy_bytes_to(std::as_writable_bytes(std::span{bytes}));
    return text + '\n' + bytes;
  }

  sk::Device device_ = sk::best_device();
  sk::Queue queue_ = device_.queue();
  std::istringstream words_;
  std::vector<sk::Buffer> buffers_;
  std::deque<sk::Array> arrays_;  // Operands refer to these, so they must not move.
  std::vector<sk::Operand> values_;
  std::vector<sk::Operand> operands_;
  std::vector<sk::Array> outs_;
  sk::Options options_{.queue = queue_};
  bool quiet_ = false;
  std::function<std::vector<sk::Array>()> call_;
};

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  std::optional<Session> session(std::in_place);
  // Only some commands have a reply, so an error in any other waits for one that does.
  std::string error;
  for (std::string line; std::getline(std::cin, line);) {
    const bool has_reply = line.starts_with('?');
    try {
      if (line == "reset") {
        session.emplace();
      } else if (error.empty() || !has_reply) {
        session->execute(line.substr(has_reply ? 1 : 0));
      }
    } catch (const sk::Error& failure) {
      if (error.empty()) error = failure.what();
    }
    if (has_reply && !error.empty()) {
      std::cout << "error " << error.size() << '\n' << std::exchange(error, {}) << std::flush;
    }
  }
}
