// What looks like a setting, in a text that no parser has vouched for. It is only ever a reason to leave a
// value to a person.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Setting {
  std::string_view name;   ///< As it is written.
  std::string key;         ///< In lower case, with underscores between its words.
  std::string_view value;  ///< A view of the text.
};

/// KEY=VALUE, "key": value, ${KEY:-VALUE}, --key VALUE, a name with a `value:` after it, and the default of a
/// Terraform variable. They are in the order of the text.
std::vector<Setting> settings_in(std::string_view text);

}  // namespace detail
TPUTOPO_END_NAMESPACE
