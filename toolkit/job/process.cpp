// Which process of a placed job is meant.
#include "base/failure.hpp"
#include "base/job_end.hpp"
#include "job/own_host.hpp"
#include "job/wording.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool has_warning(const Notices& notices) {
  return std::any_of(notices.begin(), notices.end(),
                     [](const Notice& notice) { return notice.severity == Severity::warning; });
}

/// This machine's host, by the platform's word or else by its own name and its launcher's rank.
ChosenProcess find_own(const Placement& job, std::optional<int> slice_id, const ProcessChoice& choice) {
  const Plan& plan = job.plan;
  const std::optional<Detection>& found = job.detection;
  if (found && found->worker && (slice_id || plan.num_slices() == 1))
    return {{slice_id.value_or(0), *found->worker, 0}};
  const bool independent = keeps_to_its_host(job.spec) && plan.num_slices() == 1;
  // The variables that the detection had to pass over would mislead again.
  const bool distrusts = found && !found->worker && has_warning(found->notices);
  const Result<OwnHost> own =
      distrusts ? Result<OwnHost>{Error{
                      ErrorCode::not_detected,
                      {"auto cannot tell which worker this is; give ", setting(job.wording, "worker", "N")}}}
                : guarded([&] { return own_host_in(plan, slice_id, job.wording); });
  if (own) return {own->process, false, true, own->notices};
  if (!independent)
    fail(choice.finds_worker ? own.error().code() : ErrorCode::out_of_range, {own.error().message()});
  return {{},
          false,
          false,
          {{Severity::note,
            "nothing says which worker this is, but these variables are the same on every host"}}};
}

ChosenProcess choose(const Placement& job, const ProcessChoice& choice) {
  if (job.lacks_slice_id) throw Failure{*job.lacks_slice_id};
  const Plan& plan = job.plan;
  const int hosts = plan.slice().hosts();
  const auto ask_for = [&](Pieces fact, const char* name, int count, bool or_auto) {
    fail(ErrorCode::out_of_range,
         {concat(fact), "; give ", setting(job.wording, name, concat({"0 to ", count - 1})),
          or_auto ? " or " + setting(job.wording, "worker", "auto") : ""});
  };
  const std::optional<int> slice_id = choice.slice_id ? choice.slice_id : job.slice_id;
  ChosenProcess chosen{
      {slice_id.value_or(0), choice.worker.value_or(0), 0}, false, choice.worker || hosts == 1};
  if (choice.finds_worker || (job.detection && !choice.worker)) {
    chosen = find_own(job, slice_id, choice);
  } else if (!chosen.knows_worker && !keeps_to_its_host(job.spec)) {
    ask_for({plan.slice().name(), " has ", hosts, " workers"}, "worker", hosts, true);
  } else if (!slice_id && plan.num_slices() > 1) {
    ask_for({"the job has ", plan.num_slices(), " slices"}, "slice-id", plan.num_slices(), true);
  }

  std::optional<int> rank = choice.local_rank;
  if (!rank && job.detection && plan.profile() == Profile::host && !job.spec.chips)
    rank = job.detection->local_rank;
  chosen.process.local_rank = rank.value_or(0);
  chosen.whole_host = !rank;
  value_of(plan.find_block(chosen.process));
  if (!rank && choice.needs_rank && plan.processes_per_host() > 1) {
    ask_for({"the ", name_of(plan.profile()), " profile has ", plan.processes_per_host(),
             " processes on each host"},
            "local-rank", plan.processes_per_host(), false);
  }
  return chosen;
}

}  // namespace
}  // namespace detail
TPUTOPO_END_NAMESPACE

tputopo::Result<tputopo::ChosenProcess> tputopo::choose_process(const Placement& job,
                                                                const ProcessChoice& choice) {
  return detail::guarded([&] { return detail::choose(job, choice); });
}

std::string tputopo::job_end_note(const Placement& job, Process host) {
  using namespace detail;
  std::uint32_t digest = 0x811c9dc5;  // FNV-1a
  for (const char c : listed(job.spec.hosts, ","))
    digest = (digest ^ static_cast<unsigned char>(c)) * 0x01000193U;
  std::string hex;
  for (; hex.size() < 8; digest <<= 4U) hex += "0123456789abcdef"[digest >> 28U];
  const int slices = job.plan.num_slices();
  const Result<Block> block = job.plan.find_block(host);
  return concat({job_end_start, host.worker, slices > 1 ? concat({" of slice ", host.slice}) : "", " (",
                 block ? block->host() : "", "), in ", slices, " x ", job.spec.slice.name(), job_end_mark,
                 hex});
}
