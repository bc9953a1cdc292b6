#include "syntax/shell/state.hpp"

#include <algorithm>

#include "base/failure.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {
namespace {

bool is_same(const Value* a, const Value* b) {
  if (a == nullptr || b == nullptr || a == b) return a == b;
  return a->certain_items == b->certain_items &&
         std::equal(a->items.begin(), a->items.end(), b->items.begin(), b->items.end(),
                    [](const MappedText& x, const MappedText& y) {
                      return x.text() == y.text() && x.is_known() == y.is_known();
                    });
}

}  // namespace

bool Value::is_unknown() const {
  return items.size() == 1 && !items[0].is_known() && items[0].text() == MappedText::unknown().text();
}

bool Value::has_default() const {
  return std::any_of(items.begin(), items.end(), [](const MappedText& item) { return item.has_default(); });
}

Value Value::as_default() const {
  Value marked{{}, certain_items, written, exported};
  for (const MappedText& item : items) marked.items.push_back(item.as_default());
  // What is unset expands to nothing, and the caller may set it.
  if (items.empty()) marked.items.push_back(MappedText{}.as_default());
  return marked;
}

void Budget::spend(std::size_t size) {
  if (size > bytes) fail({file, ": its variables expand past the limit of 16 MiB"});
  bytes -= size;
}

bool Budget::step(std::size_t count) {
  steps -= std::min(steps, count);
  return steps > 0;
}

const Value* State::seen(const Slot& slot, Horizon from) const {
  if (slot.assigned_at <= from.forgotten) return nullptr;
  if (slot.assigned_at > from.doubted) return slot.value.get();
  if (!slot.value->doubted) slot.value->doubted = std::make_shared<const Value>(slot.value->as_default());
  return slot.value->doubted.get();
}

State::Slot State::slot_of(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? Slot{} : found->second;
}

void State::for_each(std::string_view prefix,
                     const std::function<void(std::string_view, const Value&)>& visit) const {
  for (auto at = variables_.lower_bound(prefix); at != variables_.end() && starts_with(at->first, prefix);
       ++at) {
    if (at->second.value) visit(at->first, *at->second.value);
  }
}

void State::restore(std::string_view name, Slot slot) {
  const auto at = variables_.try_emplace(std::string{name}).first;
  journal_.emplace_back(at, std::exchange(at->second, std::move(slot)));
}

void State::assign(std::string_view name, Value value) {
  const Slot before = slot_of(name);
  value.exported = value.exported || (before.value && before.value->exported);
  value.doubted.reset();
  for (MappedText& item : value.items) {
    uses.drop(item);
    item.for_each_literal([&](Span literal, UseId /*use*/) {
      std::vector<Span>& had = literals_[std::string{name}];
      if (had.empty() || !had.back().holds(literal)) had.push_back(literal);
      if (!value.exported) return;
      exported_.emplace(name);
      if (silences == 0) uses.add({literal, value.written, Uses::exported});
    });
  }
  restore(name, {std::make_shared<const Value>(std::move(value)), ++clock_});
}

const Value* State::read(std::string_view name, Span at) {
  const Value* value = find(name);
  if (silences == 0 && (value == nullptr ? was_assigned(name) : value->is_unknown())) escape(name, at);
  return value;
}

void State::escape(std::string_view name, Span at) {
  const auto had = literals_.find(name);
  if (had == literals_.end()) return;
  for (const Span literal : had->second) uses.add({literal, at, Uses::escaping});
  literals_.erase(had);
}

void State::escape_exported(Span at, bool (*is_known)(std::string_view name)) {
  for (const std::string& name : std::exchange(exported_, {})) {
    if (!is_known(name)) escape(name, at);
  }
}

void State::forget_all(Span at) {
  horizon.forgotten = ++clock_;
  while (!literals_.empty()) escape(std::string{literals_.begin()->first}, at);
}

void State::unset(std::string_view name) { restore(name, {std::make_shared<const Value>(), ++clock_}); }

State::Way State::way_since(Mark mark) {
  if (journal_.size() > mark.changes && !budget.step(journal_.size() - mark.changes))
    return {{}, {++clock_, 0}};
  Way way{{}, horizon};
  for (std::size_t i = mark.changes; i < journal_.size(); ++i)
    way.changed[journal_[i].first->first] = journal_[i].first->second;
  return way;
}

void State::roll_back(Mark mark) {
  for (; journal_.size() > mark.changes; journal_.pop_back())
    journal_.back().first->second = std::move(journal_.back().second);
  horizon = mark.horizon;
}

Value State::merged(const std::vector<const Value*>& values, const Value* before) {
  const auto all = [&](const auto& test) { return std::all_of(values.begin(), values.end(), test); };
  if (values[0] != nullptr && all([&](const Value* value) { return is_same(value, values[0]); }))
    return all([](const Value* value) { return !value->has_default(); }) ? *values[0]
                                                                         : values[0]->as_default();
  // As in the parsing of options: the earlier value holds unless the caller gives another.
  const bool stays_or_is_given = all([&](const Value* value) {
                                   return value != nullptr && (is_same(value, before) || value->is_unknown());
                                 }) &&
                                 !all([](const Value* value) { return value->is_unknown(); });
  if (stays_or_is_given && !before->items.empty()) return before->as_default();
  return Value::unknown();
}

bool State::join(const std::vector<Way>& ways) {
  struct Versions {
    std::vector<const Value*> values;
    bool exported = false;
    Span written = {};
  };
  Horizon farthest = horizon;
  std::map<std::string_view, Versions> variables;
  for (const Way& way : ways) {
    farthest = {std::max(farthest.forgotten, way.horizon.forgotten),
                std::max(farthest.doubted, way.horizon.doubted)};
    for (const auto& [name, slot] : way.changed) {
      const Slot own = slot_of(name);
      if (slot.value == own.value && slot.assigned_at == own.assigned_at) continue;
      Versions& versions = variables[name];
      versions.values.push_back(seen(slot, way.horizon));
      versions.exported = versions.exported || (slot.value && slot.value->exported);
      if (slot.value) versions.written = slot.value->written;
    }
  }
  const Horizon old = std::exchange(horizon, farthest);
  bool changed = false;
  for (auto& [name, versions] : variables) {
    const Slot own = slot_of(name);
    if (versions.values.size() < ways.size()) versions.values.push_back(find(name));
    Value value = merged(versions.values, seen(own, old));
    budget.step(value.items.size() + (value.items.empty() ? 0 : value.items[0].cost() / 64));
    if (value.written.size() == 0) value.written = versions.written;
    value.exported = versions.exported;
    const Value* before = seen(own, old);
    changed = changed || !is_same(&value, before) || (value.has_default() && !before->has_default());
    if (value.items.empty()) unset(name);
    // Where branches write one value twice, an edit of either would reach only one of them.
    const bool has_twin =
        std::any_of(versions.values.begin(), versions.values.end(), [&](const Value* other) {
          return is_same(other, &value) && !value.is_unknown() && !other->written.holds(value.written);
        });
    if (!value.items.empty()) assign(name, std::move(value));
    if (has_twin) escape(name, {});
  }
  return changed;
}

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
