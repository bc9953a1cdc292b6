#include "check/read/shell/script_environment.hpp"

#include <algorithm>
#include <utility>

namespace tputopo::detail {
namespace {

bool may_load_runtime(const Invocation& call, std::string_view program) {
  const bool only_installs =
      call.after({"pip"}) != 0 || call.after({"venv"}) != 0 || call.after({"uv", "sync"}) != 0;
  return !only_installs && (starts_with(program, "python") ||
                            is_among(program, "exec,torchrun,accelerate,vllm,ray,uv,nohup,env"));
}

}  // namespace

void ScriptEnvironment::check_command(const Invocation& call, std::string_view program,
                                      const std::vector<std::string>& own_variables) {
  const bool has_own = std::any_of(own_variables.begin(), own_variables.end(),
                                   [](std::string_view name) { return !checked_variable(name).empty(); });
  const bool is_completed = call.after({"tputopo", "exec"}) != 0;
  if (is_completed || has_own || may_load_runtime(call, program))
    judge(call, /*needs_export=*/true, is_completed ? Completeness::partial : Completeness::whole);
}

void ScriptEnvironment::check_end(const Invocation& end, bool runs_commands) {
  if (last_judged_.empty()) judge(end, runs_commands, Completeness::whole);
}

void ScriptEnvironment::judge(const Invocation& call, bool needs_export, Completeness completeness) {
  Dump dump;
  std::string fingerprint;
  bool only_names = true;
  for (const std::string_view name : checked_variables) {
    const shell::Value* value = call.state.slot_of(name).value.get();
    if (value == nullptr || value->items.empty()) continue;
    // What a shell inherits is checked where it is set, and only there is it whole.
    if (call.state.find(name) == nullptr || (value->written.size() == 0 && !value->items[0].text().empty())) {
      dump.set_unknown(name);
      continue;
    }
    if (needs_export && !value->exported) continue;
    const Mapped& text = value->items[0];
    const Mapped::Place place = text.place_of(0, npos);
    const Position where =
        call.file.whole.locate(place.is_whole && text.is_known() ? place.span : value->written);
    if (text.is_known()) dump.set(name, text.text(), where);
    if (!text.is_known()) dump.set_unknown(name, where);
    call.file.budget.spend(text.text().size());
    fingerprint += concat({name, "=", text.text(), "\n"});
    only_names = only_names &&
                 (ends_with(name, "ACCELERATOR_TYPE") || ends_with(name, "TOPOLOGY") || !contains(name, '_'));
  }
  // Scripts use the names of a slice for their own ends, so those alone are no environment.
  if (only_names || std::exchange(last_judged_, fingerprint) == fingerprint) return;
  check_dump(dump, call.state.has_unseen_variables() ? Completeness::partial : completeness, call.file);
}

void check_visible_chips(const Invocation& call, const Setting& setting) {
  const StatedText visible = call.variable("TPU_VISIBLE_CHIPS");
  if (!visible || visible->empty() || !setting.target || setting.has_unseen_variables ||
      call.state.has_unseen_variables() || !may_load_runtime(call, call.words[0].text()))
    return;
  for (const std::string_view bounds : {"TPU_CHIPS_PER_PROCESS_BOUNDS", "TPU_CHIPS_PER_HOST_BOUNDS"}) {
    if (call.state.was_assigned(bounds)) return;
  }
  const int chips = setting.target->known.slice.chips_per_host();
  const auto shown = static_cast<int>(std::count(visible->begin(), visible->end(), ',')) + 1;
  if (shown >= chips) return;
  call.file.findings.warning(Code::visible_chips, visible.where,
                             {said(visible), ", which shows ", Counted{shown, "chip"}},
                             {"GKE sets the bounds for all ", chips, " of the host"},
                             {"set TPU_CHIPS_PER_PROCESS_BOUNDS and TPU_PROCESS_BOUNDS too, as `tputopo env "
                              "--profile isolated` does"});
}

}  // namespace tputopo::detail
