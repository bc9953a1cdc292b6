#include "check/edits/wishes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/encoding.hpp"
#include "check/edits/dependents.hpp"
#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Where a value stands once, as a whole word, in the text that gives it. Quotes, an anchor or JSON may be
/// around it, but nothing that computes.
std::size_t find_literal(std::string_view written, std::string_view value) {
  if (value.empty() || written.find_first_of("$`(") != npos) return npos;
  const auto ends_word = [&](std::size_t at) {
    return at >= written.size() || !(is_word_char(written[at]) || contains(".-+*/", written[at]));
  };
  std::size_t found = npos;
  for (std::size_t at = written.find(value); at != npos; at = written.find(value, at + 1)) {
    if (!ends_word(at - 1) || !ends_word(at + value.size())) continue;
    if (found != npos) return npos;
    found = at;
  }
  return found;
}

struct Literal {
  const SourceFile* source;
  std::size_t value_offset;  ///< Of the value with its quotes.
  std::vector<std::pair<WishSet*, Wish*>> wishes = {};
  bool is_blocked = false;
};

class Literals {
 public:
  void add(WishSet& set, Wish& wish) {
    const Slot& slot = *wish.slot;
    const Sources& sources = *wish.file->sources;
    const bool is_written = slot.where.line != 0 && !slot.is_unset;
    const std::size_t within = is_written ? find_literal(sources.text_at(slot.where), slot.text) : npos;
    if (within == npos && wish.changes()) obstruct(set, wish, Obstacle::no_literal);
    if (within == npos) return;
    const SourceFile& source = sources.file(slot.where.file);
    const std::size_t offset = sources.span_of(slot.where).begin;
    Literal& literal =
        literals_.try_emplace({path_of(source), offset + within}, Literal{&source, offset}).first->second;
    literal.wishes.emplace_back(&set, &wish);
    literal_of_[&wish] = &literal;
  }

  void settle() {
    for (auto& [place, literal] : literals_) {
      const Wish& first = *literal.wishes[0].second;
      const auto differs = [&](const auto& entry) { return entry.second->text != first.text; };
      if (std::any_of(literal.wishes.begin(), literal.wishes.end(), differs))
        block(literal, Obstacle::shared);
      if (first.changes() && !literal.is_blocked && first.minds_dependents && has_dependents(literal))
        block(literal, Obstacle::depended_on);
    }
    while (!failed_.empty()) {
      WishSet& set = *failed_.back();
      failed_.pop_back();
      for (Wish& wish : set) {
        if (!wish.changes() || wish.obstacle != Obstacle::nothing) continue;
        wish.obstacle = Obstacle::withdrawn;
        block(*literal_of_[&wish], Obstacle::shared);
      }
    }
    make_edits();
  }

 private:
  /// Two paths may lead to one file.
  const std::string& path_of(const SourceFile& source) {
    const auto [entry, is_new] = paths_.try_emplace(&source);
    if (is_new) entry->second = real_path(source.path);
    return entry->second.empty() ? source.path : entry->second;
  }

  void obstruct(WishSet& set, Wish& wish, Obstacle obstacle) {
    wish.obstacle = obstacle;
    if (wish.is_essential) failed_.push_back(&set);
  }

  void block(Literal& literal, Obstacle obstacle) {
    if (std::exchange(literal.is_blocked, true)) return;
    for (const auto& [set, wish] : literal.wishes) {
      if (wish->changes() && wish->obstacle == Obstacle::nothing) obstruct(*set, *wish, obstacle);
    }
  }

  bool has_dependents(const Literal& literal) {
    std::set<const CheckedFile*> files;
    std::vector<const SourceFile*> users;
    std::size_t uses = 0;
    for (const auto& [set, wish] : literal.wishes) {
      if (!files.insert(wish->file).second) continue;
      const Sources& sources = *wish->file->sources;
      const auto own = wish->file->places.of_value.find(key_of(wish->slot->where));
      if (own == wish->file->places.of_value.end()) continue;
      uses += own->second.size();
      for (const auto& source : sources.all()) users.push_back(source.get());
    }
    if (uses == 0) return dependents_.of_value(*literal.source, literal.value_offset) > literal.wishes.size();
    return dependents_.of_variable(*literal.source, literal.value_offset, users) >
           std::min(uses, literal.wishes.size());
  }

  void make_edits() {
    for (const auto& [place, literal] : literals_) {
      const Wish& first = *literal.wishes[0].second;
      if (literal.is_blocked || !first.changes()) continue;
      const auto saved = literal.source->as_saved({place.second, place.second + first.slot->text.size()});
      const std::size_t begin = saved[0];
      const std::size_t end = saved[1];
      for (const auto& [set, wish] : literal.wishes)
        wish->edit = {wish->file->sources->file(wish->slot->where.file).path, begin, end, first.text};
    }
  }

  std::map<std::pair<std::string_view, std::size_t>, Literal> literals_;
  std::map<const Wish*, Literal*> literal_of_;
  std::map<const SourceFile*, std::string> paths_;
  std::vector<WishSet*> failed_;
  Dependents dependents_;
};

}  // namespace

void settle(std::vector<WishSet>& sets) {
  Literals literals;
  for (WishSet& set : sets) {
    for (Wish& wish : set) literals.add(set, wish);
  }
  literals.settle();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
