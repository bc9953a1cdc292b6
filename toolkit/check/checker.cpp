// The public checks: from bytes or paths to reports.
#include "check/checker.hpp"

#include <algorithm>
#include <deque>
#include <memory>

#include "base/encoding.hpp"
#include "check/edits/offers.hpp"
#include "check/mentions.hpp"
#include "check/read/log_filter.hpp"
#include "check/read/reading.hpp"
#include "check/report.hpp"
#include "check/rules/across.hpp"
#include "check/rules/rules.hpp"
#include "check/walk.hpp"
#include "platform/files.hpp"
#include "syntax/yaml.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// How a file came to be checked. One that was only found may be skipped, and is never a failure.
enum class Chosen { named, found };

class Checker {
 public:
  /// It has an overlay, even an empty one, only if edits are being planned.
  Checker(const CheckOptions& options, const std::function<void(const FileReport&)>& visit,
          const std::optional<Overlay>& overlay = {}, Inspection inspect = {})
      : options_(options),
        visit_(visit),
        overlay_(overlay.value_or(Overlay{})),
        inspect_(std::move(inspect)),
        is_for_edits_(overlay) {
    for (const std::string& code : options.ignore) {
      if (!CodeSet{}.add(code))
        fail(ErrorCode::invalid_option,
             {"there is no finding code ", Quoted{code}, "; a finding shows its code in brackets"});
    }
  }

  void add_path(const std::string& path) {
    std::string root = folder_of(path);
    if (is_folder(path)) root = path == "." ? "" : ends_with(path, "/") ? path : path + "/";
    References& references = references_.try_emplace(root, root, overlay_).first->second;
    if (!is_folder(path))
      return add_file(path, Chosen::named, path == "-" ? nullptr : &references,
                      [&] { return read_over(overlay_, path); });
    walk_folder(path, options_, [&](const std::string& found, const std::optional<Error>& error) {
      add_file(found, found == path ? Chosen::named : Chosen::found, &references, [&] {
        if (error) throw Failure{*error};
        return read_over(overlay_, found);
      });
    });
  }

  void add_text(std::string_view text, std::string_view name) {
    add_file(std::string{name}, Chosen::named, nullptr, [&] {
      require_readable_size(text.size(), display_name(name));
      return std::string{text};
    });
  }

  void add_host(const HostSnapshot& host) {
    CheckedFile& file = *pending_.emplace_back(host.name.empty() ? "this host" : host.name, options_).file;
    file.set_text({});
    file.facts.add(file.facts.hosts,
                   {std::make_shared<const HostSnapshot>(host), {}, file.facts.new_statement(true)});
  }

  void finish() {
    CheckedFiles waiting;
    for (Pending& one : pending_) {
      if (one.state == Pending::State::read) waiting.push_back(one.file.get());
    }
    link_names(waiting);
    for (CheckedFile* file : waiting) judge_file(*file);
    for (FolderRule* rule : folder_rules) rule(waiting);
    if (options_.together && pending_.size() == 1) require_something(pending_.front());
    job_.run();
    judge_logs(logs_, /*is_whole_job=*/true);
    offer_edits(waiting);
    if (inspect_) inspect_(waiting);
    for (Pending& one : pending_) {
      if (one.state != Pending::State::done) conclude(one);
      hand_over(one);
    }
    pending_.clear();
  }

 private:
  /// Reports are handed over in the order of the files, and some must wait for the last of those.
  struct Pending {
    enum class State { read, judged, done };

    Pending(const std::string& path, const CheckOptions& options)
        : file(std::make_unique<CheckedFile>(path, options.how_to_supply)) {}

    std::unique_ptr<CheckedFile> file;
    Language language = Language::snapshots;
    bool is_found = false;
    std::optional<Error> error;
    std::vector<int> real_lines;
    State state = State::read;
    std::optional<FileReport> report = {};
  };

