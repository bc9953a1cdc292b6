// The messages in one file's logs that explain themselves. job_logs.cpp has those that need the others' too.
#include <algorithm>
#include <map>

#include "logs/details.hpp"
#include "logs/logs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void explain_messages(const LogFacts& facts, Findings& findings) {
  struct Said {
    const LoggedMessage* first;
    std::optional<WorkerName> by;
    int workers = 0;
  };
  std::map<const LogMessage*, Said> all;
  for (const WorkerLog& log : facts.workers) {
    for (const LoggedMessage& logged : log.messages) {
      Said& said = all.try_emplace(logged.message, Said{&logged, log.name}).first->second;
      if (logged.where.line < said.first->where.line) said = {&logged, log.name, said.workers};
      ++said.workers;
    }
  }
  for (const auto& [message, said] : all) {
    using Role = LogMessage::Role;
    if (message->role != Role::fails && message->role != Role::grumbles && message->role != Role::waits)
      continue;
    const std::string answer = answer_to(*said.first);
    const std::string who = said.workers > 1 ? concat({said.workers, " workers say"})
                            : said.by && facts.workers.size() > 1
                                ? text_of(*said.by, names_several_slices(facts.workers)) + " says"
                                : "it says";
    findings.warning(
        Code::startup_error, said.first->where, {"the job should run"},
        {who, " ", Quoted{message->fragment}, ": ", message->cause, answer.empty() ? "" : "; ", answer},
        {message->fix});
  }
}

}  // namespace

void check_messages(const LogFacts& logs, const Facts& facts, RuleContext& context, JobLogs* job) {
  explain_messages(logs, context.findings);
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
