// What a reader has to say beside its answer.
#pragma once

#include <string>
#include <vector>

#include "tputopo/check/report.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// A note or a warning, for the caller to show.
struct Notice {
  Severity severity = Severity::note;
  std::string message;

  friend bool operator==(const Notice& a, const Notice& b) {
    return a.severity == b.severity && a.message == b.message;
  }
  friend bool operator!=(const Notice& a, const Notice& b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Notice& notice) {
    return out << notice.severity << ": " << notice.message;
  }
};

using Notices = std::vector<Notice>;

TPUTOPO_END_NAMESPACE
