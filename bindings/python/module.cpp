// tputopo._core: its exception, and the conversions that every part uses.
#include "convert.hpp"

namespace tputopo::python {
namespace {

PyObject* error_type = nullptr;

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error{};
  return nb::steal(made);
}

}  // namespace

void raise(const Error& error) {
  const nb::object exception = nb::handle{error_type}(to_str(error.message()));
  exception.attr("code") = to_str(name_of(error.code()));
  exception.attr("nearest") = tuple_of(error.nearest(), to_str);
  PyErr_SetObject(error_type, exception.ptr());
  throw nb::python_error{};
}

std::string text_of(nb::handle value) {
  if (PyBytes_Check(value.ptr()))
    return {PyBytes_AS_STRING(value.ptr()), static_cast<std::size_t>(PyBytes_GET_SIZE(value.ptr()))};
  if (!PyUnicode_Check(value.ptr()))
    throw nb::type_error((std::string{"expected a str, not "} + Py_TYPE(value.ptr())->tp_name).c_str());
  PyObject* bytes = PyUnicode_AsEncodedString(value.ptr(), "utf-8", "surrogateescape");
  if (bytes != nullptr) return text_of(nb::steal(bytes));
  PyErr_Clear();
  raise({ErrorCode::unrepresentable,
         {"this text has a lone surrogate, which no encoding can carry; remove it"}});
}

int number_of(nb::handle value) {
  constexpr long long limit = 1'000'000'000;
  int overflow = 0;
  const long long number =
      PyLong_AsLongLongAndOverflow(checked(PyNumber_Index(value.ptr())).ptr(), &overflow);
  return static_cast<int>(overflow != 0 ? overflow * limit : std::clamp(number, -limit, limit));
}

Slice slice_of(nb::handle value) {
  return nb::isinstance<Slice>(value) ? nb::cast<Slice>(value) : unwrap(parse(text_of(value)));
}

ExtraVariables variables_of(nb::handle pairs) {
  return vector_of(pairs, [](nb::handle pair) {
    return std::pair{text_of(pair[nb::int_(0)]), text_of(pair[nb::int_(1)])};
  });
}

nb::object to_str(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

}  // namespace tputopo::python

// NOLINTNEXTLINE(readability-identifier-naming,performance-unnecessary-value-param): nanobind's own.
NB_MODULE(_core, module) {
  using namespace tputopo;
  using namespace tputopo::python;
  // Objects that live until the interpreter ends are no leak.
  nb::set_leak_warnings(false);
  error_type = PyErr_NewExceptionWithDoc(
      "tputopo.Error",
      "Bad input. `code` names the kind, as \"no_such_size\", and `nearest` has valid names near it.",
      PyExc_ValueError, nullptr);
  module.attr("Error") = nb::handle{error_type};
  module.attr("version") = to_str(version);
  module.attr("reads_yaml") = reads_yaml();
  const auto name = [](auto value) { return to_str(name_of(value)); };
  module.attr("generations") = tuple_of(all_generations, name);
  module.attr("profiles") = tuple_of(all_profiles, name);
  module.attr("formats") = tuple_of(all_formats, name);
  module.attr("finding_codes") = tuple_of(finding_codes, to_str);
  bind_slices(module);
  bind_plans(module);
  bind_meshes(module);
  bind_toolkit(module);
}
