// From the library's values to Python's. The package's .py files give the results their classes.
#pragma once

#include "argument.hpp"

namespace tputopo::python {

/// Raises tputopo.Error. The `notices` may say why, so they follow its message.
[[noreturn]] void raise(const Error& error, const Notices& notices = {});

template <class T>
T unwrap(Result<T>&& result) {
  if (!result) raise(result.error());
  return *std::move(result);
}

/// Of the keyword arguments of make_plan().
JobSpec job_spec_from(const Slice& slice, const Argument& settings);

/// Of a tputopo.Detection.
Detection detection_from(const Argument& found);

/// Of (name, number) pairs.
std::map<Port, int> ports_from(const Argument& pairs);

/// Of tputopo.Notice values.
Notices notices_from(const Argument& notices);

/// The fields of a tputopo.Detection, in order.
nb::tuple detection_tuple(const Detection& found);

nb::object to_str(std::string_view text);
inline nb::object str_or_none(std::string_view text) { return text.empty() ? nb::none() : to_str(text); }
inline nb::object int_or_none(std::optional<int> number) {
  return number ? nb::object{nb::int_(*number)} : nb::none();
}
inline nb::tuple to_tuple(Bounds bounds) { return nb::make_tuple(bounds.x, bounds.y, bounds.z); }

inline nb::tuple to_tuple(Wrap wrap) { return nb::make_tuple(wrap.x, wrap.y, wrap.z); }

template <class Items, class Convert>
nb::tuple tuple_of(const Items& items, const Convert& convert) {
  nb::list all;
  for (const auto& item : items) all.append(convert(item));
  return nb::tuple{all};
}

inline nb::tuple numbers_tuple(const std::vector<int>& numbers) {
  return tuple_of(numbers, [](int number) { return number; });
}

inline nb::tuple notices_tuple(const Notices& notices) {
  return tuple_of(notices, [](const Notice& notice) {
    return nb::make_tuple(to_str(name_of(notice.severity)), to_str(notice.message));
  });
}

/// A function of the module that takes keyword arguments, and gets them as one Argument.
template <class Function>
void define(nb::module_& module, const char* name, Function function) {
  module.def(name, [function](const nb::kwargs& given) {
    return function(Argument{given, "the arguments"});
  });
}

void bind_slices(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_meshes(nb::module_& module);
void bind_checks(nb::module_& module);
void bind_platform(nb::module_& module);
void bind_config(nb::module_& module);

}  // namespace tputopo::python
