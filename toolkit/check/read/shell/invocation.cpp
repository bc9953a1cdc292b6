#include <algorithm>

#include "check/read/shell/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

Invocation Invocation::from(std::size_t first, const OptionSyntax& syntax) const {
  Invocation inner = *this;
  inner.scanned = scan_options(words, first, syntax);
  return inner;
}

const Argument* Invocation::operand_from(std::size_t index) const {
  const auto operand = std::lower_bound(scanned.operands.begin(), scanned.operands.end(), index);
  return operand == scanned.operands.end() ? nullptr : &words[*operand];
}

std::size_t Invocation::after(std::initializer_list<std::string_view> phrase) const {
  for (std::size_t start = 0; start < words.size(); ++start) {
    std::size_t at = start;
    for (const auto* wanted = phrase.begin(); at < words.size() && words[at].text() == *wanted;) {
      if (++wanted == phrase.end()) return at + 1;
      const Argument* operand =
          ++at < words.size() && words[at].text() != *wanted ? operand_from(at) : nullptr;
      if (operand != nullptr) at = static_cast<std::size_t>(operand - words.data());
    }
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

StatedText Invocation::flag(std::string_view flag) const {
  const ScannedOption* found = scanned.find(flag);
  if (found == nullptr) return {};
  if (found->skip == npos) return {std::nullopt, flag, file.whole.locate(words[found->word].used), true};
  return tail(words[found->word], found->skip, flag);
}

std::optional<MappedText> Invocation::flag_text(std::string_view flag) const {
  const ScannedOption* found = scanned.find(flag);
  if (found == nullptr || found->skip == npos) return std::nullopt;
  return words[found->word].sub(found->skip);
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
  const ScannedOption* found = scanned.find(flag);
  return found == nullptr || found->skip == npos ? this->flag(flag)
                                                 : name_in(words[found->word], found->skip, flag);
}

StatedText Invocation::name_in_operand(std::size_t index) const {
  const Argument* operand = operand_from(index);
  return operand != nullptr ? name_in(*operand, 0, "the name") : StatedText{};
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
