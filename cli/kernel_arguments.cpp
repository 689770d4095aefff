#include "kernel_arguments.hpp"

#include <charconv>
#include <stoker/number_argument.hpp>

#include "numbers.hpp"

namespace stoker::cli {
namespace {

using Form = ArgumentText::Form;

Argument parse_bytes(const std::string& text, std::string_view hex) {
  if (hex.empty() || hex.size() % 2 != 0 ||
      hex.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    refuse("'{}' must be bytes:HEX, with two digits for each byte, as in bytes:0000803f", text);
  }
  std::vector<unsigned char> bytes(hex.size() / 2);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    std::from_chars(&hex[2 * index], &hex[2 * index] + 2, bytes[index], 16);
  }
  return Argument::from_bytes(std::as_bytes(std::span{bytes}));
}

// The fields are taken from the end, since a path may hold colons.
ArgumentText parse_output(const std::string& text, std::string_view rest) {
  const auto take_field = [&] {
    const std::size_t colon = rest.rfind(':');
    const std::string_view field = rest.substr(colon + 1);
    rest = rest.substr(0, colon == std::string_view::npos ? 0 : colon);
    return field;
  };
  const auto shape = parse_sizes(take_field());
  const std::string_view dtype = take_field();
  if (!shape || rest.empty()) {
    refuse("'{}' must be out:FILE.npy:DTYPE:SHAPE, as in out:c.npy:float32:1024x64", text);
  }
  return {text, Form::output, std::string(rest), parse_dtype(dtype), *shape};
}

Argument typed_number(const std::string& text, const Parameter& parameter) {
  const std::string declared =
      parameter.type + (parameter.name.empty() ? "" : " ") + parameter.name;
  if (parameter.kind != ParameterKind::scalar && parameter.kind != ParameterKind::word) {
    std::string_view form = parameter.kind == ParameterKind::pointer ? "an .npy file" : "bytes:HEX";
    if (parameter.kind == ParameterKind::local) form = "local:BYTES";
    refuse("cannot pass the number {} as '{}'; give {}", text, declared, form);
  }
  const Scalar number = *parse_number(text);
  try {
    return number_argument(number, parameter);
  } catch (const Error& error) {
    // The message starts with the number, which is shown as it was typed.
    const std::string_view message = error.what();
    refuse("{}{}", text, message.substr(message.find(' ')));
  }
}

// The parameter at `index` in the first variant that takes `count` arguments and has not folded it.
const triton::Parameter* find_declared(const triton::Kernel& kernel, std::size_t count,
                                       std::size_t index) {
  for (const triton::Variant& variant : kernel.variants()) {
    if (variant.parameters.size() != count) continue;
    if (variant.parameters[index].kind < triton::ParameterKind::one)
      return &variant.parameters[index];
  }
  return nullptr;
}

// An integer keeps its full width, so that its value chooses the variant.
Argument triton_number(const std::string& text, const triton::Parameter* declared) {
  const Scalar::Value value = parse_number(text)->value();
  if (declared == nullptr || declared->kind != triton::ParameterKind::scalar ||
      std::holds_alternative<std::uint64_t>(value)) {
    return std::visit([](auto number) { return Argument(number); }, value);
  }
  return typed_number(text,
                      {.name = declared->name,
                       .type = declared->type,
                       .kind = ParameterKind::scalar,
                       .dtype = is_integer(declared->dtype) ? DType::int64 : declared->dtype});
}

}  // namespace

ArgumentText parse_argument(const std::string& text) {
  const std::size_t colon = text.find(':');
  const std::string prefix = text.substr(0, colon + 1);
  const std::string rest = text.substr(colon + 1);
  if (prefix == "out:") return parse_output(text, rest);
  if (prefix == "inout:") return {text, Form::in_place, rest};
  if (prefix == "bytes:")
    return {.text = text, .form = Form::bytes, .value = parse_bytes(text, rest)};
  if (prefix == "local:") {
    const auto size = parse_sizes(rest);
    if (!size || size->size() != 1) refuse("'{}' must be local:BYTES, as in local:1024", text);
    return {.text = text, .form = Form::local, .value = Local{size->front()}};
  }
  if (!prefix.empty() && prefix.find('/') == std::string::npos && parse_number(rest)) {
    const std::string type = text.substr(0, colon);
    const Parameter typed{.type = type, .kind = ParameterKind::scalar, .dtype = parse_dtype(type)};
    return {.text = text, .form = Form::typed_number, .value = typed_number(rest, typed)};
  }
  return {text, parse_number(text) ? Form::number : Form::input, text};
}

