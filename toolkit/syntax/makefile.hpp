// A Makefile's variables and recipes.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "source/source_text.hpp"
#include "syntax/shell/state.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Makefile {
  /// Expanded. One that a conditional, a function or a target gives is unknown, and `?=` gives a default.
  std::map<std::string, MappedText, std::less<>> variables;
  /// What make hands to each shell.
  std::vector<MappedText> scripts;
};

Makefile parse_makefile(const SourceText& input, shell::Budget& budget, Uses& uses);

}  // namespace detail
TPUTOPO_END_NAMESPACE
