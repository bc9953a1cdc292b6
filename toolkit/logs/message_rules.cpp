// The messages in one file's logs that explain themselves. job_logs.cpp has those that need the others' too.
#include <algorithm>
#include <map>

#include <set>
#include "logs/details.hpp"
#include "logs/logs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool explains_itself(const LogMessage& message) {
  const LogRole role = message.role;
  return role == LogRole::fails || role == LogRole::strays || role == LogRole::grumbles ||
         (role == LogRole::waits && !is_told_only_with_no_culprit(message));
}

void explain_messages(const LogFacts& facts, const std::optional<Slice>& slice, Findings& findings) {
  struct Said {
    const LoggedMessage* first;
    std::optional<WorkerName> by;
    std::set<std::optional<WorkerName>> workers = {};
  };
  std::map<const LogMessage*, Said> all;
  for (const WorkerLog& log : facts.workers) {
    const bool is_on_cpu =
        std::any_of(log.messages.begin(), log.messages.end(),
                    [](const LoggedMessage& one) { return one.message->role == LogRole::strays; });
    for (const LoggedMessage& logged : log.messages) {
      const LogMessage& message = *logged.message;
      // Among lines with no name, it may be another worker that went on.
      const bool is_past =
          logged.standing == LoggedMessage::Standing::passed && (log.name || !message.is_own_fault());
      if (!explains_itself(message) || is_past || (is_on_cpu && message.detail == LogDetail::mesh_product))
        continue;
      Said& said = all.try_emplace(&message, Said{&logged, log.name}).first->second;
      if (logged.where.line < said.first->where.line)
        std::tie(said.first, said.by) = std::pair{&logged, log.name};
      said.workers.insert(log.name);
    }
  }
  for (const auto& [message, said] : all) {
    const bool sees_too_few = has_one_device(*said.first) && !(slice && slice->devices() == 1);
    const std::string answer =
        sees_too_few ? "there is one device, as when JAX runs on the CPU" : answer_to(*said.first);
    const bool is_past = said.first->standing == LoggedMessage::Standing::passed;
    const std::string who = said.workers.size() > 1 ? concat({said.workers.size(), " workers say"})
                            : said.by && !(facts.workers.front().name == facts.workers.back().name)
                                ? text_of(*said.by, names_several_slices(facts.workers)) + " says"
                                : "it says";
    findings.add(is_past ? Severity::note : Severity::warning, Code::startup_error, said.first->where,
                 {"the job should run"},
                 {who, " ", Quoted{trim(message->fragment)}, is_past ? ", and goes on: " : ": ",
                  message->cause, answer.empty() ? "" : "; ", answer},
                 {sees_too_few ? cpu_fix : message->fix});
  }
}

}  // namespace

void check_messages(const LogFacts& logs, const Facts& facts, RuleContext& context, JobLogs* job) {
  explain_messages(logs, context.supplied, context.findings);
  JobLogs own;
  JobLogs& all = job != nullptr ? *job : own;
  for (const WorkerLog& log : logs.workers) all.entries.push_back({log, &context.diagnostics});
  if (context.supplied) all.slice = context.supplied;
  for (const ProcessEnvironment& environment : facts.environments) {
    const ResolvedSlice& statement = context.statements[environment.id];
    all.has_environments = true;
    if (!all.slice && statement.is_whole_environment) all.slice = statement.known->slice;
    const StatedText slices = DumpAccess::find(environment.variables, "MEGASCALE_NUM_SLICES");
    all.slices = std::max(all.slices, read_natural(slices.value.value_or("")));
  }
  judge_logs(own, /*is_whole_job=*/false);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
