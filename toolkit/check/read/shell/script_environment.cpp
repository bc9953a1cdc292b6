#include "check/read/shell/script_environment.hpp"

#include <algorithm>
#include <utility>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool may_load_runtime(const Invocation& call) {
  auto word = call.words.begin();
  while (word != call.words.end() && is_one_of(word->text(), "exec,nohup,env")) ++word;
  if (word == call.words.end() || call.after({"pip"}) != 0 || call.after({"venv"}) != 0) return false;
  const std::string_view program = base_name(word->text());
  const std::string_view verb = word + 1 == call.words.end() ? "" : std::string_view{word[1].text()};
  if (is_one_of(verb, "--version,-V,--help,-h")) return false;
  if (starts_with(program, "python") && verb == "-c" && word + 2 != call.words.end()) {
    const std::string& code = word[2].text();
    return contains(code, "jax") || contains(code, "torch") || contains(code, "tensorflow") ||
           !word[2].is_known();
  }
  if (is_one_of(program, "ray,uv,accelerate")) return is_one_of(verb, "start,run,launch,test");
  return starts_with(program, "python") || is_one_of(program, "torchrun,vllm") || word != call.words.begin();
}

}  // namespace

void ScriptEnvironment::read_command(const Invocation& call, const std::vector<std::string>& own_variables) {
  const bool has_own = std::any_of(own_variables.begin(), own_variables.end(),
                                   [](std::string_view name) { return !checked_variable(name).empty(); });
  const bool is_exec = call.after({"tputopo", "exec"}) != 0;
  if (is_exec || has_own || may_load_runtime(call))
    add(call, /*needs_export=*/true, is_exec ? Completeness::partial : Completeness::whole);
}

void ScriptEnvironment::read_end(const Invocation& end, bool runs_commands) {
  if (last_added_.empty()) add(end, runs_commands, Completeness::whole);
}

void ScriptEnvironment::add(const Invocation& call, bool needs_export, Completeness completeness) {
  Dump variables;
  std::string fingerprint = setting_->workers.get_more ? "\n" : "";
  bool only_names = fingerprint.empty();
  for (const std::string_view name : checked_variables) {
    const shell::Value* value = call.state.slot_of(name).value.get();
    if (value == nullptr || value->items.empty() || is_before(value->written, own_from_)) continue;
    // What a shell inherits is checked where it is set, and only there is it whole.
    if (value->written.size() == 0 && !value->items[0].text().empty()) {
      variables.set_unknown(name);
      continue;
    }
    const shell::Value* now = call.state.find(name);
    if (now != nullptr && needs_export && !value->exported) continue;
    const MappedText& text = value->items[0];
    const MappedText::Place place = text.place_of(0, npos);
    const Position where =
        call.file.whole.locate(place.is_whole && text.is_known() ? place.span : value->written);
    DumpAccess::set(variables,
                    now != nullptr && text.is_known() && !is_placeholder(text.text())
                        ? StatedText{text.text(), name, where, false, overridable_if(now->has_default())}
                        : StatedText{std::nullopt, name, where, true});
    if (now == nullptr && !setting_->workers) continue;
    call.file.budget.spend(text.text().size());
    fingerprint += concat({name, "=", text.text(), "\n"});
    const bool names_slice = ends_with(name, "ACCELERATOR_TYPE") || ends_with(name, "TOPOLOGY");
    only_names = only_names && (!contains(name, '_') ||
                                (names_slice && !(setting_->in_container && starts_with(name, "TPU_"))));
  }
  // Scripts use the names of a slice for their own ends, so those alone are no environment.
  if (only_names || std::exchange(last_added_, fingerprint) == fingerprint) return;
  if (setting_->in_container || call.state.has_unseen_variables()) completeness = Completeness::partial;
  add_environment({std::move(variables), completeness, setting_->workers}, call.file);
}

void read_visible_chips(const Invocation& call, const ScriptContext& setting) {
  const StatedText visible = call.variable("TPU_VISIBLE_CHIPS");
  if (!visible || visible->empty() || setting.has_unseen_variables || call.state.has_unseen_variables() ||
      !may_load_runtime(call))
    return;
  for (const std::string_view bounds : {"TPU_CHIPS_PER_PROCESS_BOUNDS", "TPU_CHIPS_PER_HOST_BOUNDS"}) {
    if (call.state.was_assigned(bounds)) return;
  }
  call.file.facts.add(call.file.facts.narrowed_chips, {setting.hardware, visible});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
