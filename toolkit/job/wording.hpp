// Naming a setting in the words of the interface that the user has.
#pragma once

#include <algorithm>

#include "tputopo/core/concat.hpp"
#include "tputopo/toolkit/jobs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// "--slice-id 0 to 3" or "slice_id=0 to 3". `name` is the flag's.
inline std::string setting(Wording wording, std::string name, std::string_view value = {}) {
  if (wording == Wording::flags) return concat({"--", name, value.empty() ? "" : " ", value});
  std::replace(name.begin(), name.end(), '-', '_');
  return concat({name, "=", value == "auto" ? "\"auto\"" : value});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
