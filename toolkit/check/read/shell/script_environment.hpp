// The TPU variables that a script gives to its programs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/read/shell/script.hpp"

namespace tputopo::detail {

class ScriptEnvironment {
 public:
  /// Judges the environment of a command, if it may load the runtime.
  void check_command(const Invocation& call, std::string_view program,
                     const std::vector<std::string>& own_variables);
  /// Judges what a script leaves, unless one of its commands has used that. In a file that runs no command,
  /// such as an env file, a variable counts without `export`.
  void check_end(const Invocation& end, bool runs_commands);

 private:
  void judge(const Invocation& call, bool needs_export, Completeness completeness);

  std::string last_judged_;
};

/// In a pod, the platform sets the bounds for all of a host's chips, so a command that hides some must set
/// them too.
void check_visible_chips(const Invocation& call, const Setting& setting);

}  // namespace tputopo::detail
