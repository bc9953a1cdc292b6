// What a move to another slice leaves for a person.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "run/edited_files.hpp"
#include "run/leftovers.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The statements of a file after the rules have run on it once more, for a move.
std::vector<ResolvedSlice> statements_under(const Move& move, const InputFile& file);

class ManualSteps {
 public:
  ManualSteps(const Slice& from, const Slice& to) : from_(from), to_(to) {}

  void add(const Sources& sources, Position where, Severity severity, Pieces message);

  /// For a file that the walk has left out, because it is not text.
  void add_binary(std::string_view path);

  /// For the files as they are after the move: what could not be read, and what no reader traced.
  void add_leftovers(const InputFiles& files, const EditedFiles& edited_files);

  /// The findings that are new, and the errors of the files that the move is about.
  void add_findings(const PathReport& after, const KnownFindings& before, const EditedFiles& edited_files);

  [[nodiscard]] std::vector<Chore> take() &&;

 private:
  void add(const Chore& chore) { chores_.try_emplace({chore.file, chore.where.line, chore.message}, chore); }

  const Slice& from_;
  const Slice& to_;
  std::map<std::tuple<std::string, int, std::string>, Chore> chores_;  ///< By file, line and message.
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
