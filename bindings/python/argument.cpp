#include "argument.hpp"

#include <algorithm>

#include "convert.hpp"
#include "tputopo/core/concat.hpp"

namespace tputopo::python {

Argument Argument::operator[](const char* key) const {
  PyObject* found = PyDict_GetItemString(value_.ptr(), key);
  return {found == nullptr ? Py_None : found, key};
}

void Argument::refuse(std::string_view wanted) const {
  const std::string type = nb::str{value_.type().attr("__name__")}.c_str();
  throw nb::type_error(
      detail::concat({is_item_ ? "each item of " : "", name_, " must be ", wanted, ", not ", type}).c_str());
}

std::string Argument::text() const {
  if (PyBytes_Check(value_.ptr()))
    return {PyBytes_AsString(value_.ptr()), static_cast<std::size_t>(PyBytes_Size(value_.ptr()))};
  if (!is_text()) refuse("a str");
  PyObject* bytes = PyUnicode_AsEncodedString(value_.ptr(), "utf-8", "surrogateescape");
  if (bytes != nullptr) return Argument{nb::steal(bytes), name_}.text();
  PyErr_Clear();
  raise(
      {ErrorCode::unrepresentable, {name_, " has a lone surrogate, which no encoding can carry; remove it"}});
}

int Argument::number() const {
  PyObject* index = PyNumber_Index(value_.ptr());
  if (index == nullptr) {
    PyErr_Clear();
    refuse("an int");
  }
  constexpr long long limit = 1'000'000'000;
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(nb::steal(index).ptr(), &overflow);
  return static_cast<int>(overflow != 0 ? overflow * limit : std::clamp(number, -limit, limit));
}

bool Argument::flag() const {
  if (!PyBool_Check(value_.ptr())) refuse("True or False");
  return value_.ptr() == Py_True;
}

Slice Argument::slice() const {
  if (nb::isinstance<Slice>(value_)) return nb::cast<Slice>(value_);
  if (!is_text() && !PyBytes_Check(value_.ptr())) refuse("a Slice or its name");
  return unwrap(parse(text()));
}

std::string Argument::name() const {
  return nb::isinstance<Slice>(value_) ? std::string{slice().name()} : text();
}

std::string Argument::shape(std::string_view owner) const {
  if (nb::isinstance<Slice>(value_)) return slice().suffixed_topology();
  if (!PyTuple_Check(value_.ptr()) && !PyList_Check(value_.ptr())) {
    if (*this && !is_text() && !PyBytes_Check(value_.ptr())) refuse("a str or a tuple");
    return text_or_empty();
  }
  std::vector<std::string> axes;
  for (const int axis : numbers()) axes.push_back(std::to_string(axis));
  const Result<Generation> generation =
      parse(owner) ? parse(owner)->generation() : parse_generation(owner.substr(0, owner.rfind('-')));
  const Result<Generation> whole = parse_generation(owner);
  const bool is_flat = (whole || generation) && facts_of(whole ? *whole : *generation).axes == 2;
  if (is_flat && axes.size() == 3 && axes[2] == "1") axes.pop_back();
  return detail::listed(axes, "x");
}

std::vector<Argument> Argument::items() const {
  if (!nb::isinstance<nb::iterable>(value_)) refuse("a list");
  std::vector<Argument> all;
  for (const nb::handle item : value_) all.emplace_back(item, name_).is_item_ = true;
  return all;
}

std::vector<std::string> Argument::texts() const {
  std::vector<std::string> all;
  for (const Argument& item : items()) all.push_back(item.text());
  return all;
}

std::vector<int> Argument::numbers() const {
  std::vector<int> all;
  for (const Argument& item : items()) all.push_back(item.number());
  return all;
}

std::vector<std::pair<Argument, Argument>> Argument::pairs() const {
  std::vector<std::pair<Argument, Argument>> all;
  for (const Argument& item : items()) {
    const std::vector<Argument> pair = item.items();
    if (pair.size() != 2) item.refuse("a pair");
    all.emplace_back(pair[0], pair[1]);
  }
  return all;
}

ExtraVariables Argument::variables() const {
  ExtraVariables all;
  for (const auto& [name, value] : pairs()) all.emplace_back(name.text(), value.text());
  return all;
}

}  // namespace tputopo::python
