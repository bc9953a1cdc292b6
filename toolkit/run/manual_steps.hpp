// What a move to another slice leaves for a person.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "check/edits/slots.hpp"
#include "run/edited_files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class ManualSteps {
 public:
  ManualSteps(const Slice& from, const Slice& to) : from_(from), to_(to) {}

  void add(const CheckedFile& file, Position where, Severity severity, Pieces message);

  /// For a statement that moves: the keys, the policy and the parallelism that do not move with it.
  void add_choices(const SliceSlots& statement);

  /// For the files as they are after the move: their zones, and the old slice's words that no reader traced.
  void add_leftovers(const InputFiles& files, const EditedFiles& draft);

  /// The findings that are new, and the errors of the files that the move is about.
  void add_findings(const PathReport& after, const KnownFindings& before, const EditedFiles& draft);

  [[nodiscard]] std::vector<Chore> take() &&;

 private:
  void add(const Chore& chore) { chores_.try_emplace({chore.file, chore.where.line, chore.message}, chore); }
  void add_sizes(const SliceSlots& statement, const std::vector<StatedNumber>& sizes, bool takes_rest);
  void add_words(const SourceFile& source, const std::set<std::size_t>& traced, bool is_changed);

  const Slice& from_;
  const Slice& to_;
  std::map<std::tuple<std::string, int, std::string>, Chore> chores_;  ///< By file, line and message.
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
