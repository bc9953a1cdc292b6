// The public checks: from bytes or paths to reports.
#include <algorithm>
#include <deque>
#include <memory>

#include "check/finish.hpp"
#include "check/mentions.hpp"
#include "check/read/reading.hpp"
#include "check/read/terraform/definitions.hpp"
#include "check/walk.hpp"
#include "platform/files.hpp"
#include "syntax/encoding.hpp"
#include "syntax/yaml.hpp"

namespace tputopo::detail {
namespace {

/// How a file came to be checked. One that was only found may be skipped, and is never a failure.
enum class Chosen { named, found };

/// Some start-up errors never say "TPU", and a search of every file for them would be slow.
bool is_named_as_log(std::string_view path) {
  return contains(path, "log") || ends_with(path, ".out") || ends_with(path, ".err") ||
         ends_with(path, ".txt");
}

class Checker {
 public:
  Checker(const CheckOptions& options, const std::function<void(const FileReport&)>& visit)
      : options_(options), visit_(visit) {
    for (const std::string& code : options.ignore) {
      if (!CodeSet{}.add(code))
        fail(ErrorCode::invalid_option,
             {"there is no finding code ", Quoted{code}, " to ignore; a finding shows its code in brackets"});
    }
  }

  void add_path(const std::string& path) {
    if (!is_folder(path)) return add_file(path, Chosen::named, true, [&] { return read_bytes(path); });
    walk_folder(path, options_, [&](const std::string& found, const std::optional<Error>& error) {
      add_file(found, found == path ? Chosen::named : Chosen::found, true, [&] {
        if (error) throw Failure{*error};
        return read_bytes(found);
      });
    });
  }

  void add_text(std::string_view text, std::string_view name) {
    add_file(std::string{name}, Chosen::named, false, [&] {
      require_readable_size(text.size(), display_name(name));
      return std::string{text};
    });
  }

  void finish() {
    job_.run();
    hand_over();
  }

 private:
  struct Pending {
    std::string path;
    std::string text;
    Findings findings;
    std::optional<Error> error = {};
    Uses uses = {};
    std::vector<SliceStatement> slices = {};
    /// It states something of TPUs in YAML, which this build cannot read. That must not pass for a check.
    bool needs_libyaml = false;
  };

  template <class Reader>
  void add_file(const std::string& path, Chosen chosen, bool has_folder, const Reader& read) {
    Pending file{path, {}, Findings{options_.how_to_supply}};
    bool reported = true;
    try {
      file.text = decode_text(read(), path.size() < 100 && path != "-" ? path : display_name(path));
    } catch (const Failure& failure) {
      // Large data, or a binary file that began like UTF-16.
      if (chosen == Chosen::found && !starts_with(failure.what(), "cannot read") &&
          !may_mention_tpus(read_start(path)))
        return;
      file.error = failure.error;
    }
    if (!file.error && chosen == Chosen::found && !may_mention_tpus(file.text) &&
        !(is_named_as_log(path) && has_startup_error(file.text)))
      return;
    Pending& kept = pending_.emplace_back(std::move(file));
    if (!kept.error) reported = run_readers(kept, chosen, has_folder && path != "-");
    if (kept.error && chosen == Chosen::found && !kept.needs_libyaml) {
      kept.findings.add(Severity::note, Code::unreadable, {1, 1, 0}, {"this file was found in a folder"},
                        {kept.error->message()}, {"repair it, or leave it if it is no config"});
      kept.error.reset();
    }
    if (!reported) pending_.pop_back();
    if (!options_.together) return hand_over();
    // The dumps of the largest job would not fit in memory, so later ones lose their excerpts.
    if (reported && (kept_bytes_ += kept.text.size()) > 2 * largest_file) std::string{}.swap(kept.text);
  }

  /// False if a file that was found has nothing to report.
  bool run_readers(Pending& file, Chosen chosen, bool has_folder) {
    const std::string name = display_name(file.path);
    const Kind kind = kind_of_file(file.text, file.path);
    if (kind == Kind::binary) {
      file.error = Error{ErrorCode::unreadable,
                         {name, " is not text; give a config, a script, an environment or a log"}};
      return chosen == Chosen::named;
    }
    const Passage whole{file.text};
    const auto read_with = [&](Findings& findings, Defaults defaults, JobCheck* job) {
      FileCheck check{whole, name, options_.slice, findings, file.uses, job};
      check.defaults = defaults;
      if (has_folder)
        check.neighbours = [&]() -> const Definitions& { return definitions_beside(file.path); };
      try {
        check_passage(whole, kind, check);
        check.inventory.check(findings);
      } catch (const YamlIsAbsent& failure) {
        file.error = failure.error;
        file.needs_libyaml = !first_tpu_statement(file.text).empty();
      } catch (const Failure& failure) {
        file.error = failure.error;
      }
      if (defaults.trusted) file.slices = std::move(check.statements.all);
      return check.defaults.used;
    };
    if (read_with(file.findings, {}, options_.together ? &job_ : nullptr) && !file.findings.report().ok()) {
      Findings certain{options_.how_to_supply};
      read_with(certain, {/*trusted=*/false}, nullptr);
      soften_errors_of_defaults(file.findings, certain.report());
    }
    const Report& report = file.findings.report();
    if (report.verdict() != Verdict::unknown || !report.findings().empty()) return true;
    const std::string_view statement = first_tpu_statement(file.text);
    if (!statement.empty() && !file.error && chosen == Chosen::found && file.slices.empty()) {
      if (options_.on_left_out) options_.on_left_out(file.path, LeftOut::only_mentions_tpus);
      return false;
    }
    if (!statement.empty() && !file.error)
      explain_no_verdict(kind, statement, whole.locate(statement), file.findings);
    return !statement.empty() || chosen == Chosen::named;
  }