  template <class Reader>
  void add_file(const std::string& path, Chosen chosen, References* references, const Reader& read) {
    const bool is_found = chosen == Chosen::found;
    SavedForm form;
    // Edits need every byte, and only a file on a disk has references.
    std::optional<FilteredLog> thinned;
    Result<std::string> text = guarded([&] {
      if (references != nullptr && !is_for_edits_) thinned = filter_log(path);
      return decode_text(thinned ? std::move(thinned->text) : read(),
                         path.size() < 100 && path != "-" ? path : display_name(path), &form);
    });
    // Large data, or a binary file that began like UTF-16.
    if (!text && is_found && !starts_with(text.error().message(), "cannot read") &&
        !may_mention_tpus(read_start(path)))
      return;
    // Some errors never say "TPU", and a search of every file for them would be slow.
    const bool is_of_the_job = options_.together && has_log_ending(path);
    if (text && is_found && !is_of_the_job && !may_mention_tpus(*text) &&
        !(is_named_as_log(path) && has_startup_error(*text)))
      return;
    const Language language = text ? language_of_file(*text, path) : Language::source;
    if (is_found && language == Language::binary) return;

    Pending& added = pending_.emplace_back(path, options_);
    added.language = language;
    added.is_found = is_found && !(is_of_the_job && language == Language::log);
    CheckedFile& file = *added.file;
    if (!text) added.error = text.error();
    file.set_text(text ? *std::move(text) : std::string{}, std::move(form));
    if (thinned) added.real_lines = std::move(thinned->lines);
    if (!added.error) read_facts(added, references);
    if (file.facts.has_names() || file.sources->all().size() > 1 || inspect_) return;
    judge_file(file);
    if (!thinned) offer_edits({&file});
    added.state = Pending::State::judged;
    file.facts = Facts{{}};
    if (options_.together) {
      // The dumps of the largest job would not fit in memory, so later ones lose their excerpts.
      if ((kept_bytes_ += file.sources->checked().text.size()) > 2 * largest_file) file.set_text({});
      return;
    }
    conclude(added);
    if (added.report && pending_.size() > 1) return;
    hand_over(added);
    pending_.pop_back();
  }

  /// As from a pipe whose ssh reached no host.
  static void require_something(Pending& one) {
    CheckedFile& file = *one.file;
    if (one.error || !trim(file.sources->checked().text).empty() || !file.statements.empty()) return;
    file.diagnostics.findings.error(Code::missing_process, {}, {"this is empty"},
                                    {"a job has at least one worker"},
                                    {"check that the hosts can be reached, and that each has tputopo"});
  }

  void read_facts(Pending& one, References* references) {
    CheckedFile& file = *one.file;
    const Language language = one.language;
    const std::string name = display_name(file.path);
    FileReading reading{*file.sources, name, file.facts, file.uses, references};
    try {
      if (language == Language::binary) refuse_binary(name);
      read_text(reading.whole, language, reading);
    } catch (const YamlIsAbsent& failure) {
      one.error = failure.error;
      // That must not pass for a check.
      if (!first_tpu_statement(reading.whole.text()).empty()) one.is_found = false;
    } catch (const Failure& failure) {
      one.error = failure.error;
    }
  }

  void judge_file(CheckedFile& file) {
    const std::string name = display_name(file.path);
    RuleContext context{file.diagnostics,
                        options_.slice,
                        {},
                        name,
                        options_.together ? &job_ : nullptr,
                        options_.together ? &logs_ : nullptr};
    run_rules(file.facts, context);
    file.statements = std::move(context.statements);
    for (const Diagnostic& one : file.diagnostics.list) {
      const Finding& finding = one.finding;
      if (finding.severity != Severity::note && finding.where.file == 0)
        reported_.emplace(file.path, finding.where.line, finding.where.column, finding.code);
    }
  }

  void conclude(Pending& one) {
    if (is_reported(one)) {
      one.report = report_of(*one.file, options_.ignore, reported_, one.real_lines);
      one.report->error = one.error;
    }
    one.state = Pending::State::done;
    one.file.reset();
  }

