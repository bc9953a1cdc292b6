// Between Python's values and the library's. The package's .py files give the results their classes.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tputopo/toolkit.hpp"

namespace tputopo::python {

namespace nb = nanobind;

/// Raises tputopo.Error.
[[noreturn]] void raise(const Error& error);

template <class T>
T unwrap(Result<T>&& result) {
  if (!result) raise(result.error());
  return *std::move(result);
}

/// Of a str or bytes. Bytes that are not UTF-8 travel as os.environ has them.
std::string text_of(nb::handle value);
/// None is empty.
inline std::string text_or_empty(nb::handle value) {
  return value.is_none() ? std::string{} : text_of(value);
}
/// A number too large for an int is past every limit, and stays so.
int number_of(nb::handle value);
inline std::optional<int> optional_number(nb::handle value) {
  return value.is_none() ? std::nullopt : std::optional{number_of(value)};
}
/// Of a Slice or its name.
Slice slice_of(nb::handle value);

template <class Convert>
auto vector_of(nb::handle items, const Convert& convert) {
  std::vector<decltype(convert(items))> all;
  for (const nb::handle item : items) all.push_back(convert(item));
  return all;
}

ExtraVariables variables_of(nb::handle pairs);
/// Of the keyword arguments of make_plan().
JobSpec job_spec_from(nb::handle slice, const nb::dict& settings);

nb::object to_str(std::string_view text);
inline nb::object str_or_none(std::string_view text) { return text.empty() ? nb::none() : to_str(text); }
inline nb::object int_or_none(std::optional<int> number) {
  return number ? nb::object{nb::int_(*number)} : nb::none();
}
inline nb::tuple to_tuple(Bounds bounds) { return nb::make_tuple(bounds.x, bounds.y, bounds.z); }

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

void bind_slices(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_meshes(nb::module_& module);
void bind_toolkit(nb::module_& module);

}  // namespace tputopo::python
