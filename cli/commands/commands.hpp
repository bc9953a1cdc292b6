// Every subcommand. Each is defined in the file of its first word.
#pragma once

#include <vector>

#include "options/command.hpp"

namespace tputopo::cli {

Command describe_command();
Command list_command();
Command devices_command();
Command draw_command();
Command mesh_command();
Command hosts_command();
Command env_command();
Command exec_command();
Command accelerate_command();
Command lightning_command();
std::vector<Command> target_commands();
Command slurm_command();
Command check_command();
Command doctor_command();
Command retarget_command();
Command completion_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  std::vector<Command> all = target_commands();
  all.insert(all.begin(), {describe_command(), list_command(), devices_command(), draw_command(),
                           mesh_command(), hosts_command(), env_command(), exec_command()});
  all.insert(all.end(), {slurm_command(), accelerate_command(), lightning_command(), check_command(),
                         doctor_command(), retarget_command(), completion_command()});
  return all;
}

}  // namespace tputopo::cli
