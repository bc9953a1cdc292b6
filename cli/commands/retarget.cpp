#include <algorithm>

#include "commands/changes.hpp"
#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

int run_retarget(const Arguments& arguments, Output& out) {
  const auto slice_of = [&](std::string_view option) {
    if (!arguments.has(option)) fail({"retarget needs --", option, ", as in --from v5e-16 --to v6e-32"});
    const ChosenSlice chosen = value_or_fail(choose_slice(*arguments.text(option)));
    if (chosen.detection) tell_notices(chosen.detection->notices);
    return chosen.slice;
  };
  const Slice from = slice_of("from");
  const Slice to = slice_of("to");
  const Words& paths = arguments.operands();
  if (paths.empty()) fail({"retarget needs files or folders; . is this folder"});
  const Words excluded = arguments.all("exclude");
  CheckOptions options;
  options.exclude = {excluded.begin(), excluded.end()};

  const Changes changes = value_or_fail(plan_retarget(from, to, {paths.begin(), paths.end()}, options));
  if (arguments.has("write"))
    write_changes(changes);
  else
    out.append(to_patch(changes.files));
  out.flush();
  tell_chores(changes);
  if (changes.files.empty())
    tell("warning", {"nothing was moved from ", from.spelling(), " to ", to.spelling()});
  const auto is_reminder = [](const Chore& chore) { return chore.severity == Severity::note; };
  return !changes.files.empty() && std::all_of(changes.left.begin(), changes.left.end(), is_reminder)
             ? 0
             : exit_findings;
}

}  // namespace

Command retarget_command() {
  return {"retarget",
          "PATH...",
          "A patch that moves manifests, scripts and Terraform to another slice",
          {{"from", "SLICE", "The slice that the files state, as v5e-16 or v5p-4x4x16"},
           {"to", "SLICE", "The slice that they should state; on a TPU, `auto` is its own"},
           {"write", "", "Change the files, and print no patch"},
           exclude_option()},
          "tputopo retarget --from v5e-16 --to v6e-32 .",
          run_retarget};
}

}  // namespace tputopo::cli