  /// False if a file that was found has nothing to report.
  bool is_reported(Pending& one) {
    CheckedFile& file = *one.file;
    const Language language = one.language;
    const auto any_statement = [&](const auto& test) {
      return std::any_of(file.statements.begin(), file.statements.end(), test);
    };
    const bool has_result = !file.diagnostics.list.empty() ||
                            any_statement([](const ResolvedSlice& slice) { return slice.compared != 0; });
    const SourceText& whole = file.sources->whole();
    const std::string_view mention = has_result ? "" : first_tpu_statement(whole.text());
    if (one.error && one.is_found) {
      if (!has_result && mention.empty() && !whole.text().empty()) return false;
      file.diagnostics.findings.add(Severity::note, Code::unreadable, {1, 1, 0},
                                    {"this file was found in a folder"}, {one.error->message()},
                                    {"repair it, or leave it if it is no config"});
      one.error.reset();
      return true;
    }
    if (has_result || one.error || mention.empty()) return has_result || !one.is_found;
    if (one.is_found && !any_statement([](const ResolvedSlice& slice) { return slice.is_listed; })) {
      if (options_.on_left_out) options_.on_left_out(file.path, LeftOut::only_mentions_tpus);
      return false;
    }
    explain_no_verdict(language, mention, whole.locate(mention), file.diagnostics.findings);
    return true;
  }

  static void explain_no_verdict(Language kind, std::string_view statement, Position where,
                                 Findings& findings) {
    const char* why =
        "it stands in no command, manifest or environment that the check knows, or beside values that are "
        "unknown";
    if (kind == Language::source) why = "the check does not read source code";
    if (kind == Language::markdown)
      why = "no fenced block has a command or a manifest whose values are all there";
    findings.incomplete(where, {"this file mentions ", statement}, {why},
                        {"check the script or manifest that is finally run"});
  }

  void hand_over(Pending& one) {
    if (one.report) visit_(*std::exchange(one.report, std::nullopt));
  }

  const CheckOptions& options_;
  const std::function<void(const FileReport&)>& visit_;
  const Overlay overlay_;
  const Inspection inspect_;
  const bool is_for_edits_;
  std::deque<Pending> pending_;  // The job points at their findings, so they must not move.
  std::size_t kept_bytes_ = 0;
  JobCheck job_;
  JobLogs logs_;
  OwnFindings reported_;
  std::map<std::string, References> references_;  ///< By their roots.
};

/// Runs `add` on a Checker, and keeps its reports. A file that cannot be read, and has no other error, is a
/// failure.
template <class Add>
PathReport collect(const CheckOptions& options, const Add& add) {
  PathReport all;
  const std::function<void(const FileReport&)> keep = [&](const FileReport& report) {
    if (report.error && !report.has_errors()) throw Failure{*report.error};
    all.files.push_back(report);
  };
  Checker checker{options, keep};
  add(checker);
  checker.finish();
  return all;
}

}  // namespace

PathReport check_over(const Overlay& overlay, const std::vector<std::string>& paths,
                      const CheckOptions& options, const Inspection& inspect) {
  PathReport all;
  const std::function<void(const FileReport&)> keep = [&](const FileReport& report) {
    if (report.error) throw Failure{*report.error};
    all.files.push_back(report);
  };
  Checker checker{options, keep, overlay, inspect};
  for (const std::string& path : paths) checker.add_path(path);
  checker.finish();
  return all;
}

}  // namespace detail

Verdict PathReport::verdict() const {
  const auto any = [&](Verdict wanted) {
    return std::any_of(files.begin(), files.end(),
                       [&](const Report& file) { return file.verdict() == wanted; });
  };
  if (any(Verdict::inconsistent)) return Verdict::inconsistent;
  return any(Verdict::consistent) ? Verdict::consistent : Verdict::unknown;
}

bool PathReport::has(std::string_view code) const {
  detail::require_finding_code(code);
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

Result<FileReport> diagnose(const HostSnapshot& host, const std::vector<std::string>& ignore) {
  return detail::guarded([&]() -> FileReport {
    return detail::collect({{}, ignore}, [&](detail::Checker& checker) { checker.add_host(host); })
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
