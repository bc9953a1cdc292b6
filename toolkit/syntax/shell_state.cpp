#include "syntax/shell_state.hpp"

#include <utility>

namespace tputopo::detail {

const ShellValue* ShellState::find(std::string_view name) const {
  const auto found = variables_.find(name);
  if (found == variables_.end() || found->second.assigned_at <= forgotten_before_) return nullptr;
  if (found->second.assigned_at <= function_began_at_) {
    const auto count = assignment_counts_.find(name);
    if (count == assignment_counts_.end() || count->second != 1) return nullptr;
    if (sources_files_ && !defaults_.trust()) return nullptr;
  }
  if (found->second.assigned_at <= doubted_before_ && !defaults_.trust()) return nullptr;
  return &found->second.value;
}

bool ShellState::has_any(std::string_view prefix) const {
  const auto first = variables_.lower_bound(prefix);
  return first != variables_.end() && starts_with(first->first, prefix);
}

void ShellState::for_each(const std::function<void(std::string_view, const ShellValue&)>& visit) const {
  for (const auto& [name, slot] : variables_) visit(name, slot.value);
}

void ShellState::assign(const std::string& name, ShellValue value) {
  Slot& slot = variables_[name];
  if (!branches_.empty()) branches_.back().before.try_emplace(name, slot);
  value.exported = !value.unset && (value.exported || slot.value.exported);
  slot = {std::move(value), ++clock_};
}

void ShellState::mark_exported(const std::string& name) {
  const ShellValue* known = find(name);
  ShellValue value = known != nullptr ? *known : ShellValue{};
  value.exported = true;
  spend(value.items.empty() ? 0 : value.items.size() + value.items[0].size());
  assign(name, value);
}

void ShellState::enter_branch() {
  require_depth(branches_.size() + 1);
  branches_.emplace_back();
}

void ShellState::hide(const std::string& name) {
  const auto found = variables_.find(name);
  if (found != variables_.end() && !branches_.empty())
    branches_.back().hidden.try_emplace(name, std::exchange(found->second.assigned_at, 0));
}

void ShellState::leave_branch() {
  if (branches_.empty()) return;
  Branch branch = std::move(branches_.back());
  branches_.pop_back();
  if (!branch.function.empty()) function_began_at_ = 0;
  for (const auto& [name, assigned_at] : branch.hidden)
    (branch.before.count(name) != 0 ? branch.before : variables_)[name].assigned_at = assigned_at;
  for (auto& [name, before] : branch.before) {
    ShellValue after;
    after.exported = variables_[name].value.exported;
    after.where = variables_[name].value.where;
    const bool from_caller = variables_[name].value.items == after.items;
    variables_[name] = before;
    if (!branch.function.empty()) {
      assigned_by_function_[branch.function].push_back(name);
      continue;
    }
    // As in the parsing of options: the earlier value holds unless the caller gives another.
    if (from_caller && find(name) != nullptr && !before.value.unset && trusts_default()) {
      after = before.value;
      after.is_default = true;
    }
    assign(name, after);
  }
}

void ShellState::enter_function(const std::string& name, std::string_view script) {
  enter_branch();
  branches_.back().function = name;
  function_began_at_ = clock_;
  if (!assignment_counts_.empty()) return;
  assignment_counts_[""] = 0;
  sources_files_ = contains(script, "source ") || contains(script, "\n. ") || contains(script, "eval ");
  for (std::size_t end = script.find('='); end != npos; end = script.find('=', end + 1)) {
    std::size_t start = end;
    while (start > 0 && (is_word_char(script[start - 1]) || (start == end && script[start - 1] == '+')))
      --start;
    const std::string_view assigned = script.substr(start, end - start);
    ++assignment_counts_[std::string{assigned.substr(0, assigned.find('+'))}];
  }
}

void ShellState::call(std::string_view name) {
  const auto function = assigned_by_function_.find(name);
  if (function == assigned_by_function_.end()) return;
  for (const std::string& variable : function->second) {
    spend(64);
    assign(variable, {});
  }
}

void ShellState::spend(std::size_t bytes) {
  if (bytes > budget_) fail({file_, ": its variables expand past the limit of 16 MiB"});
  budget_ -= bytes;
}

void ShellState::require_depth(std::size_t depth) const {
  constexpr std::size_t deepest_shell = 64;
  if (depth > deepest_shell)
    fail({file_, ": its shell code is nested past the limit of ", deepest_shell, " levels"});
}

}  // namespace tputopo::detail
