#include "config/launch.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void write_packing(const ConfigOptions& options, Script& script) {
  const bool is_rooted =
      starts_with(options.workdir, "/") || starts_with(options.workdir, "./") || options.workdir == ".";
  script.append({"# The folder is packed before anything is billed, less what git ignores.\nworkdir=",
                 shell_word((is_rooted ? "" : "./") + options.workdir), R"sh(
archive=$scratch/tputopo-$run.tar.gz
[ -d "$workdir" ] || fail "--workdir $workdir is no folder. Run the script where it is one."
command -v git >/dev/null || fail '--workdir needs git, to leave out what git ignores. Install it.'
# git also lists files that were deleted, and a repository within this one as one entry.
export keep_files='for file; do
  if [ -f "$file" ] || [ -L "$file" ]; then
    printf "%s\0" "$0/$file"
  elif [ -e "$file/.git" ]; then
    (cd "./$file" && git ls-files -zco --exclude-standard | xargs -0 sh -c "$keep_files" "$0/${file%/}") || exit
  fi
done'
(
  cd -P "$workdir"
  case $(LC_ALL=C git rev-parse 2>&1) in
    *'not a git repository'*)
      git init -q --bare "$scratch/git"
      git --git-dir="$scratch/git" --work-tree=. ls-files -zo --exclude-standard ;;
    *) git ls-files -zco --exclude-standard ;;
  esac >"$scratch/listed"
  xargs -0 sh -c "$keep_files" . <"$scratch/listed" >"$scratch/files"
  [ -s "$scratch/files" ] || fail "--workdir $workdir is empty, or git ignores all of it. Give the folder of your code."
  COPYFILE_DISABLE=1 tar -czf "$archive" --null -T "$scratch/files"
)

)sh"});
}

/// A step does not belong to its connection, so a second connection follows it and does not start it again.
void write_host_programs(const ConfigOptions& options, const HostAccess& access, Script& script) {
  const std::string state =
      concat({"cd 2>/dev/null\nhost=$(uname -n)\nstate=$PWD/.tputopo/", options.name, "/$host\n"});
  script.append(
      {R"sh(# Runs on a host. It starts a step unless an earlier connection has, and follows it to its end.
runner() {
  cat <<'RUNNER'
)sh",
       state, "step=$state/$1 label=\"[$host ", access.worker, R"sh(]" lines=+1
labelled() { while IFS= read -r line || [ -n "$line" ]; do printf '%s\n' "$label $line"; done; }
say() { printf '%s\n' "$label tputopo: $*" >&2; }
mkdir -p "$state" && exec 9>"$state/busy" || exit
if [ -d "$step" ]; then
  lines=100
  say "connected again; the last lines follow, and all are in $step"
elif flock -w 5 9; then
  mkdir "$step" && exec 8>"$step/running" && flock 8 && echo "$1" >"$state/last" || exit
  PATH=$PATH:$PWD/.local/bin PYTHONUNBUFFERED=1 setsid -f sh -c 'trap : TERM; echo $$ >"$0/group"
    bash -c "$1" 8>&- 9>&-; echo $? >"$0/status"' "$step" "$3" </dev/null >"$step/out" 2>"$step/err" || exit
else
  say 'an earlier run is still at work here. Wait for it, or run the script with --replace to stop it.'
  exit 75
fi
exec 8>&- 9>&-
flock "$step/running" true &
waiter=$!
tail -n "$lines" -f -s 0.1 --pid="$waiter" "$step/out" | labelled &
tail -n "$lines" -f -s 0.1 --pid="$waiter" "$step/err" | labelled >&2 &
wait
# gcloud takes status 255 for a lost connection, so that becomes 254.
code=$(grep -svx 255 "$step/status" || echo 254)
if [ -e "$step/replaced" ]; then
  say "${1#*.} was stopped by a later run"
  exit 75
elif [ -e "$step/stopped" ]; then
  say "${1#*.} was stopped"
  exit 143
fi
[ "$code" = 0 ] || say "${1#*.} failed with status $code"
exit "$code"
RUNNER
}
# Runs on a host. It gives a step some seconds to end, and then stops all its processes. JAX catches TERM.
stopper() {
  cat <<'STOPPER'
)sh",
       state, R"sh(step=$state/$1
[ "$1" != last ] || step=$state/$(cat "$state/last") || exit 0
[ "$2" = 0 ] || timeout "$2" sh -c 'until [ -e "$0/status" ]; do sleep 1; done' "$step"
# With its folder there, a step that has not started never will.
mkdir -p "$step"
flock -n "$step/running" true && exit
touch "$step/stopped"
[ "$1" != last ] || touch "$step/replaced"
group=$(cat "$step/group") && kill -TERM "-$group" || exit
timeout 10 sh -c 'while kill -0 "-$0"; do sleep 1; done' "$group" || kill -KILL "-$group"
flock -w 10 "$step/running" true
STOPPER
}
)sh"});
}

