#include <algorithm>

#include "check/read/shell/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

namespace {

/// A flag whose value is the next word, unless it is a switch.
bool may_take_value(std::string_view word) {
  return starts_with(word, "--") && !contains(word, '=') && !starts_with(word, "--no-") &&
         !is_one_of_any_case(
             word,
             "--quiet,--async,--spot,--preemptible,--reserved,--internal-ip,--tunnel-through-iap,--log-http,"
             "--flex-start,--enable-autoscaling,--enable-gvnic");
}

}  // namespace

std::size_t Invocation::operand_from(std::size_t index) const {
  while (index < words.size() && starts_with(words[index].text(), "-")) {
    const bool has_value = may_take_value(words[index].text()) && index + 1 < words.size() &&
                           !starts_with(words[index + 1].text(), "-");
    index += has_value ? 2 : 1;
  }
  return index;
}

std::size_t Invocation::after(std::initializer_list<std::string_view> phrase) const {
  for (std::size_t start = 0; start < words.size(); ++start) {
    std::size_t at = start;
    const auto* wanted = phrase.begin();
    while (at < words.size() && words[at].text() == *wanted) {
      if (++wanted == phrase.end()) return at + 1;
      at = at + 1 < words.size() && words[at + 1].text() == *wanted ? at + 1 : operand_from(at + 1);
    }
    start = std::max(start + 1, at) - 1;
  }
  return 0;
}

StatedText Invocation::tail(const Argument& word, std::size_t skip, std::string_view name) const {
  Span used = word.used;
  if (const Span head = word.place_of(0, skip).span;
      skip > 0 && used.holds(head) && head.size() == skip && head.end < used.end)
    used.begin = head.end;
  if (!word.is_known() && !word.sub(skip).is_known())
    return {std::nullopt, name, file.whole.locate(used), true};
  const std::string_view text = std::string_view{word.text()}.substr(skip);
  const MappedText::Place place = word.place_of(skip, npos);
  const Certainty certainty = overridable_if(word.has_default(std::min(skip, word.text().size() - 1)));
  if (text.empty() || !place.is_whole) return {text, name, file.whole.locate(used), false, certainty};
  const Position written = file.whole.locate(place.span);
  if (!word.used.holds(place.span)) file.places.add(written, used);
  return {text, name, written, false, certainty, word.use_of(skip)};
}

Invocation::FlagValue Invocation::find_flag(std::string_view flag) const {
  for (std::size_t i = words.size(); i-- > 1;) {
    const std::string_view word = words[i].text();
    if (!starts_with(word, flag)) continue;
    if (word.size() > flag.size() && word[flag.size()] == '=') return {&words[i], flag.size() + 1};
    if (word.size() > flag.size()) continue;
    if (i + 1 < words.size() && !starts_with(words[i + 1].text(), "--")) return {&words[i + 1], 0};
    return {&words[i], npos};
  }
  return {};
}

StatedText Invocation::flag(std::string_view flag) const {
  const FlagValue found = find_flag(flag);
  if (found.word == nullptr) return {};
  if (found.skip == npos) return {std::nullopt, flag, file.whole.locate(found.word->used), true};
  return tail(*found.word, found.skip, flag);
}

std::optional<MappedText> Invocation::flag_text(std::string_view flag) const {
  const FlagValue found = find_flag(flag);
  if (found.word == nullptr || found.skip == npos) return std::nullopt;
  return found.word->sub(found.skip);
}

StatedText Invocation::name_in(const Argument& word, std::size_t skip, std::string_view label) const {
  const StatedText last = tail(word, std::max(skip, word.text().rfind('/') + 1), label);
  if (!last.is_unknown) return last;
  std::string_view written = file.sources.text_at(last.where);
  written.remove_prefix(written.find_last_of("/=") + 1);
  std::string variable = contains(written, '$') ? "" : "$";
  for (const char c : written) {
    if (!contains("\"{}", c)) variable += c;
  }
  return {file.facts.keep(variable), label, last.where};
}

StatedText Invocation::name_in_flag(std::string_view flag) const {
  const FlagValue found = find_flag(flag);
  return found.word == nullptr || found.skip == npos ? this->flag(flag)
                                                     : name_in(*found.word, found.skip, flag);
}

StatedText Invocation::name_in_operand(std::size_t index) const {
  index = operand_from(index);
  return index < words.size() ? name_in(words[index], 0, "the name") : StatedText{};
}

AllWordsKnown Invocation::is_whole(std::size_t from) const {
  constexpr AllWordsKnown open{std::nullopt, {}, {}, true};
  bool by_default = lacks_word_by_default_;
  for (std::size_t i = std::max<std::size_t>(from, 1); i < words.size(); ++i) {
    const std::string& before = words[i - 1].text();
    if (words[i].text() == "..." || words[i].text() == "\xe2\x80\xa6") return open;
    if ((starts_with(before, "--") && !contains(before, '=')) || contains(words[i].text(), '/')) continue;
    if (!words[i].is_known_at(0)) return open;
    by_default = by_default || words[i].has_default(0, 1);
  }
  return {true, {}, {}, false, overridable_if(by_default)};
}

StatedText Invocation::variable(std::string_view name) const {
  const shell::Value* assigned = state.slot_of(name).value.get();
  if (assigned == nullptr || !assigned->exported || assigned->items.size() != 1) return {};
  const MappedText& text = assigned->items[0];
  const MappedText::Place place = text.place_of(0, npos);
  const Position where =
      file.whole.locate(place.is_whole && text.is_known() ? place.span : assigned->written);
  if (state.find(name) == nullptr || !text.is_known()) return {std::nullopt, name, where, true};
  return {std::string_view{text.text()}, name, where, false, overridable_if(state.find(name)->has_default())};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
