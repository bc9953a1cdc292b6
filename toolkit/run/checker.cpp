#include "run/checker.hpp"

#include <algorithm>

#include "check/mentions.hpp"
#include "check/rules/across.hpp"
#include "check/rules/rules.hpp"
#include "logs/logs.hpp"
#include "platform/files.hpp"
#include "run/safe_edits.hpp"
#include "run/walk.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// As from a pipe whose ssh reached no host.
void require_something(InputFile& file) {
  if (file.error || !file.sources || !trim(file.sources->checked().text).empty() || !file.statements.empty())
    return;
  file.diagnostics.findings.error(Code::missing_process, {}, {"this is empty"},
                                  {"a job has at least one worker"},
                                  {"check that the hosts can be reached, and that each has tputopo"});
}

}  // namespace

Checker::Checker(const CheckOptions& options, Visitor visit, std::optional<Overlay> overlay,
                 Inspection inspect)
    : options_(options),
      visit_(std::move(visit)),
      is_for_edits_(overlay),
      overlay_(std::move(overlay).value_or(Overlay{})),
      inspect_(std::move(inspect)) {
  require_codes(options.ignore);
  if (options.together && options.num_slices && !is_slice_count(*options.num_slices))
    fail(ErrorCode::invalid_option,
         {"a job cannot have ", *options.num_slices, " slices; give their number, from 1"});
}

void Checker::add_path(const std::string& path) {
  std::string root = folder_of(path);
  if (is_folder(path)) root = path == "." ? "" : ends_with(path, "/") ? path : path + "/";
  if (roots_.count(root) == 0) roots_.emplace(root, Root{references_within(root, overlay_)});
  Root& own = roots_.at(root);
  References* references = path == "-" ? nullptr : &own.references;
  if (!is_folder(path)) {
    own.files.emplace_back(base_name(path), true);
    return add_file(path, false, references, [&] { return read_over(overlay_, path); });
  }
  own.is_walked = true;
  walk_folder(path, options_, [&](const std::string& found, const std::optional<Error>& error) {
    if (found != path) own.files.emplace_back(found.substr(root.size()), false);
    add_file(found, found != path, references, [&] {
      require(error);
      return read_over(overlay_, found);
    });
  });
}

void Checker::add_text(std::string_view text, std::string_view name) {
  add_file(std::string{name}, false, nullptr, [&] {
    require_readable_size(text.size(), display_name(name));
    return std::string{text};
  });
}

void Checker::add_file(const std::string& path, bool is_found, References* references,
                       const std::function<std::string()>& read) {
  auto file = std::make_unique<InputFile>(path, options_.how_to_supply);
  file->references = references;
  file->is_found = is_found;
  if (!decompressor_of(path).empty() && (!is_found || options_.together))
    return add_compressed(std::move(file));
  try {
    // Edits need every byte, and only a file on a disk has references.
    if (is_for_edits_ || references == nullptr || !filter_into(*file)) decode_into(*file, read());
    if (!is_for_edits_ && file->real_lines.empty()) replay_if_export(*file);
  } catch (const Failure& failure) {
    file->error = failure.error;
    file->set_text({});
  }
  if (is_found && !is_worth_reading(*file)) return;
  if (!file->error) {
    const bool is_filtered = !file->real_lines.empty();
    file->language = language_of_file(file->sources->checked().text, is_filtered ? "filtered.log" : path);
    // A log of the job that has nothing to show is still a worker's.
    if (options_.together && file->language == Language::log && (is_filtered || has_log_ending(path)))
      file->is_found = false;
    read_facts(*file);
  }
  take(std::move(file));
}

/// The worker of such a log must not pass for one that did not log.
void Checker::add_compressed(std::unique_ptr<InputFile> file) {
  const std::string& path = file->path;
  const std::string unpacked = path.substr(0, path.rfind('.'));
  if (file->is_found &&
      (is_regular_file(unpacked) || (!has_log_ending(unpacked) && !worker_of_file(unpacked))))
    return;
  const std::string command =
      concat({"`", decompressor_of(path), " ", shell_word(path), " > ", shell_word(unpacked), "`"});
  logs_.has_all = false;
  file->set_text({});
  if (file->is_found) {
    file->diagnostics.findings.warning(Code::unreadable, {1, 1, 0}, {"this log is compressed"},
                                       {"it was not read"}, {"unpack it with ", command});
  } else {
    file->error =
        Error{ErrorCode::unreadable, {display_name(path), " is compressed; unpack it with ", command}};
  }
  take(std::move(file));
}

