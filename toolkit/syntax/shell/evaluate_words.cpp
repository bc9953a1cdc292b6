// Expansion: from the words that are written to those that a command gets.
#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "syntax/shell/arithmetic.hpp"
#include "syntax/shell/evaluator.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {

struct Evaluator::Expansion {
  State& state;
  bool splits;
  std::vector<Argument> words = {};
  bool in_word = false;

  bool is_by_default = false;  ///< What it is given now depends on a default.
  bool lost_default = false;   ///< One expanded to nothing.

  void put(const MappedText& text) {
    if (!std::exchange(in_word, true)) words.emplace_back();
    words.back().append(is_by_default ? text.as_default() : text);
  }
  /// An empty default leaves no text to mark, so the words around it are marked.
  void mark_words_from(std::size_t first) {
    for (std::size_t i = first; lost_default && i < words.size(); ++i) {
      if (!contains(words[i].text(), '\n')) static_cast<MappedText&>(words[i]) = words[i].as_default();
    }
    lost_default = false;
  }
  void end_word() {
    if (std::exchange(in_word, false)) state.budget.spend(sizeof(Argument));
  }

  /// What an expansion gave, which falls into words unless it is quoted.
  void put_result(const MappedText& text, bool quoted) {
    state.budget.spend(text.cost());
    lost_default = lost_default || (text.text().empty() && (is_by_default || text.has_default()));
    if (quoted || !splits) return put(text);
    if (state.was_assigned("IFS") && !text.text().empty()) {
      put(MappedText::unknown(text.place_of(0, npos).span));
      words.back().may_be_several = true;
      return;
    }
    const std::string_view all = text.text();
    for (std::size_t start = 0, end = 0; start < all.size(); start = end + 1) {
      end = std::min(all.find_first_of(" \t\n", start), all.size());
      if (end > start) put(text.sub(start, end - start));
      if (end > start && !text.is_known()) words.back().may_be_several = true;
      if (end < all.size()) end_word();
    }
  }

  void put_all(const Value& list, bool quoted, bool joined) {
    for (std::size_t i = 0; i < list.items.size(); ++i) {
      if (i > 0 && (joined || !splits))
        put(state.was_assigned("IFS") ? MappedText::unknown() : MappedText::written(" ", {}));
      if (i > 0 && !joined && splits) end_word();
      put_result(list.items[i], quoted);
      if (i >= list.certain_items && !words.empty()) words.back().may_be_several = true;
    }
    if (joined) put({});
  }
};

std::vector<Argument> Evaluator::expand(const std::vector<Word>& words) {
  Expansion out{state_, true};
  for (const Word& word : words) {
    const std::size_t first = out.words.size();
    expand(word.parts, out, false);
    out.in_word = false;
    lost_word_ = lost_word_ || out.lost_default;
    out.mark_words_from(first);
    for (std::size_t i = first; i < out.words.size(); ++i)
      out.words[i].used = text_.input->in_file(word.source);
  }
  return std::move(out.words);
}

MappedText Evaluator::expand_whole(const std::vector<WordPart>& parts) {
  Expansion out{state_, false};
  out.put({});
  expand(parts, out, false);
  out.mark_words_from(0);
  return std::move(out.words[0]);
}

void Evaluator::expand(const std::vector<WordPart>& parts, Expansion& out, bool splits_text) {
  using Kind = WordPart::Kind;
  ++depth_;
  for (const WordPart& part : parts) {
    state_.budget.step(1 + (part.kind == Kind::text ? part.source.size() / 64 : 0));
    const Span source = text_.input->in_file(part.source);
    if (part.kind == Kind::text) {
      // Each call of a function is another use of what it holds.
      MappedText text = text_.input->piece(part.source);
      if (!running_.empty()) text = state_.use(text, source);
      splits_text ? out.put_result(text, part.quoted) : out.put(text);
    }
    if (part.kind == Kind::escape) out.put(MappedText::written({&part.character, 1}, source));
    if (part.kind == Kind::parameter) expand_parameter(part, out);
    if (part.kind == Kind::arithmetic) out.put(calculate(expand_whole(part.operand), source, state_));
    ++captures_;
    if (part.body != nullptr) in_subshell([&] { run(*part.body); });
    --captures_;
    if (part.kind == Kind::substitution || part.kind == Kind::unknown)
      out.put_result(MappedText::unknown(source), part.quoted);
  }
  --depth_;
}

