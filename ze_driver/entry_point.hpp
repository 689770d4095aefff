#pragma once

// Makes a C entry point from a C++ function, by the types of its parameters:
// - a handle becomes its object, the first one being `this` for a member function;
// - a pointer becomes a reference, after a check for null, where the function takes one;
// - the last three become Events, where the function takes those;
// - an exception becomes a result, and so does a bool, false being "not ready".

#include <functional>
#include <tuple>

#include "command_list.hpp"

namespace stoker::ze {

template <class Result, class... Parameters>
std::tuple<Parameters...> parameters_of(Result (*)(Parameters...));
template <class Result, class Object, class... Parameters>
std::tuple<Object&, Parameters...> parameters_of(Result (Object::*)(Parameters...));
template <class Result, class Object, class... Parameters>
std::tuple<const Object&, Parameters...> parameters_of(Result (Object::*)(Parameters...) const);

template <class To, std::size_t index, class Arguments>
To convert(const Arguments& arguments) {
  const auto value = std::get<index>(arguments);
  using From = std::remove_cv_t<std::remove_pointer_t<decltype(value)>>;
  if constexpr (std::is_same_v<To, Events>) {
    return {value, std::get<index + 1>(arguments), std::get<index + 2>(arguments)};
  } else if constexpr (!std::is_reference_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_same_v<std::remove_cvref_t<To>, From>) {
    if (value == nullptr)
      refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "argument {} is null", index);
    return *value;
  } else {
    return object_of<std::remove_reference_t<To>>(value);
  }
}

template <auto function, class Parameters, class... Arguments>
ze_result_t ZE_APICALL entry_point(Arguments... arguments) noexcept {
  const auto call = [&]<std::size_t... index>(std::index_sequence<index...>) {
    const std::tuple given(arguments...);
    return std::invoke(function, convert<std::tuple_element_t<index, Parameters>, index>(given)...);
  };
  constexpr std::make_index_sequence<std::tuple_size_v<Parameters>> indices;
  try {
    check_drivers_usable();
    if constexpr (std::is_void_v<decltype(call(indices))>) {
      call(indices);
      return ZE_RESULT_SUCCESS;
    } else {
      return call(indices) ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
    }
  } catch (...) {
    return result_of_exception();
  }
}

template <auto function, class... Arguments>
void bind(ze_result_t(ZE_APICALL*& slot)(Arguments...)) {
  slot = entry_point<function, decltype(parameters_of(function)), Arguments...>;
}

/// For a member that `Object` inherits.
template <auto function, class Object, class Handle, class... Arguments>
void bind_as(ze_result_t(ZE_APICALL*& slot)(Handle, Arguments...)) {
  slot = entry_point<function, std::tuple<Object&, Arguments...>, Handle, Arguments...>;
}

template <class Object>
void destroy(Object& object) {
  delete &object;
}

}  // namespace stoker::ze
