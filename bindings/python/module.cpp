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

void raise(const Error& error, const Notices& notices) {
  std::string message = error.message();
  for (const Notice& notice : notices)
    message += "\n" + std::string{name_of(notice.severity)} + ": " + notice.message;
  const nb::object exception = nb::handle{error_type}(to_str(message));
  exception.attr("code") = to_str(name_of(error.code()));
  exception.attr("nearest") = tuple_of(error.nearest(), to_str);
  PyErr_SetObject(error_type, exception.ptr());
  throw nb::python_error{};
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
  module.attr("dialects") = tuple_of(all_dialects, name);
  module.attr("ports") = tuple_of(all_ports, name);
  module.attr("formats") = tuple_of(all_formats, name);
  module.attr("finding_codes") = tuple_of(finding_codes, to_str);
  bind_slices(module);
  bind_plans(module);
  bind_meshes(module);
  bind_checks(module);
  bind_platform(module);
  bind_config(module);
}