KernelArguments::KernelArguments(const std::vector<std::string>& texts) {
  std::vector<std::string> written;
  for (const std::string& text : texts) {
    const ArgumentText& argument = texts_.emplace_back(parse_argument(text));
    if (argument.form != Form::output && argument.form != Form::in_place) continue;
    NpyOutput output(argument.path);
    for (const std::string& other : written) {
      if (!is_same_file(other, argument.path)) continue;
      refuse("two arguments write to '{}'; give each its own file", argument.path);
    }
    outputs_.push_back(std::move(output));
    written.push_back(argument.path);
  }
}

void KernelArguments::load(const Kernel& kernel, bool without_probe) {
  const Signature& signature = kernel.signature();
  const std::size_t count = signature.parameters.size() - (without_probe ? 1 : 0);
  if (texts_.size() != count) {
    refuse("{} takes {} arguments, not {}; give them after --", to_string(signature), count,
           texts_.size());
  }
  for (std::size_t index = 0; index < texts_.size(); ++index) {
    values_.push_back(load_one(texts_[index], signature.parameters[index], kernel.device()));
  }
}

void KernelArguments::load(const triton::Kernel& kernel) {
  for (const ArgumentText& argument : texts_) {
    const triton::Parameter* declared = find_declared(kernel, texts_.size(), values_.size());
    if (argument.value) {
      values_.push_back(*argument.value);
    } else if (argument.form == Form::number) {
      values_.push_back(triton_number(argument.text, declared));
    } else if (argument.text == "none" || argument.text == "None") {
      values_.emplace_back(nullptr);
    } else {
      const Array array = load_array(argument, kernel.device(), false);
      const bool is_descriptor =
          declared != nullptr && declared->kind == triton::ParameterKind::descriptor;
      values_.push_back(is_descriptor ? triton::descriptor(array) : Argument(array));
    }
  }
}

Argument KernelArguments::load_one(const ArgumentText& argument, const Parameter& parameter,
                                   const Device& device) {
  if (argument.value) return *argument.value;
  if (argument.form == Form::number) return typed_number(argument.text, parameter);
  if (parameter.kind == ParameterKind::scalar) {
    refuse("'{}' is not a number, which '{} {}' needs", argument.text, parameter.type,
           parameter.name);
  }
  return load_array(argument, device, parameter.read_only);
}

Array KernelArguments::load_array(const ArgumentText& argument, const Device& device,
                                  bool read_only) {
  const bool is_new = argument.form == Form::output;
  const std::size_t index = values_.size();
  const GuardedArray guarded = is_new ? GuardedArray(device, argument.shape, argument.dtype, index)
                                      : GuardedArray(load_npy(device, argument.path), index);
  arrays_.emplace(index, guarded);
  const Array& array = guarded.array();
  if (is_new) device.queue().zero(array.buffer());
  if (!read_only) writables_.push_back({array.buffer(), is_new});
  if (argument.form != Form::input) results_.push_back({argument.path, array});
  return array;
}

bool KernelArguments::remember() {
  try {
    for (Writable& writable : writables_) {
      if (writable.starts_zeroed || writable.original) continue;
      const Queue queue = writable.buffer.device().queue();
      writable.original = queue.allocate(writable.buffer.size());
      queue.copy(writable.original, writable.buffer);
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    return false;
  }
  return true;
}

void KernelArguments::restore() const {
  for (const Writable& writable : writables_) {
    const Queue queue = writable.buffer.device().queue();
    writable.starts_zeroed ? queue.zero(writable.buffer)
                           : queue.copy(writable.buffer, writable.original);
  }
}

void KernelArguments::check_guards() const {
  std::string strays;
  for (const auto& [index, guarded] : arrays_) {
    const std::optional<std::ptrdiff_t> element = guarded.stray_write();
    if (!element) continue;
    strays += fmt::format("\n  argument {} ({}) has {} elements, and element {} was written", index,
                          texts_[index].text, guarded.array().size(), *element);
  }
  if (strays.empty()) return;
  refuse(
      "the kernel wrote outside its arrays, so nothing was saved; check the launch's size against "
      "their shapes, and the kernel's indices:{}",
      strays);
}

std::vector<SavedArray> KernelArguments::save() {
  check_guards();
  for (std::size_t index = 0; index < outputs_.size(); ++index) {
    outputs_[index].write(results_[index].array);
  }
  for (NpyOutput& output : outputs_) output.commit();
  return results_;
}

}  // namespace stoker::cli