bool Checker::is_worth_reading(InputFile& file) const {
  const auto has_message = [](const WorkerLog& log) { return !log.messages.empty(); };
  if (!file.real_lines.empty() &&
      (options_.together || std::any_of(file.logs.workers.begin(), file.logs.workers.end(), has_message)))
    return true;
  if (file.error) return size_of_file(file.path) <= largest_file || may_mention_tpus(read_start(file.path));
  const std::string& text = file.sources->checked().text;
  if (contains(text, '\0') && language_of_file(text, file.path) == Language::binary) {
    if (options_.on_left_out) options_.on_left_out(file.path, LeftOut::not_text);
    return false;
  }
  // Some errors never say "TPU", and a search of every file for them would be slow.
  return (options_.together && has_log_ending(file.path)) || may_mention_tpus(text) ||
         starts_with(base_name(file.path), "kustomization.") ||
         (is_named_as_log(file.path) && has_startup_error(text));
}

/// Judges and reports at once a file on which no other bears, so that a large folder takes little memory.
void Checker::take(std::unique_ptr<InputFile> file) {
  Pending& added = pending_.emplace_back(Pending{std::move(file)});
  InputFile& input = *added.file;
  if (input.facts.has_names() || input.sources->all().size() > 1 || inspect_) return;
  judge(input);
  added.is_judged = true;
  input.facts = Facts{{}};
  input.logs = {};
  input.hosts = {};
  if (expects_edits(input)) return;  // A later file may use its literals.
  if (options_.together) {
    // The dumps of the largest job would not fit in memory, so later ones lose their excerpts.
    if ((kept_bytes_ += input.sources->checked().text.size()) > 2 * largest_file) input.sources.reset();
    return;
  }
  conclude(added);
  if (added.report && pending_.size() > 1) return;
  if (added.report) visit_(*added.report);
  pending_.pop_back();
}

void Checker::judge(InputFile& file) {
  const std::string name = display_name(file.path);
  RuleContext context{file.diagnostics, options_.slice, {}, name, options_.together ? &job_ : nullptr};
  run_rules(file.facts, context);
  check_hosts(file.hosts, context, options_.together ? &hosts_ : nullptr);
  // Results and guides often show devices, and then only mention a TPU.
  check_listings(file.logs, /*asks_for_slice=*/!file.is_found && file.language != Language::markdown,
                 context);
  check_messages(file.logs, file.facts, context, options_.together ? &logs_ : nullptr);
  file.statements = std::move(context.statements);
  for (const Diagnostic& one : file.diagnostics.list) {
    const Finding& finding = one.finding;
    if (finding.severity != Severity::note && finding.where.file == 0)
      reported_.emplace(file.path, finding.where.line, finding.where.column, finding.code);
  }
}

void Checker::conclude(Pending& one) {
  if (explain_result(*one.file, options_))
    one.report = report_of(*one.file, options_.ignore, reported_, is_for_edits_ ? &unmade_edits : nullptr);
  one.file.reset();
}

void Checker::finish() {
  InputFiles kept;
  InputFiles waiting;
  for (const Pending& one : pending_) {
    if (one.file && one.file->sources) kept.push_back(one.file.get());
    if (one.file && !one.is_judged) waiting.push_back(one.file.get());
  }
  const CheckedFiles linked{waiting.begin(), waiting.end()};
  link_names(linked);
  for (InputFile* file : waiting) judge(*file);
  for (FolderRule* rule : folder_rules) rule(linked);
  if (options_.together && pending_.size() == 1) require_something(*pending_.front().file);
  job_.run();
  hosts_.run(options_.num_slices);
  logs_.slices = std::max(logs_.slices, options_.num_slices.value_or(1));
  judge_logs(logs_, /*is_whole_job=*/true);
  inspect_ ? inspect_(waiting, roots_) : offer_edits(kept, roots_);
  for (; !pending_.empty(); pending_.pop_front()) {
    Pending& one = pending_.front();
    if (one.file) conclude(one);
    if (one.report) visit_(*one.report);
  }
}

Changes check_over(const Overlay& overlay, const std::vector<std::string>& paths, const CheckOptions& options,
                   const Inspection& inspect) {
  Changes all;
  const auto keep = [&](const FileReport& report) {
    require(report.error);
    all.report.files.push_back(report);
  };
  Checker checker{options, keep, overlay, inspect};
  for (const std::string& path : paths) checker.add_path(path);
  checker.finish();
  all.left = std::move(checker.unmade_edits);
  return all;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
