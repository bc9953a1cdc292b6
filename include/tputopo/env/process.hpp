// The plain values that plans and blocks hand out.
#pragma once

#include <string_view>

#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// One environment variable. It views its text.
struct Variable {
  std::string_view name;
  std::string_view value;

  friend constexpr bool operator==(const Variable& a, const Variable& b) {
    return a.name == b.name && a.value == b.value;
  }
  friend constexpr bool operator!=(const Variable& a, const Variable& b) { return !(a == b); }
  friend constexpr bool operator<(const Variable& a, const Variable& b) {
    return a.name != b.name ? a.name < b.name : a.value < b.value;
  }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Variable& variable) {
    return out << variable.name << '=' << variable.value;
  }
};

/// One process of a job. A worker is a host's index in its slice, and says nothing of the host's position.
struct Process {
  int slice = 0;
  int worker = 0;
  int local_rank = 0;

  friend constexpr bool operator==(Process a, Process b) {
    return a.slice == b.slice && a.worker == b.worker && a.local_rank == b.local_rank;
  }
  friend constexpr bool operator!=(Process a, Process b) { return !(a == b); }
  friend constexpr bool operator<(Process a, Process b) {
    if (a.slice != b.slice) return a.slice < b.slice;
    return a.worker != b.worker ? a.worker < b.worker : a.local_rank < b.local_rank;
  }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, Process process) {
    return out << "slice " << process.slice << ", worker " << process.worker << ", local rank "
               << process.local_rank;
  }
};

/// Where a plan rests on weak evidence, or a known consumer will trip on it. Its text is static.
struct Note {
  std::string_view code;      ///< Stable, for programs.
  std::string_view variable;  ///< The variable that it is about, or empty.
  std::string_view message;

  /// "VARIABLE: message", to show.
  [[nodiscard]] constexpr Text<511> text() const { return {variable, variable.empty() ? "" : ": ", message}; }

  friend constexpr bool operator==(const Note& a, const Note& b) {
    return a.code == b.code && a.variable == b.variable && a.message == b.message;
  }
  friend constexpr bool operator!=(const Note& a, const Note& b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Note& note) {
    return out << note.text();
  }
};

TPUTOPO_END_NAMESPACE
