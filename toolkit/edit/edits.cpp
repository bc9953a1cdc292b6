#include "edit/edits.hpp"

#include <algorithm>
#include <map>
#include <set>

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
  std::vector<std::pair<Proposals*, Proposal*>> proposals = {};
  std::set<UseId> expected_uses = {};
  bool is_blocked = false;

  [[nodiscard]] const Proposal& first() const { return *proposals[0].second; }
  [[nodiscard]] bool changes() const { return !is_blocked && first().changes(); }
};

class Literals {
 public:
  explicit Literals(const std::function<std::string(const std::string&)>& identity) : identity_(identity) {}

  void add(Proposals& group, Proposal& proposal) {
    const Expected& value = *proposal.value;
    const Sources& sources = *proposal.sources;
    const std::size_t within =
        value.where.line != 0 ? find_literal(sources.text_at(value.where), value.stated) : npos;
    if (within == npos && proposal.changes()) obstruct(group, proposal, Obstacle::no_literal);
    if (within == npos) return;
    const SourceFile& source = sources.file(value.where.file);
    Literal& literal = of_file(source)
                           .try_emplace(sources.span_of(value.where).begin + within, Literal{&source})
                           .first->second;
    literal.proposals.emplace_back(&group, &proposal);
    literal.expected_uses.insert(value.use);
    literal_of_[&proposal] = &literal;
    if (proposal.text != literal.first().text) disputed_.push_back(&literal);
  }

  void settle(const std::vector<UsesInFile>& all_uses) {
    for (Literal* literal : disputed_) block(*literal, Obstacle::shared);
    for (const auto& [sources, uses] : all_uses) {
      for (const Use& use : uses->all()) hold_to(use, *sources);
      for (FileId id = 0; uses->is_cut_short() && id < static_cast<FileId>(sources->all().size()); ++id)
        hold_to({{0, npos, id}, {}, Uses::escaping}, *sources);
    }
    while (!failed_.empty()) {
      Proposals& group = *failed_.back();
      failed_.pop_back();
      for (Proposal& proposal : group) {
        if (!proposal.changes() || proposal.obstacle != Obstacle::nothing) continue;
        proposal.obstacle = Obstacle::withdrawn;
        block(*literal_of_[&proposal], Obstacle::shared);
      }
    }
    for (const auto& [name, literals] : by_identity_) make_edits(literals);
  }

 private:
  using ByOffset = std::map<std::size_t, Literal>;

  ByOffset& of_file(const SourceFile& source) {
    ByOffset*& literals = by_source_[&source];
    if (literals == nullptr) literals = &by_identity_[identity_(source.path)];
    return *literals;
  }

  void hold_to(const Use& use, const Sources& sources) {
    if (use.literal.size() == 0) return;
    ByOffset& literals = of_file(sources.file(use.literal.file));
    for (auto at = literals.lower_bound(use.literal.begin);
         at != literals.end() && at->first < use.literal.end; ++at) {
      Literal& literal = at->second;
      if (!literal.changes() || literal.expected_uses.count(use.id) != 0 ||
          literal.first().value->role == Expected::Role::names)
        continue;
      block(literal, Obstacle::depended_on);
      const std::string place = concat({sources.file(use.at.file).path, ":", sources.locate(use.at).line});
      for (const auto& [group, proposal] : literal.proposals)
        proposal->other_use = use.at.size() == 0 ? "" : place;
    }
  }

  void obstruct(Proposals& group, Proposal& proposal, Obstacle obstacle) {
    proposal.obstacle = obstacle;
    if (proposal.is_essential) failed_.push_back(&group);
  }

  void block(Literal& literal, Obstacle obstacle) {
    if (std::exchange(literal.is_blocked, true)) return;
    for (const auto& [group, proposal] : literal.proposals) {
      if (proposal->changes() && proposal->obstacle == Obstacle::nothing)
        obstruct(*group, *proposal, obstacle);
    }
  }

  static void make_edits(const ByOffset& literals) {
    std::vector<std::size_t> offsets;
    for (const auto& [offset, literal] : literals) {
      if (literal.changes())
        offsets.insert(offsets.end(), {offset, offset + literal.first().value->stated.size()});
    }
    if (offsets.empty() || !std::is_sorted(offsets.begin(), offsets.end())) return;
    offsets = literals.begin()->second.source->as_saved(std::move(offsets));
    auto saved = offsets.begin();
    for (const auto& [offset, literal] : literals) {
      if (!literal.changes()) continue;
      for (const auto& [group, proposal] : literal.proposals)
        proposal->edit = {proposal->sources->file(proposal->value->where.file).path, saved[0], saved[1],
                          proposal->text};
      saved += 2;
    }
  }

  const std::function<std::string(const std::string&)>& identity_;
  std::map<std::string, ByOffset> by_identity_;
  std::map<const SourceFile*, ByOffset*> by_source_;
  std::map<const Proposal*, Literal*> literal_of_;
  std::vector<Literal*> disputed_;
  std::vector<Proposals*> failed_;
};

}  // namespace

void edits_for(std::vector<Proposals>& groups, const std::vector<UsesInFile>& all_uses,
               const std::function<std::string(const std::string& path)>& identity) {
  Literals literals{identity};
  for (Proposals& group : groups) {
    for (Proposal& proposal : group) literals.add(group, proposal);
  }
  literals.settle(all_uses);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