void write_step_functions(const ConfigOptions& options, const HostAccess& access, Script& script) {
  script.append(
      {"ssh_to() { exec ", access.ssh, " --command=\"$2\"; }\n",
       options.workdir.empty() ? "" : concat({"copy_to() { exec ", access.scp, "; }\n"}),
       R"sh(run_on() { ssh_to "$1" "sh -c $(quoted "$(runner)") runner $run.$step $2 $(quoted "$shell_line")"; }
stop() (
  pids='' code=0
  for target in $targets; do
    ssh_to "$target" "sh -c $(quoted "$(stopper)") stopper $1 $2" &
    pids="$pids $!"
  done
  for pid in $pids; do wait "$pid" || code=1; done
  exit "$code"
) </dev/null >/dev/null 2>&1 3>&-
# Tries an action on one target until the connection holds. A new host takes a while to accept ssh.
persist() {
  attempts=0
  while [ -e "$scratch/live" ]; do
    since=$(date +%s)
    "$@" </dev/null 3>&- &
    echo $! >"$scratch/$3.pid"
    await && code=0
    rm -f "$scratch/$3.pid"
    case $step:$code in *:0) return ;; *:75) break ;; *:255 | connect* | job:*) ;; *) break ;; esac
    [ -e "$scratch/failed" ] || sleep 1
    [ ! -e "$scratch/failed" ] || return 0
    [ "$step" != job ] || [ $(($(date +%s) - since)) -lt 1800 ] || attempts=0
    if [ $((attempts += )sh",
       access.own_attempts == 1 ? "1" : concat({"code == 255 ? ", access.own_attempts, " : 1"}),
       R"sh()) -ge 30 ]; then
      echo "tputopo: $2 cannot be reached. Any other host goes on, and is billed, until its $step ends." >&2
      break
    fi
    sleep 10
  done
  [ ! -e "$scratch/live" ] || echo "$code" >"$scratch/lost"
}
# Passes errors on. When one host fails, the others would wait for it, so they get 30 seconds to end.
watch() {
  while IFS= read -r line || [ -n "$line" ]; do
    [ -e "$scratch/live" ] || return 0
    printf '%s\n' "$line" >&2
    case $line in
      "["*"] tputopo: $step failed with status "*) ;;
      "["*"] tputopo: $step was stopped by a later run") touch "$scratch/replaced"; continue ;;
      *) continue ;;
    esac
    [ ! -e "$scratch/failed" ] || continue
    echo "${line##* }" >"$scratch/failed"
    case $step in smoke-test | job) stop "$run.$step" 30 & ;; esac
  done
  wait
}
# Takes the name of a step, its action and its shell line. It ends the script unless all hosts succeed.
on_all() {
  step=$1 shell_line=${3-} number=0
  {
    for target in $targets; do
      persist "$2" "$target" "$number" &
      number=$((number + 1))
    done
    wait
  } 2>&1 >&3 | watch &
  wait $!
  step=
  [ ! -e "$scratch/replaced" ] || { made=; exit 75; }
  [ ! -e "$scratch/failed" ] || exit "$(cat "$scratch/failed")"
  [ -e "$scratch/lost" ] || return 0
  code=$(cat "$scratch/lost")
  if [ "$1" = job ] || [ "$code" = 75 ]; then
    made=
    echo 'tputopo: a job may still be running. With --replace, the script stops that and starts anew.' >&2
  fi
  exit "$code"
}
)sh"});
}

