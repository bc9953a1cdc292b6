#include "check/read/shell/script_environment.hpp"

#include <algorithm>
#include <utility>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool may_load_runtime(const Invocation& call, std::string_view program) {
  const bool only_installs =
      call.after({"pip"}) != 0 || call.after({"venv"}) != 0 || call.after({"uv", "sync"}) != 0;
  return !only_installs && (starts_with(program, "python") ||
                            is_one_of(program, "exec,torchrun,accelerate,vllm,ray,uv,nohup,env"));
}

}  // namespace

void ScriptEnvironment::read_command(const Invocation& call, std::string_view program,
                                     const std::vector<std::string>& own_variables, bool in_container) {
  const bool has_own = std::any_of(own_variables.begin(), own_variables.end(),
                                   [](std::string_view name) { return !checked_variable(name).empty(); });
  const bool is_exec = call.after({"tputopo", "exec"}) != 0;
  if (is_exec || has_own || may_load_runtime(call, program))
    add(call, /*needs_export=*/true, is_exec || in_container ? Completeness::partial : Completeness::whole);
}

void ScriptEnvironment::read_end(const Invocation& end, bool runs_commands) {
  if (last_added_.empty()) add(end, runs_commands, Completeness::whole);
}

void ScriptEnvironment::add(const Invocation& call, bool needs_export, Completeness completeness) {
  Dump variables;
  std::string fingerprint;
  bool only_names = true;
  for (const std::string_view name : checked_variables) {
    const shell::Value* value = call.state.slot_of(name).value.get();
    if (value == nullptr || value->items.empty() || is_before(value->written, own_from_)) continue;
    // What a shell inherits is checked where it is set, and only there is it whole.
    if (call.state.find(name) == nullptr || (value->written.size() == 0 && !value->items[0].text().empty())) {
      variables.set_unknown(name);
      continue;
    }
    if (needs_export && !value->exported) continue;
    const MappedText& text = value->items[0];
    const MappedText::Place place = text.place_of(0, npos);
    const Position where =
        call.file.whole.locate(place.is_whole && text.is_known() ? place.span : value->written);
    DumpAccess::set(variables, text.is_known() && !is_placeholder(text.text())
                                   ? StatedText{text.text(), name, where, false,
                                                overridable_if(call.state.find(name)->has_default())}
                                   : StatedText{std::nullopt, name, where, true});
    call.file.budget.spend(text.text().size());
    fingerprint += concat({name, "=", text.text(), "\n"});
    only_names = only_names &&
                 (ends_with(name, "ACCELERATOR_TYPE") || ends_with(name, "TOPOLOGY") || !contains(name, '_'));
  }
  // Scripts use the names of a slice for their own ends, so those alone are no environment.
  if (only_names || std::exchange(last_added_, fingerprint) == fingerprint) return;
  add_environment(
      {std::move(variables), call.state.has_unseen_variables() ? Completeness::partial : completeness},
      call.file);
}

void read_visible_chips(const Invocation& call, const ScriptContext& setting) {
  const StatedText visible = call.variable("TPU_VISIBLE_CHIPS");
  if (!visible || visible->empty() || setting.has_unseen_variables || call.state.has_unseen_variables() ||
      !may_load_runtime(call, call.words[0].text()))
    return;
  for (const std::string_view bounds : {"TPU_CHIPS_PER_PROCESS_BOUNDS", "TPU_CHIPS_PER_HOST_BOUNDS"}) {
    if (call.state.was_assigned(bounds)) return;
  }
  call.file.facts.add(call.file.facts.narrowed_chips, {setting.hardware, visible});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
