// A host's snapshot: its place in the slice, and its part in the check of a whole job.
#include "doctor/host.hpp"
#include "tputopo/detect/detect_from.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The slice settles "v2 or v3".
const GenerationRow* row_of_chips(const HostSnapshot& host, const std::optional<Slice>& slice) {
  if (contains(host.generation, " and ")) return nullptr;
  const GenerationRow* found = nullptr;
  for (Fields words{host.generation, ' '}; !words.done();) {
    const std::string_view word = words.next();
    if (word == "lite") return nullptr;
    for (const GenerationRow& row : generation_table) {
      if (row.name == word && (found == nullptr || (slice && slice->generation() == row.id))) found = &row;
    }
  }
  return found;
}

void check_place(const HostCase& it, bool variables_have_errors) {
  const HostSnapshot& host = it.host;
  const std::optional<Slice>& detected = host.detected_slice;
  if (detected && (detected->name() != it.slice->name() || detected->topology() != it.slice->topology())) {
    it.findings.error(
        detected->generation() == it.slice->generation() ? Code::topology_mismatch
                                                         : Code::generation_mismatch,
        it.where,
        {"the environment or the metadata server says ", detected->name(), " (", detected->topology(), ")"},
        {"the slice is ", it.slice->name(), " (", it.slice->topology(), ")"},
        {"unset what is left over from another launch, or check which TPU this is"});
  }
  if (!host.detection_error.empty() && !starts_with(host.detection_error, no_slice_named) &&
      !variables_have_errors) {
    it.findings.error(Code::conflicting_variables, it.where, {"a host is in one slice"},
                      {host.detection_error}, {"compare the variables with those of `tputopo env`"});
  }
  if (!it.slice && it.row != nullptr) {
    it.findings.incomplete(it.where, {"this host has ", Counted{static_cast<int>(host.chips.size()), "chip"}},
                           {"nothing says which slice it is in"},
                           {"name the slice, as in `tputopo doctor v4-32`"});
  }
}

/// "worker 2 (t1v-n-1-w-2)"
std::string label_of(const HostSnapshot& host, const EnvironmentFacts& variables) {
  constexpr std::size_t longest_name = 48;
  const std::string name = host.name.substr(host.name.size() - std::min(host.name.size(), longest_name));
  if (!variables.worker) return name.empty() ? "a host" : name;
  const bool has_slices = variables.slices && *variables.slices > 1 && variables.slice_id;
  return concat({"worker ", *variables.worker, has_slices ? concat({" of slice ", *variables.slice_id}) : "",
                 name.empty() ? "" : " (" + name + ")"});
}

/// What libtpu would go by: the variables, and the platform's values where those are silent.
Dump with_platform_values(Dump dump, const HostSnapshot& host, const std::optional<Slice>& slice,
                          Position where) {
  const auto fill = [&](std::string_view name, std::string_view value) {
    if (DumpAccess::find(dump, name).absent()) dump.set(name, value, where);
  };
  const auto text = [](std::optional<int> number) { return number ? std::to_string(*number) : ""; };
  if (slice) {
    fill("TPU_ACCELERATOR_TYPE", slice->name());
    fill("TPU_TOPOLOGY", slice->topology());
    fill("TPU_CHIPS_PER_HOST_BOUNDS", slice->chips_per_host_bounds().text());
  }
  fill("TPU_WORKER_HOSTNAMES", host.hosts);
  fill("TPU_WORKER_ID", text(host.worker));
  // The Cloud TPU API ends the name of each VM so.
  if (const std::size_t mark = host.name.rfind("-w-"); mark != npos && starts_with(host.name, "t1v-n-"))
    fill("TPU_WORKER_ID", host.name.substr(mark + 3));
  fill("MEGASCALE_NUM_SLICES", text(host.num_slices));
  fill("MEGASCALE_SLICE_ID", text(host.slice_id));
  return dump;
}

/// The same for two answers of one host; empty if it has no name.
std::string identity_of_host(const HostSnapshot& host) {
  const auto id = host.variables.find("TPU_WORKER_ID");
  return host.name.empty() ? ""
                           : concat({host.name, "/", host.slice_id.value_or(0), "/", host.worker.value_or(-1),
                                     "/", id == host.variables.end() ? "" : id->second});
}

