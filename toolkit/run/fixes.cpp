// The edits of `check --fix`: made in memory, checked again, and dropped if they do harm.
#include <algorithm>

#include "run/edited_files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// A mended label shows the counts under it, and so on, but never this deep.
constexpr int most_rounds = 8;

/// A file and a line. No edit adds a line, so it means the same after every edit.
using Spot = std::pair<std::string, int>;

/// Where a finding's value is written and used.
std::vector<Spot> spots_of(const FileReport& file, std::size_t finding) {
  std::vector<Spot> spots{{file.file, file.findings()[finding].where.line}};
  for (const Related& place : file.related[finding]) {
    if (place.is_same_value) spots.emplace_back(place.file, place.where.line);
  }
  return spots;
}

/// The edited spots to suspect of a new error: its own, or else the nearest in its file, or else all.
std::set<Spot> suspects_of(const std::vector<Spot>& error, const std::set<Spot>& edited) {
  std::set<Spot> suspects;
  std::copy_if(error.begin(), error.end(), std::inserter(suspects, suspects.end()),
               [&](const Spot& spot) { return edited.count(spot) != 0; });
  if (!suspects.empty()) return suspects;
  const auto& [file, line] = error[0];
  const auto after = edited.lower_bound(error[0]);
  const bool has_after = after != edited.end() && after->first == file;
  const bool has_before = after != edited.begin() && std::prev(after)->first == file;
  if (has_before && (!has_after || line - std::prev(after)->second <= after->second - line))
    return {*std::prev(after)};
  return has_after ? std::set{*after} : edited;
}

struct Attempt {
  EditedFiles edited_files;
  Changes checked;
  std::set<Spot> edited = {};
};

class Fixer {
 public:
  Fixer(const std::vector<std::string>& paths, const CheckOptions& options)
      : paths_(paths), options_(without_listener(options)), kept_{{}, check_over({}, paths, options)} {}

  Changes mend() && {
    // A pass ends where a second run would start, so the last pass, which changes nothing, is that run.
    for (int pass = 0; pass < most_rounds && make_pass();) ++pass;
    Changes changes = std::move(kept_.checked);
    changes.files = kept_.edited_files.files();
    for (FileReport& file : changes.report.files) {
      for (std::size_t i = 0; i < file.edits.size(); ++i) {
        if (!std::exchange(file.edits[i], {}).empty())
          changes.left.push_back({file.file, file.findings()[i].where, Severity::note,
                                  "no edit is made, because a new error follows"});
      }
    }
    std::stable_sort(changes.left.begin(), changes.left.end(), [](const Chore& a, const Chore& b) {
      return std::tie(a.file, a.where.line) < std::tie(b.file, b.where.line);
    });
    return changes;
  }

 private:
  bool make_pass() {
    const KnownFindings known{kept_.checked.report};
    std::set<Spot> banned;
    for (int tries = 0; tries < most_rounds; ++tries) {
      Attempt attempt{kept_.edited_files, kept_.checked};
      for (int round = 0; round < most_rounds && make_round(attempt, banned);) ++round;
      if (attempt.edited.empty()) break;
      if (ban_suspects(attempt, known, banned)) continue;
      kept_ = std::move(attempt);
      return true;
    }
    return false;
  }

  bool make_round(Attempt& attempt, const std::set<Spot>& banned) const {
    std::vector<Edit> edits;
    for (const FileReport& file : attempt.checked.report.files) {
      for (std::size_t i = 0; i < file.edits.size(); ++i) {
        const std::vector<Spot> spots = spots_of(file, i);
        if (file.edits[i].empty() || std::any_of(spots.begin(), spots.end(),
                                                 [&](const Spot& spot) { return banned.count(spot) != 0; }))
          continue;
        attempt.edited.insert(spots.begin(), spots.end());
        edits.insert(edits.end(), file.edits[i].begin(), file.edits[i].end());
      }
    }
    if (edits.empty()) return false;
    attempt.edited_files.apply(edits);
    attempt.checked = check_over(attempt.edited_files.overlay(), paths_, options_);
    return true;
  }

  /// False if there is no new error.
  static bool ban_suspects(const Attempt& attempt, const KnownFindings& known, std::set<Spot>& banned) {
    const std::size_t before = banned.size();
    for (const FileReport& file : attempt.checked.report.files) {
      for (std::size_t i = 0; i < file.findings().size(); ++i) {
        const Finding& finding = file.findings()[i];
        if (finding.severity == Severity::error && !known.has(file, finding))
          banned.merge(suspects_of(spots_of(file, i), attempt.edited));
      }
    }
    return banned.size() > before;
  }

  const std::vector<std::string>& paths_;
  const CheckOptions options_;
  Attempt kept_;
};

}  // namespace
}  // namespace detail

Result<Changes> plan_fixes(const std::vector<std::string>& paths, const CheckOptions& options) {
  return detail::guarded([&] {
    detail::require_files(paths);
    return detail::Fixer{paths, options}.mend();
  });
}

TPUTOPO_END_NAMESPACE
