// What the rules make of one file's facts: findings, and for each statement of a slice what was held to it.
#pragma once

#include <cstddef>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/facts/facts.hpp"
#include "tputopo/check/together.hpp"
#include "tputopo/core/concat.hpp"
#include "tputopo/toolkit/checks.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// In the order of `slice_aspects`.
enum class Aspect {
  name,
  topology,
  machine_type,
  hosts,
  chips,
  slices,
  parallelism,
  runtime_version,
  environment
};
static_assert(std::size(slice_aspects) == static_cast<std::size_t>(Aspect::environment) + 1);

/// Something that a move leaves for a person.
struct ManualStep {
  Position where;
  Severity severity;
  std::string message;
};

struct ResolvedSlice {
  StatementId id = npos;
  MaybeSlice known;
  std::optional<int> slices;  ///< Of the job, if the config settles that.
  Position where;
  /// What a label or a machine type says, where the shape is not known.
  std::optional<GkeName> hosts;
  bool is_one_host = false;
  bool is_on_demand = false;  ///< Of a pool.
  bool selects_spot = false;  ///< Of a pod.
  bool is_listed = false;
  bool is_whole_environment = false;
  unsigned compared = 0;  ///< A bit for each Aspect.
  unsigned unknown = 0;
  Certainty certainty = Certainty::certain;  ///< Of its name and its shape.
  /// Why an edit to the slice might mend a fault as well as one to the value, so that neither is offered.
  const char* doubt = nullptr;

  // The rest is only for a move.
  std::optional<Slice> moved_from;  ///< As the file states it, where `known` is the slice that it moves to.
  std::vector<Expected> expected;
  std::vector<ManualStep> steps;
  bool is_loose = false;         ///< Its reader does not know all the keys that go with it.
  const char* unseen = nullptr;  ///< What must move with it, and was not found.

  /// The slice that the file's values were written for.
  [[nodiscard]] const Slice& stated() const { return moved_from ? *moved_from : known->slice; }

  /// Records that something was held to the slice or to the catalogue. A verdict rests on nothing else.
  void compare(Aspect aspect, Position value = {});
  /// Records a value, which counts as compared only where there is a slice to hold it to.
  template <class T>
  void note(Aspect aspect, const Stated<T>& value) {
    if (value && known) compare(aspect, value.where);
    if (value.is_unknown) unknown |= 1U << static_cast<unsigned>(aspect);
  }
  [[nodiscard]] SliceStatement summary() const;
};

/// `retarget` runs the rules once more, with `to` in place of `from`. What they then expect is the move.
struct Move {
  Slice from;
  std::optional<Slice> to;  ///< None to learn only what they expect of the files as they are.
};

struct RuleContext {
  Diagnostics& diagnostics;
  const std::optional<Slice>& supplied;
  std::vector<ResolvedSlice> statements;  ///< By their ids.
  std::string_view file = {};
  JobCheck* job = nullptr;  ///< Set if the environments belong to one job with those of other files.

  const Move* move = nullptr;
  Findings& findings = diagnostics.findings;  ///< For what is about no statement.

  /// What a rule on one statement reports to.
  DiagnosticWriter about(StatementId id) {
    return {diagnostics.list,
            findings.how_to_supply(),
            id,
            {},
            move != nullptr && id != npos ? &statements[id].expected : nullptr};
  }

  /// Finds the slice of a statement, and notes each of its claims. `stand_in` is for what they leave out.
  ResolvedSlice& resolve(DiagnosticWriter& own, const SliceClaims& claims,
                         const std::optional<Slice>& stand_in = {});
  /// The statement of the slice that a program gets the whole of; null if that is not known.
  ResolvedSlice* slice_under(const Hardware& hardware);
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
