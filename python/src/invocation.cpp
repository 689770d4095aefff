#include "invocation.hpp"

#include <stoker/ops.hpp>

#include "exchange.hpp"

namespace stoker::python {
namespace {

/// The table describes an attribute by the form of its text, from which it also sets it.
enum class Form { flag, integer, integers, number, dtype, array, word };

Form form_of(const Attribute& attribute) {
  const std::string_view form = attribute.form;
  if (form.empty()) return Form::flag;
  if (form == "N") return Form::integer;
  if (form.starts_with("N[")) return Form::integers;
  if (form == "NUMBER") return Form::number;
  if (form == "TYPE") return Form::dtype;
  return form.ends_with(".npy") ? Form::array : Form::word;
}

std::string text_of(const Attribute& attribute, nb::handle value) {
  switch (form_of(attribute)) {
    case Form::flag: return nb::bool_(value) ? "true" : "false";
    case Form::dtype: return std::string(name_of(to_dtype(value)));
    case Form::array: return {};
    case Form::word: return to_text(value);
    case Form::integers: {
      if (PyLong_CheckExact(value.ptr())) return std::to_string(to_integer(value));
      std::string text;
      for (const std::int64_t number : to_integers(value)) text += std::to_string(number) + ",";
      return text.substr(0, text.size() - 1);
    }
    case Form::integer:
    case Form::number: break;
  }
  const std::optional<Scalar> number = to_any_scalar(value);
  if (!number) refuse_type(attribute.name, "a number", value);
  return std::visit([](auto any) { return to_text(nb::cast(+any)); }, number->value());
}

std::string_view keyword_name(nb::handle key) { return nb::cast<std::string_view>(key); }

bool is_prepared(nb::handle value) { return instance<Prepared>(value) != nullptr; }

}  // namespace

std::optional<int> default_axis(const Operation& operation) {
  if (operation.name == "sort" || operation.name == "argsort") return -1;
  return operation.name == "concatenate" ? std::optional(0) : std::nullopt;
}

std::string hint_for(const Attribute& attribute) {
  switch (form_of(attribute)) {
    case Form::flag: return "bool";
    case Form::integer: return "int";
    case Form::integers: return "stoker.typing.Sizes";
    case Form::number: return "float";
    case Form::dtype: return "stoker.typing.DTypeLike";
    case Form::array: return "stoker.typing.ArrayLike";
    case Form::word: break;
  }
  std::string hint = "typing.Literal['";
  for (const char letter : attribute.form) hint += letter == '|' ? "', '" : std::string(1, letter);
  return hint + "']";
}

Expr to_expr(std::string_view operation, nb::handle value) {
  if (const auto* expr = instance<Expr>(value)) return *expr;
  const std::optional<Scalar> number = to_any_scalar(value);
  if (!number) {
    throw TypeError(std::string(operation) + ": a fused function cannot use this " +
                    class_name(value) + "; arrays must be its parameters");
  }
  return to_scalar(value) ? Expr(*number) : astype(Expr(*number), to_dtype(value.attr("dtype")));
}

bool has_expr(Handles operands) {
  return std::ranges::any_of(operands, [](nb::handle each) { return instance<Expr>(each); });
}

std::optional<Device> Invocation::device() const {
  if (options_.queue) return options_.queue->device();
  const Array* on_host = nullptr;
  for (const nb::handle operand : given_) {
    const auto* const array = instance<Array>(operand);
    if (array != nullptr && !is_host_tensor(*array)) return array->device();
    if (on_host == nullptr) on_host = array;
  }
  if (!options_.out.is_null()) return options_.out.device();
  if (on_host != nullptr) return on_host->device();
  if (!converted_.empty()) return converted_.front().device();
  return std::nullopt;
}

Array Invocation::shared(nb::handle out) const {
  const auto* const own = instance<Array>(out);
  return own != nullptr ? *own : to_shared_array(name_, out, device());
}

Array Invocation::input(nb::handle value) const {
  return to_array(name_, value, {device(), Copying::if_needed, Copying::never, true});
}

void Invocation::set_attribute(const Attribute& attribute, nb::handle value) {
  attribute.set(options_, text_of(attribute, value),
                [&](std::string_view) { return input(value); });
}

void Invocation::set_queue(nb::handle queue, nb::handle device) {
  if (!queue.is_none()) {
    if (instance<Queue>(queue) == nullptr) refuse_type(name_, "a Queue as `queue`", queue);
    options_.queue = *instance<Queue>(queue);
  }
  const std::optional<Device> named = to_device(device);
  if (!named) return;
  if (!options_.queue) options_.queue = unlocked([&] { return named->queue(); });
  if (options_.queue->device() != *named) {
    throw Error(ErrorCode::bad_input, std::string(name_) + ": the queue is on " +
                                          options_.queue->device().id() + ", not " + named->id() +
                                          "; leave `device` out");
  }
}

void Invocation::set_options(const nb::dict& keywords, const Operation* operation) {
  // These come first, since arrays among the others go to their device. Looking them up by name
  // would make a Python string each time.
  nb::handle queue = Py_None;
  nb::handle device = Py_None;
  for (const auto [key, value] : keywords) {
    if (keyword_name(key) == "queue") queue = value;
    if (keyword_name(key) == "device") device = value;
  }
  set_queue(queue, device);
  for (const auto [key, value] : keywords) {
    const std::string_view name = keyword_name(key);
    if (name != "queue" && name != "device") set_option(name, value, operation);
  }
}

void Invocation::set_option(std::string_view name, nb::handle value, const Operation* operation) {
  if (name == "out") {
    if (!value.is_none()) set_out(value);
  } else if (name == "wait_for") {
    if (!value.is_none() && !nb::try_cast(nb::list(value), options_.wait_for))
      refuse_type(name_, "only events in `wait_for`", value);
  } else if (operation == nullptr || !operation->takes(name)) {
    throw TypeError(std::string(name_) + ": it takes no keyword '" + std::string(name) + "'");
  } else if (!value.is_none()) {
    set_attribute(attribute(name), value);
  } else if (name == "axis") {
    flattens_ = default_axis(*operation).has_value();
  }
}

void Invocation::flatten(Operand& operand) {
  const Array* const array = operand.array();
  if (array == nullptr) return;
  operand = converted_.emplace_front(unlocked([&] {
    const Options when{.queue = options_.queue, .wait_for = options_.wait_for};
    return (array->is_contiguous() ? *array : copy(*array, when)).reshape({array->size()});
  }));
}

std::span<const Operand> Invocation::operands(bool typed) {
  operands_.reserve(given_.size());
  bool has_array = false;
  for (const nb::handle value : given_) {
    const auto* const array = instance<Array>(value);
    if (array != nullptr && (!is_host_tensor(*array) || array->device() == device())) {
      operands_.emplace_back(*array);
    } else if (const auto number = typed ? to_scalar(value) : to_any_scalar(value)) {
      operands_.emplace_back(*number);
      // As in NumPy, an array that is made of a NumPy scalar has its type.
      if (options_.shape && !options_.dtype && !to_scalar(value)) {
        options_.dtype = to_dtype(value.attr("dtype"));
      }
    } else {
      operands_.emplace_back(converted_.emplace_front(input(value)));
    }
    if (flattens_) flatten(operands_.back());
    has_array |= operands_.back().array() != nullptr;
  }
  if (!has_array && !device()) options_.queue = unlocked([] { return best_device().queue(); });
  return operands_;
}

std::array<Factor, 2> Invocation::factors() {
  const auto factor = [&](nb::handle value) -> Factor {
    if (is_prepared(value)) return *instance<Prepared>(value);
    return converted_.emplace_front(input(value));
  };
  return {factor(given_[0]), factor(given_[1])};
}

nb::object Invocation::apply(const Operation& operation) {
  if (has_expr(given_)) {
    std::vector<Expr> nodes;
    for (const nb::handle value : given_) nodes.push_back(to_expr(name_, value));
    return nb::cast(Expr(operation, nodes, options_));
  }
  if (!operation.is_elementwise() && operation.name == "matmul" &&
      std::ranges::any_of(given_, is_prepared)) {
    const std::array<Factor, 2> both = factors();
    return nb::cast(unlocked([&] { return matmul(both[0], both[1], options_); }));
  }
  const std::span<const Operand> values = operands(operation.is_elementwise());
  return nb::cast(unlocked([&] { return operation.apply(values, options_); }));
}

}  // namespace stoker::python
