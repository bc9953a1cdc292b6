// The options of a command line, as each program tells them from their values and from its operands.
#pragma once

#include <string>
#include <vector>

#include "syntax/shell/run.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct OptionSyntax {
  /// The letters of the short options that take a value. They may follow others, as in -euo. With none
  /// listed, a word with one dash is one option, as -tp is.
  std::string_view letters_with_values;
  std::string_view switches;  ///< The long options that take no value.
  bool ends_at_operand = true;
};

inline constexpr std::string_view shell_names = "sh,bash,dash,ash,zsh,ksh,mksh";

inline constexpr OptionSyntax bash_options{
    "oO", "--norc,--noprofile,--login,--posix,--restricted,--verbose,--noediting,--debugger"};
/// SchedMD/slurm, src/common/slurm_opt.c. One whose value is optional takes it only after a '='.
inline constexpr OptionSyntax sbatch_options{"AaBbCcDdeFGiJLMmNnopqStwx",
                                             "--contiguous,--exclusive,--get-user-env,--hold,--ignore-pbs,--"
                                             "nice,--no-kill,--no-requeue,--overcommit,--oversubscribe,"
                                             "--parsable,--propagate,--quiet,--reboot,--requeue,--spread-job,"
                                             "--test-only,--use-min-nodes,--verbose,--wait"};
inline constexpr OptionSyntax torchrun_options{"rt",
                                               "--standalone,--module,--no-python,--no_python,--run-path,--"
                                               "run_path,--virtual-local-rank,--virtual_local_rank"};
inline constexpr OptionSyntax docker_options{"acehlmpuvw",
                                             "--rm,--privileged,--detach,--interactive,--tty,--init,--read-"
                                             "only,--quiet,--publish-all,--no-healthcheck,"
                                             "--oom-kill-disable,--sig-proxy,--replace"};
inline constexpr OptionSyntax ssh_options{"BbcDEeFIiJLlmOoPpQRSWw", {}};
/// gcloud's, which serves xpk, vLLM and `tputopo exec` too. Their options and operands mix, up to a "--".
inline constexpr OptionSyntax mixed_options{{},
                                            "--quiet,--async,--spot,--preemptible,--reserved,--internal-ip,--"
                                            "tunnel-through-iap,--log-http,--flex-start,"
                                            "--enable-autoscaling,--enable-gvnic,--twisted",
                                            false};

struct ScannedOption {
  std::string name;  ///< With its dashes.
  std::size_t word;  ///< The one that has its value, or else the option itself.
  std::size_t skip;  ///< The bytes of that word before the value; npos if it has none.
};

struct ScannedOptions {
  std::vector<ScannedOption> options;
  std::vector<std::size_t> operands;  ///< Those among the options.
  std::size_t end = 0;                ///< The first word after the options, and after a "--" that ends them.

  /// The last of that name; null if there is none.
  [[nodiscard]] const ScannedOption* find(std::string_view name) const;
};

ScannedOptions scan_options(const std::vector<shell::Argument>& words, std::size_t first,
                            const OptionSyntax& syntax);

}  // namespace detail
TPUTOPO_END_NAMESPACE