void Evaluator::expand_parameter(const WordPart& part, Expansion& out) {
  const Span source = text_.input->in_file(part.source);
  const MappedText unknown = MappedText::unknown(source);
  const std::string_view operation = part.operation;
  const bool is_positional = !part.name.empty() && is_digit(part.name[0]);
  const bool takes_all = part.name == "@" || part.name == "*" || starts_with(operation, "[");
  const std::string_view name = is_positional || part.name == "*" ? parameters : part.name;
  const Value* whole = state_.read(name, source);
  if (takes_all && (operation.empty() || starts_with(operation, "["))) {
    const bool joined = part.quoted && (part.name == "*" || operation == "[*]");
    Value list = whole != nullptr ? *whole : Value{{unknown}, 0};
    for (MappedText& item : list.items) item = state_.use(item, source);
    return out.put_all(list, part.quoted, joined);
  }
  if (takes_all || operation == "?!") {
    state_.escape(name, source);
    maybe([&] { expand_whole(part.operand); });
    return out.put_result(unknown, part.quoted && !takes_all);
  }

  // The one item that it means, which may be unset. An argument that is not known is the caller's to give.
  const auto index = static_cast<std::size_t>(is_positional ? read_natural(part.name) - 1 : 0);
  std::optional<Value> item;
  if (whole != nullptr && part.name != "0" && (!is_positional || index < whole->certain_items)) {
    const bool is_certain = index < whole->certain_items || whole->items.size() == 1;
    item = index >= whole->items.size()
               ? Value{}
               : Value::of(is_certain ? state_.use(whole->items[index], source) : unknown);
    // What is not known still says where it came from, which may be the script's own folder.
    if (!is_certain || (whole->is_unknown() && whole->items[0].place_of(0, npos).span.size() == 0))
      item = Value::of(unknown);
  }
  if (whole != nullptr && index >= whole->certain_items && whole->items.size() > 1)
    state_.escape(name, source);
  const bool outer = out.is_by_default;
  out.is_by_default = outer || (item && item->has_default() && !operation.empty());
  expand_item(part, item ? &*item : nullptr, out);
  out.is_by_default = outer;
}

/// `item` is null if it is the caller's.
void Evaluator::expand_item(const WordPart& part, const Value* item, Expansion& out) {
  if (!part.operation.empty() && !contains("#%", part.operation[0])) return expand_fallback(part, item, out);
  MappedText text = MappedText::unknown(text_.input->in_file(part.source));
  if (item != nullptr) text = item->items.empty() ? MappedText{} : item->items[0];
  out.put_result(part.operation.empty() ? text : without_match(text, part), part.quoted);
}

/// ${X:-a}, ${X:=a}, ${X:+a} and ${X:?a}, with or without the colon. `value` is null if it is the caller's.
void Evaluator::expand_fallback(const WordPart& part, const Value* value, Expansion& out) {
  const Span source = text_.input->in_file(part.source);
  const char operation = part.operation.back();
  const bool is_variable = !is_digit(part.name[0]);
  if (value == nullptr && operation == '?' && is_variable)
    state_.assign(part.name, {Value::unknown().items, 0, source, true});
  // "${X:-}" stands for whatever the caller gives.
  const bool by_default = value == nullptr && contains("-=", operation) && !part.operand.empty() &&
                          part.operand[0].source.size() != 0;
  out.is_by_default = out.is_by_default || by_default;
  if (!by_default && (value == nullptr || (!value->items.empty() && !value->items[0].is_known()))) {
    maybe([&] { expand_whole(part.operand); });
    const MappedText result = value != nullptr && operation != '+' && value->is_unknown()
                                  ? value->items[0]
                                  : MappedText::unknown(source);
    if (operation == '=' && is_variable) assign(part.name, {{result}, 0, source});
    return out.put_result(result, part.quoted);
  }
  const bool lacks =
      by_default || value->items.empty() || (part.operation[0] == ':' && value->items[0].text().empty());
  if (part.quoted) out.put({});
  if (!lacks && operation != '+') return out.put_result(value->items[0], part.quoted);
  if (lacks && operation == '+') {
    out.lost_default = out.lost_default || out.is_by_default;
    return;
  }
  if (operation == '?') return out.put_result(MappedText::unknown(source), part.quoted);
  if (operation != '=' || !is_variable) return expand(part.operand, out, true);
  const MappedText fallback = expand_whole(part.operand);
  assign(part.name, {{out.is_by_default ? fallback.as_default() : fallback}, npos, source});
  out.put_result(fallback, part.quoted);
}

/// ${X#a}, ${X##a}, ${X%a} and ${X%%a}.
MappedText Evaluator::without_match(const MappedText& text, const WordPart& part) {
  constexpr std::size_t longest_text = 256;
  const MappedText pattern = expand_whole(part.operand);
  const std::string& whole = text.text();
  // Quotes and backslashes would take the meaning from some of its signs.
  const bool is_quoted =
      std::any_of(part.operand.begin(), part.operand.end(), [](const WordPart& one) { return one.quoted; });
  if (!text.is_known() || !pattern.is_known() || pattern.has_default() ||
      whole.size() + pattern.text().size() > longest_text ||
      pattern.text().find_first_of(is_quoted ? "*?[\\" : "\\") != npos || !state_.budget.step(whole.size()))
    return MappedText::unknown(text_.input->in_file(part.source));
  const bool from_start = part.operation[0] == '#';
  for (std::size_t i = 0; i <= whole.size(); ++i) {
    const std::size_t size = part.operation.size() == 2 ? whole.size() - i : i;
    if (::fnmatch(pattern.text().c_str(), whole.substr(from_start ? 0 : whole.size() - size, size).c_str(),
                  0) == 0)
      return text.sub(from_start ? size : 0, whole.size() - size);
  }
  return text;
}

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
