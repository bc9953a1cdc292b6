// The TPU variables that a script gives to its programs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/read/shell/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

inline bool is_before(Span written, std::size_t offset) {
  return written.file == 0 && written.begin < offset;
}

class ScriptEnvironment {
 public:
  /// The blocks of a guide show different environments, so only what is written from that offset on counts.
  explicit ScriptEnvironment(const ScriptContext& setting, std::size_t own_from = 0)
      : setting_(&setting), own_from_(own_from) {}

  /// Adds the environment of a command, if it may load the runtime.
  void read_command(const Invocation& call, const std::vector<std::string>& own_variables);
  /// Adds what a script leaves, unless one of its commands has used that. In a file that runs no command,
  /// such as an env file, a variable counts without `export`.
  void read_end(const Invocation& end, bool runs_commands);

 private:
  using Completeness = ProcessEnvironment::Completeness;

  void add(const Invocation& call, bool needs_export, Completeness completeness);

  const ScriptContext* setting_;
  std::size_t own_from_;
  std::string last_added_;
};

/// In a pod, the platform sets the bounds for all of a host's chips, so a command that hides some must set
/// them too.
void read_visible_chips(const Invocation& call, const ScriptContext& setting);

}  // namespace detail
TPUTOPO_END_NAMESPACE
