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
  const Proposal* wanted = nullptr;  ///< The first that changes it.
  std::set<UseId> expected_uses = {};
  bool is_blocked = false;

  [[nodiscard]] bool changes() const { return !is_blocked && wanted != nullptr; }
};

class Literals {
 public:
  explicit Literals(const std::function<std::string(const std::string&)>& identity) : identity_(identity) {}

  void add(Proposals& group, Proposal& proposal) {
    const Expected& value = *proposal.value;
    const Sources& sources = *proposal.sources;
    const std::size_t within =
        value.where.line != 0 ? find_literal(sources.text_at(value.where), value.stated) : npos;
    if (within == npos && proposal.changes()) obstruct(group, proposal, "no literal gives it");
    if (within == npos) return;
    const SourceFile& source = sources.file(value.where.file);
    Literal& literal = of_file(source)
                           .try_emplace(sources.span_of(value.where).begin + within, Literal{&source})
                           .first->second;
    literal.proposals.emplace_back(&group, &proposal);
    literal_of_[&proposal] = &literal;
    if (literal.wanted == nullptr && proposal.changes()) literal.wanted = &proposal;
    if (!proposal.obstacle.empty()) refused_.emplace_back(&literal, std::exchange(proposal.obstacle, {}));
  }

  void settle(const std::vector<UsesInFile>& all_uses) {
    for (const auto& [literal, obstacle] : refused_) block(*literal, obstacle);
    for (const auto& [proposal, literal] : literal_of_) {
      if (literal->changes() && proposal->text == literal->wanted->text)
        literal->expected_uses.insert(proposal->value->use);
    }
    for (const auto& [sources, uses] : all_uses) {
      for (const Use& use : uses->all()) hold_to(use, *sources);
      for (FileId id = 0; uses->is_cut_short() && id < static_cast<FileId>(sources->all().size()); ++id)
        hold_to({{0, npos, id}, {}, Uses::escaping}, *sources);
    }
    for (auto& [name, literals] : by_identity_) {
      for (auto& [offset, literal] : literals) {
        for (const auto& [group, proposal] : literal.proposals) {
          if (literal.changes() && proposal->text != literal.wanted->text)
            block(literal, shared_with(*proposal));
        }
      }
    }
    while (!failed_.empty()) {
      Proposals& group = *failed_.back();
      failed_.pop_back();
      for (Proposal& proposal : group) {
        if (!is_open(proposal)) continue;
        proposal.is_withdrawn = true;
        block(*literal_of_[&proposal], shared_with(proposal));
      }
    }
    for (const auto& [name, literals] : by_identity_) make_edits(literals);
  }

 private:
  using ByOffset = std::map<std::size_t, Literal>;

  static std::string shared_with(const Proposal& other) {
    return concat({other.sources->checked().path, " also uses it for a slice that stays"});
  }

  static bool is_open(const Proposal& proposal) {
    return proposal.changes() && proposal.obstacle.empty() && !proposal.is_withdrawn;
  }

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
      if (!literal.changes()) continue;
      const Expected& value = *literal.wanted->value;
      if (literal.expected_uses.count(use.id) != 0 || value.role == Expected::Role::names ||
          (use.id == Uses::exported && read_natural(value.stated) == not_a_number))
        continue;
      block(literal, use.at.size() == 0
                         ? "other values may depend on it"
                         : concat({use.id == Uses::exported ? "it is exported at " : "it is also used at ",
                                   sources.file(use.at.file).path, ":", sources.locate(use.at).line}));
    }
  }

  void obstruct(Proposals& group, Proposal& proposal, const std::string& obstacle) {
    proposal.obstacle = obstacle;
    if (proposal.is_essential) failed_.push_back(&group);
  }

  void block(Literal& literal, const std::string& obstacle) {
    if (std::exchange(literal.is_blocked, true)) return;
    for (const auto& [group, proposal] : literal.proposals) {
      if (is_open(*proposal)) obstruct(*group, *proposal, obstacle);
    }
  }

  static void make_edits(const ByOffset& literals) {
    std::vector<std::size_t> offsets;
    for (const auto& [offset, literal] : literals) {
      if (literal.changes())
        offsets.insert(offsets.end(), {offset, offset + literal.wanted->value->stated.size()});
    }
    if (offsets.empty() || !std::is_sorted(offsets.begin(), offsets.end())) return;
    offsets = literals.begin()->second.source->as_saved(std::move(offsets));
    auto saved = offsets.begin();
    for (const auto& [offset, literal] : literals) {
      if (!literal.changes()) continue;
      for (const auto& [group, proposal] : literal.proposals)
        proposal->edit = {proposal->source().path, saved[0], saved[1], proposal->text};
      saved += 2;
    }
  }

  const std::function<std::string(const std::string&)>& identity_;
  std::map<std::string, ByOffset> by_identity_;
  std::map<const SourceFile*, ByOffset*> by_source_;
  std::map<const Proposal*, Literal*> literal_of_;
  std::vector<std::pair<Literal*, std::string>> refused_;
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
