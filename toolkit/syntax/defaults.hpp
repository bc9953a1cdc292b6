// Values that the caller may override, such as ${X:-v4-8} and a Terraform variable's default.
#pragma once

#include "tputopo/version.hpp"

namespace tputopo::detail {

/// A file with such values and an error is read again with them unknown. An error that then goes away is only
/// a warning.
struct Defaults {
  bool trusted = true;
  bool used = false;

  bool trust() {
    used = true;
    return trusted;
  }
};

}  // namespace tputopo::detail