void write_ending(const ConfigOptions& options, Script& script) {
  constexpr std::string_view deletion = R"sh(  if [ -n "$made" ]; then
    echo 'tputopo: deleting what this made.' >&2
    left=
    # Ctrl-C may have ended the reader of the output.
    for resource in $resources; do ($resource exists && $resource delete) >/dev/null 2>&1 || left="$left $resource"; done
    [ -n "$left" ] || echo 'tputopo: it has all been deleted.' >&2
    resources=$left signal=
  fi
)sh";
  script.append({R"sh(end_launch() {
  rm -f "$scratch/live"
  cat "$scratch"/*.pid 2>/dev/null | xargs kill 2>/dev/null
  rm -rf "$scratch"
  # After a signal the reminder comes first, because a second one ends the script.
  [ -z "$signal" ] || { say_how_to_delete; trap - INT TERM; }
  case $step in setup | smoke-test | job)
    stop "$run.$step" 0 || echo "tputopo: the $step may still be running. The script's --replace stops it." >&2
  esac
)sh",
                 options.delete_after ? deletion : "", "  [ -n \"$signal\" ] || say_how_to_delete\n}\n\n"});
}

/// The variables and the folder of the set-up and the command.
std::string preamble_of(const ConfigOptions& options) {
  std::string text = options.workdir.empty() ? "" : concat({"cd ./", options.name, " || exit; "});
  for (const auto& [name, value] : distinct_variables(options.extra_variables))
    text += concat({"export ", name, "=", shell_word(value), "; "});
  return text;
}

}  // namespace

void prepare_launch(const Slice& slice, const ConfigOptions& options, const HostAccess& access,
                    const std::vector<Resource>& resources, Script& script, std::string_view delete_flags) {
  require_command_for_variables(options);
  script.append({R"sh(case $* in
  '' | --replace) ;;
  *) fail 'this script takes only --replace, which first stops the job of an earlier run.' ;;
esac
run=$(date -u +%Y%m%d-%H%M%S)-$$ step=
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
touch "$scratch/live"
exec 3>&1

)sh"});
  if (!options.workdir.empty()) write_packing(options, script);
  write_host_programs(options, access, script);
  write_step_functions(options, access, script);
  write_ending(options, script);
  script.claim(slice, resources, "end_launch", delete_flags);
}

void write_launch(const Slice& slice, const ConfigOptions& options, Script& script, Config& config) {
  script.append({R"sh(# One target goes first, because gcloud may have to make a key.
all=$targets targets=${targets%% *}
[ "$targets" = "$all" ] || [ $# != 0 ] || on_all connect-first run_on true
targets=$all
[ $# = 0 ] || { stop last 0 & await || true; }
on_all connect run_on true
made=yes

)sh"});
  if (!options.workdir.empty()) {
    script.append(
        {"# The folder goes over its last copy, so the files that a job has saved there stay.\n"
         "on_all copy copy_to\non_all unpack run_on \"trap 'rm -f ${archive##*/}' EXIT; mkdir -p ",
         options.name, " && tar -xmzf ${archive##*/} -C ", options.name, "\"\n\n"});
  }
  if (!options.setup.empty())
    script.append({"on_all setup run_on ", shell_word(preamble_of(options) + options.setup), "\n\n"});
  script.append(
      {"# Each host prints its worker, its process index, the total of devices, and its own.\n"
       "smoke_test() {\n  cat <<'SMOKE_TEST'\n#!/bin/sh\n",
       smoke_test(slice, options.num_slices),
       "\nSMOKE_TEST\n}\non_all smoke-test run_on \"$(smoke_test)\"\n\n"});
  if (options.command.empty()) return script.append({"# on_all job run_on 'python3 train.py'\n"});
  script.append({"on_all job run_on ",
                 shell_word(concat({preamble_of(options), "(", shell_words(options.command), ")"})), "\n"});
  if (options.workdir.empty())
    add_warning(config,
                {"nothing is copied to the hosts, so they lack any file that the command needs; give your "
                 "folder as --workdir DIR"});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