  static void explain_no_verdict(Kind kind, std::string_view statement, Position where, Findings& findings) {
    const char* why =
        "it stands in no command, manifest or environment that the check knows, or beside values that are "
        "unknown";
    if (kind == Kind::source) why = "the check does not read source code";
    if (kind == Kind::markdown)
      why = "no fenced block has a command or a manifest whose values are all there";
    findings.incomplete(where, {"this file mentions ", statement}, {why},
                        {"check the script or manifest that is finally run"});
  }

  const Definitions& definitions_beside(const std::string& path) {
    const std::string folder = contains(path, '/') ? path.substr(0, path.rfind('/') + 1) : "./";
    if (folder != definitions_folder_) definitions_ = read_definitions_in(folder);
    definitions_folder_ = folder;
    return definitions_;
  }

  void hand_over() {
    for (; !pending_.empty(); pending_.pop_front()) {
      const Pending& file = pending_.front();
      FileReport report = finish_report(file.findings, file.text, file.uses, options_.ignore);
      report.file = file.path;
      report.slices = distinct_in_order(file.slices);
      for (std::vector<Related>& places : report.related) {
        for (Related& place : places) {
          if (place.file.empty()) place.file = file.path;
        }
      }
      report.error = file.error;
      visit_(report);
    }
  }

  const CheckOptions& options_;
  const std::function<void(const FileReport&)>& visit_;
  std::deque<Pending> pending_;  // The job points at their findings, so they must not move.
  std::size_t kept_bytes_ = 0;
  JobCheck job_;
  std::string definitions_folder_;
  Definitions definitions_;
};

/// Runs `add` on a Checker, and keeps its reports. A file that cannot be read, and has no other error, is a
/// failure.
template <class Add>
PathReport collect(const CheckOptions& options, const Add& add) {
  PathReport all;
  const std::function<void(const FileReport&)> keep = [&](const FileReport& report) {
    if (report.error && report.ok()) throw Failure{*report.error};
    all.files.push_back(report);
  };
  Checker checker{options, keep};
  add(checker);
  checker.finish();
  return all;
}

}  // namespace
}  // namespace tputopo::detail

TPUTOPO_BEGIN_NAMESPACE

Verdict PathReport::verdict() const {
  const auto any = [&](Verdict wanted) {
    return std::any_of(files.begin(), files.end(),
                       [&](const Report& file) { return file.verdict() == wanted; });
  };
  if (any(Verdict::inconsistent)) return Verdict::inconsistent;
  return any(Verdict::consistent) ? Verdict::consistent : Verdict::unknown;
}

bool PathReport::has(std::string_view code) const {
  return std::any_of(files.begin(), files.end(), [&](const Report& file) { return file.has(code); });
}

Result<Report> check_text(std::string_view text, std::string_view name, const CheckOptions& options) {
  return detail::guarded([&]() -> Report { return detail::value_of(report_on_text(text, name, options)); });
}

Result<FileReport> report_on_text(std::string_view text, std::string_view name, const CheckOptions& options) {
  return detail::guarded([&]() -> FileReport {
    return detail::collect(options, [&](detail::Checker& checker) { checker.add_text(text, name); })
        .files.front();
  });
}

Result<PathReport> check_path(std::string_view path, const CheckOptions& options) {
  return check_paths({std::string{path}}, options);
}

Result<PathReport> check_paths(const std::vector<std::string>& paths, const CheckOptions& options) {
  return detail::guarded([&] {
    return detail::collect(options, [&](detail::Checker& checker) {
      for (const std::string& path : paths) checker.add_path(path);
    });
  });
}

std::optional<Error> check_each(const std::vector<std::string>& paths, const CheckOptions& options,
                                const std::function<void(const FileReport&)>& visit) {
  try {
    detail::Checker checker{options, visit};
    for (const std::string& path : paths) checker.add_path(path);
    checker.finish();
  } catch (const detail::Failure& failure) {
    return failure.error;
  }
  return std::nullopt;
}

TPUTOPO_END_NAMESPACE
