// A value from Python with the name of the argument that it came in, so that a wrong type can be named.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <vector>

#include "tputopo/toolkit.hpp"

namespace tputopo::python {

namespace nb = nanobind;

class Argument {
 public:
  Argument(nb::handle value, const char* name) : value_(nb::borrow(value)), name_(name) {}

  [[nodiscard]] nb::handle value() const { return value_; }
  /// False for None.
  explicit operator bool() const { return !value_.is_none(); }
  [[nodiscard]] bool is_text() const { return PyUnicode_Check(value_.ptr()); }

  /// Of a dict of arguments: one of them, or None.
  Argument operator[](const char* key) const;
  [[nodiscard]] Argument attribute(const char* name) const { return {value_.attr(name), name}; }

  /// Of a str or bytes. Bytes that are not UTF-8 travel as os.environ has them.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string text_or_empty() const { return *this ? text() : std::string{}; }
  /// A number too large for an int is past every limit, and stays so.
  [[nodiscard]] int number() const;
  [[nodiscard]] std::optional<int> optional_number() const {
    return *this ? std::optional{number()} : std::nullopt;
  }
  [[nodiscard]] bool flag() const;
  /// Of a Slice or its name.
  [[nodiscard]] Slice slice() const;

  /// Of a str, or a Slice for its name.
  [[nodiscard]] std::string name() const;
  /// Of "4x4", (4, 4), a Slice's `chip_bounds` or a Slice; empty for None. `owner` names its slice or
  /// generation.
  [[nodiscard]] std::string shape(std::string_view owner) const;

  [[nodiscard]] std::vector<Argument> items() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::vector<int> numbers() const;
  /// Of (key, value) pairs.
  [[nodiscard]] std::vector<std::pair<Argument, Argument>> pairs() const;
  [[nodiscard]] ExtraVariables variables() const;

  /// Raises TypeError.
  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  nb::object value_;
  const char* name_;
  bool is_item_ = false;
};

}  // namespace tputopo::python