/// What its job was started with goes before what the doctor's shell has.
JobHosts::Host as_host_of_job(const HostCase& it, const EnvironmentFacts& member, Findings& of_job) {
  const auto started_with = [&](const char* name) {
    const auto& variables = it.host.job_variables;
    return variables && variables->count(name) != 0 ? std::string_view{variables->at(name)}
                                                    : std::string_view{};
  };
  const auto number = [&](const char* name, std::optional<int> otherwise) {
    const int own = read_natural(started_with(name));
    return own == not_a_number ? otherwise : own;
  };
  const std::optional<int> slices = number("MEGASCALE_NUM_SLICES", member.slices.value);
  const std::string_view list = started_with("TPU_WORKER_HOSTNAMES");
  return {it.where,
          &it.findings,
          &of_job,
          Holdings{it.host},
          it.slice && it.slice->hosts() == 1 && slices.value_or(1) == 1,
          number("MEGASCALE_SLICE_ID", member.slice_id.value).value_or(0),
          slices,
          it.host.job_variables.has_value(),
          list.empty() ? 0 : std::hash<std::string_view>{}(list)};
}

void check_host(const ObservedHost& observed, bool is_among_others, RuleContext& context, JobHosts* job) {
  const HostSnapshot& host = observed.host;
  std::optional<Slice> slice = host.slice();
  if (context.supplied && !host.given_slice && (!slice || slice->name() != context.supplied->name()))
    slice = context.supplied;
  Dump dump;
  for (const auto& [name, value] : host.variables) DumpAccess::set(dump, {value, name, observed.where});
  const Dump effective = is_among_others ? with_platform_values(dump, host, slice, observed.where) : Dump{};
  Findings reported_below;
  const EnvironmentFacts member = EnvironmentFacts::read(effective, slice, Parts::allowed, reported_below);
  const std::string label = is_among_others ? label_of(host, member) : "";
  Findings& findings = context.diagnostics.of_worker(label);

  Findings of_variables{"name the slice, as in `tputopo doctor v4-32`"};
  const EnvironmentFacts variables = check_environment(dump, slice, of_variables);
  for (Finding finding : of_variables.report().findings()) {
    finding.where = observed.where;
    if (finding.code != "incomplete") findings.add(finding);
  }

  const HostCase it{host, observed.where, slice, row_of_chips(host, slice), variables, findings};
  ResolvedSlice& statement = context.statements[observed.id];
  if (slice) statement.known = KnownSlice{*slice};
  statement.is_listed = true;
  statement.where = observed.where;
  check_place(it, of_variables.report().has_errors());
  if (check_chips(it)) statement.compare(Aspect::chips);
  if (it.row != nullptr && of_variables.judged_since({})) statement.compare(Aspect::environment);
  if (!host.chips.empty()) {
    const Holdings running{host};
    if (job == nullptr) report_holdings(running, observed.where, findings);
    check_holders(it, running);
    check_setup(it);
    // A job that runs has got its variables from its launcher.
    if (!running.job) check_joining(it, of_variables.report().has_errors());
  }
  if (job == nullptr || !job->add(identity_of_host(host), as_host_of_job(it, member, context.findings)))
    return;
  const std::string chips =
      concat({host.chips.size(), " x ", host.generation.empty() ? "TPU" : host.generation});
  // With a slice, each host's chips have been held to that.
  const StatedText compared{slice ? std::nullopt : std::optional<std::string_view>{chips}, chips_of_host,
                            observed.where};
  context.job->add(member, label, findings, context.findings, Evidence::snapshot, {compared});
}

}  // namespace

void check_hosts(const HostFacts& facts, RuleContext& context, JobHosts* job) {
  for (const Position where : facts.broken) {
    context.findings.warning(Code::unreadable, where, {"a host's snapshot starts here"},
                             {"it is cut short, or mixed with another host's, so it was not read"},
                             {"save each host's to a file of its own, as gcloud's --output-directory does"});
  }
  std::map<std::string, const ObservedHost*> last_answers;
  for (const ObservedHost& observed : facts.hosts) last_answers[identity_of_host(observed.host)] = &observed;
  for (const ObservedHost& observed : facts.hosts) {
    if (job == nullptr || observed.host.name.empty() ||
        last_answers[identity_of_host(observed.host)] == &observed)
      check_host(observed, facts.hosts.size() > 1 || job != nullptr, context, job);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
