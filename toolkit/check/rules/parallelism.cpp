// A program's parallelism, against the hardware that it gets.

#include <algorithm>

#include "check/mentions.hpp"
#include "check/nearest_sizes.hpp"
#include "check/rules/rules.hpp"
#include "tputopo/mesh.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// In the order of MaxText's `mesh_axes`, as its keys spell them.
constexpr std::string_view maxtext_axes[] = {"diloco",
                                             "data",
                                             "pipeline",
                                             "fsdp",
                                             "fsdp_transpose",
                                             "sequence",
                                             "context",
                                             "context_usp_ulysses",
                                             "context_autoregressive",
                                             "tensor",
                                             "tensor_transpose",
                                             "tensor_sequence",
                                             "expert",
                                             "autoregressive"};

StatedText setting_of(const MaxTextRun& run, std::string_view key) {
  for (auto setting = run.settings.rbegin(); setting != run.settings.rend(); ++setting) {
    if (setting->name == key) return *setting;
  }
  return {};
}

bool has_unlisted_axis(const StatedText& setting) {
  std::string_view axis = setting.name;
  return (strip_prefix(axis, "ici_") || strip_prefix(axis, "dcn_")) && strip_suffix(axis, "_parallelism") &&
         setting.value != "1" &&
         std::find(std::begin(maxtext_axes), std::end(maxtext_axes), axis) == std::end(maxtext_axes);
}

/// The ici_ or the dcn_ settings, over the defaults of base.yml.
struct AxisSettings {
  AxisSettings(const MaxTextRun& run, std::string_view network, std::string_view fills_by_default) {
    for (const std::string_view axis : maxtext_axes) {
      const StatedText text = setting_of(run, concat({network, "_", axis, "_parallelism"}));
      const int size = text.value == "-1" || (text.absent() && axis == fills_by_default)
                           ? -1
                           : count_of(text).value.value_or(1);
      complete = complete && size != 0 && (text.absent() || size == -1 || count_of(text));
      if (!text.absent() && (first.absent() || first.value == "1")) first = text;
      // Releases differ on whether this axis is in the mesh at all.
      if (size != 1 && (axis == "sequence" || axis == "tensor_transpose")) is_certain = false;
      if (size == -1) ++unknowns;
      if (size > 0) product = std::min<long long>(product * size, huge_number);
      if (size > 1 || size == -1) axes.push_back({axis, size});
    }
    complete = complete && std::none_of(run.settings.begin(), run.settings.end(), has_unlisted_axis);
  }

  AxisSizes axes;
  StatedText first;  ///< Where findings point.
  long long product = 1;
  int unknowns = 0;
  bool complete = true;  ///< Every value is known.
  bool is_certain = true;
};

/// False after a finding.
bool check_product(const MaxTextRun& run, const AxisSettings& settings, std::string_view network, int total,
                   std::string_view what, Findings& findings) {
  if (settings.first.absent() || (!settings.complete && total % settings.product == 0))
    return settings.complete;
  const bool divides = total % settings.product == 0;
  // Each of MaxDiffusion's configs fills an axis of its own choice.
  if (divides && run.program == MaxTextRun::Program::diffusion) return true;
  if (divides && (settings.unknowns == 1 || (settings.unknowns == 0 && settings.product == total)))
    return true;
  const bool certain = settings.is_certain && run.is_whole && (!run.has_other_config || !divides);
  const Severity severity = certain ? Severity::error : Severity::warning;
  if (divides && settings.unknowns > 1) {
    findings.add(severity, Code::parallelism, settings.first.where,
                 {settings.unknowns, " of the ", network, "_ settings are -1, with base.yml's own"},
                 {"MaxText can work out only one"},
                 {"give the others a size; base.yml has ", network == "ici" ? "ici_fsdp" : "dcn_data",
                  "_parallelism=-1"});
  } else {
    findings.add(severity, Code::parallelism, settings.first.where,
                 {"the ", network, "_ settings multiply to ", settings.product}, {what},
                 {"make them multiply to ", total, ", or to a part of it with one left at -1"});
  }
  return false;
}

void check_split(const MaxTextRun& run, const AxisSettings& ici, const Slice& slice, Findings& findings) {
  const StatedText allowed = setting_of(run, "allow_split_physical_axes");
  if (ici.first.absent() || ici.axes.empty() || !setting_of(run, "custom_mesh").absent() || !run.is_whole ||
      run.has_other_config)
    return;
  if (!allowed.absent() && !(allowed && equal_ignoring_case(*allowed, "false"))) return;
  const Result<Mesh> mesh = make_mesh(slice, ici.axes);
  if (mesh || mesh.error().code() != ErrorCode::needs_split) return;
  findings.warning(Code::needs_split, ici.first.where,
                   {"the ici_ settings are on whole physical axes by default"}, {mesh.error().message()},
                   {"add allow_split_physical_axes=true, or change the sizes"});
}

/// A move leaves the parallelism, because which axis should grow is the user's choice.
void remind_of_sizes(const std::vector<StatedNumber>& sizes, bool takes_rest, ResolvedSlice& statement) {
  const Slice& to = statement.known->slice;
  if (sizes.empty() || statement.stated().devices() == to.devices()) return;
  std::vector<int> values(sizes.size());
  std::transform(sizes.begin(), sizes.end(), values.begin(), [](const StatedNumber& size) { return *size; });
  const auto spelt = [&](const std::vector<int>& some) {
    std::vector<std::string> settings(some.size());
    for (std::size_t i = 0; i < some.size(); ++i) settings[i] = concat({sizes[i].name, "=", some[i]});
    return listed(settings, " ");
  };
  const std::vector<std::vector<int>> nearest = nearest_sizes(values, to.devices(), takes_rest);
  std::vector<std::string> choices(nearest.size());
  std::transform(nearest.begin(), nearest.end(), choices.begin(), spelt);
  const bool still_fits = !nearest.empty() && nearest[0] == values;
  const std::string advice = nearest.empty() ? "choose sizes that multiply to that"
                                             : "the nearest sizes that fit are " + listed(choices, ", or ");
  statement.steps.push_back({sizes[0].where, still_fits ? Severity::note : Severity::warning,
                             concat({"the parallelism ", spelt(values), " was chosen for ",
                                     Counted{statement.stated().devices(), "device"}, ", and ", to.name(),
                                     " has ", to.devices(), "; ", still_fits ? "it still fits" : advice})});
}

void remind_of_axes(const MaxTextRun& run, ResolvedSlice& statement) {
  std::vector<StatedNumber> sizes;
  bool takes_rest = setting_of(run, "ici_fsdp_parallelism").absent();  // It takes the rest by default.
  for (const StatedText& setting : run.settings) {
    if (!starts_with(setting.name, "ici_")) continue;
    takes_rest = takes_rest || setting.value == "-1";
    if (count_of(setting).value.value_or(1) > 1) sizes.push_back(count_of(setting));
  }
  remind_of_sizes(sizes, takes_rest, statement);
}

/// The slice that it is compiled for, or else the one that it runs on; null if that is not known.
ResolvedSlice* slice_of_run(const MaxTextRun& run, RuleContext& context, DiagnosticWriter& findings) {
  if (run.compiled_for == npos) return context.slice_under(run.on);
  const StatedText name = setting_of(run, "compile_topology");
  if (name && !looks_like_slice_name(*name)) return nullptr;
  ResolvedSlice& statement = context.resolve(findings, SliceClaims::named(name));
  if (!statement.known) return nullptr;
  statement.known = in_dialect(name, *statement.known, Dialect::maxtext, findings);
  follow_move(SliceClaims::named(name), {Dialect::maxtext}, context, findings);
  statement.slices = count_of(setting_of(run, "compile_topology_num_slices")).value;
  return &statement;
}

void check_maxtext(const MaxTextRun& run, RuleContext& context) {
  DiagnosticWriter findings = context.about(run.compiled_for == npos ? run.on.statement : run.compiled_for);
  for (const StatedText& setting : run.settings) {
    if (!has_unlisted_axis(setting)) continue;
    findings.warning(Code::parallelism, setting.where, {setting.name, " is set"},
                     {"MaxText has no such axis, and refuses a key that it does not know"},
                     {"check the spelling against the ici_ keys of your base.yml"});
  }
  ResolvedSlice* hardware = slice_of_run(run, context, findings);
  if (hardware != nullptr) remind_of_axes(run, *hardware);
  // Each of these makes the mesh one of other devices than the slice's.
  const StatedText own_slices = setting_of(run, "num_slices");
  const StatedText kind = setting_of(run, "hardware");
  if (hardware == nullptr || !hardware->known->generation_known || !(kind.absent() || kind.value == "tpu"))
    return;
  if (!own_slices.absent() && own_slices.value != "-1" &&
      count_of(own_slices).value != hardware->slices.value_or(1))
    return;
  for (const std::string_view key :
       {"subslice_shape", "trainer_devices_fraction", "custom_mesh_and_rule", "mesh_axes"}) {
    if (!setting_of(run, key).absent()) return;
  }

  const Slice& slice = hardware->known->slice;
  const AxisSettings ici{run, "ici", "fsdp"};
  hardware->note(Aspect::parallelism,
                 ici.first.as<int>(ici.complete && ici.first ? std::optional{1} : std::nullopt));
  if (run.program == MaxTextRun::Program::reinforcement_learning) {
    // By default the sampler gets the other half. With several slices, each of the two gets whole ones.
    const int trainer = slice.devices() / (slice.hosts() > 1 ? 2 : 1);
    if (hardware->slices == 1)
      check_product(
          run, ici, "ici", trainer,
          concat({"RL gives the trainer ", trainer, " of the devices of ", hardware->known->text()}),
          findings);
    return;
  }
  if (check_product(run, ici, "ici", slice.devices(),
                    concat({hardware->known->text(), " has ", Counted{slice.devices(), "device"}}), findings))
    check_split(run, ici, slice, findings);
  if (!hardware->slices || !is_slice_count(*hardware->slices)) return;
  AxisSettings dcn{run, "dcn", "data"};
  if (dcn.complete) hardware->note(Aspect::parallelism, dcn.first);
  // Releases differ on whether they look at these with one slice.
  if (hardware->slices == 1) dcn.is_certain = false;
  check_product(run, dcn, "dcn", *hardware->slices,
                concat({"the job has ", Counted{*hardware->slices, "slice"}}), findings);
}

void check_vllm(VllmRun run, ResolvedSlice& target, Findings& findings) {
  const Slice& slice = target.known->slice;
  std::vector<StatedNumber> sizes{run.tensor, run.data, run.pipeline};
  sizes.erase(std::remove_if(sizes.begin(), sizes.end(),
                             [](const StatedNumber& size) { return size.value.value_or(0) <= 0; }),
              sizes.end());
  remind_of_sizes(sizes, false, target);
  const bool spans_pods = run.uses_ray && slice.hosts() == 1;
  if (spans_pods || run.has_copies_elsewhere) run.data = run.pipeline = {};
  long long devices = 1;
  for (const StatedNumber& size : {run.tensor, run.data, run.pipeline}) {
    target.note(Aspect::parallelism, size);
    if (!size) continue;
    const bool is_alone = devices == 1;
    devices *= *size;
    if (devices <= slice.devices()) continue;
    // Its copies and stages may stand in other pods.
    const bool is_certain = !spans_pods && run.is_whole && run.tensor.value.value_or(1) > slice.devices();
    return findings.add(is_certain ? Severity::error : Severity::warning, Code::parallelism, size.where,
                        {describe(size), is_alone ? "" : concat({", so vLLM needs ", devices, " devices"})},
                        {target.known->text(), " has ", Counted{slice.devices(), "device"},
                         devices == slice.cores() ? "; the number in its name counts TensorCores" : ""},
                        {is_alone ? "make it " : "make the sizes multiply to ", slice.devices(),
                         " or less, or use a larger slice"});
  }
}

}  // namespace

void check_maxtext_runs(const Facts& facts, RuleContext& context) {
  for (const MaxTextRun& run : facts.maxtext_runs) check_maxtext(run, context);
}

void check_vllm_runs(const Facts& facts, RuleContext& context) {
  for (const VllmRun& run : facts.vllm_runs) {
    ResolvedSlice* target = context.slice_under(run.on);
    DiagnosticWriter findings = context.about(run.on.statement);
    if (target != nullptr && target->known->generation_known) check_vllm(run, *target, findings);
  }
}

/// The test reports a wrong count itself, so this is only for a move.
void check_smoke_tests(const Facts& facts, RuleContext& context) {
  for (SmokeTest test : facts.smoke_tests) {
    // A launch script names its slice first among its settings.
    if (test.on.is_supplied && !facts.tpu_vms.empty()) test.on = {facts.tpu_vms.front().id};
    if (const ResolvedSlice* target = context.slice_under(test.on))
      context.about(target->id).expect(test.devices, target->known->slice.devices());
  }
}

void check_torchruns(const Facts& facts, RuleContext& context) {
  for (const auto& [hardware, nodes, processes] : facts.torchruns) {
    ResolvedSlice* target = context.slice_under(hardware);
    if (target == nullptr) continue;
    DiagnosticWriter findings = context.about(target->id);
    const KnownSlice& known = *target->known;
    const Slice& slice = known.slice;
    const int hosts = slice.hosts() * std::clamp(target->slices.value_or(1), 1, most_slices);
    if (nodes) target->compare(Aspect::hosts, nodes.where);
    // Each slice of a job may have a launcher of its own.
    if (nodes && (*nodes % slice.hosts() != 0 || (target->slices && slice.hosts() > 1 && *nodes > hosts))) {
      findings.warning(Code::world_size, nodes.where, {describe(nodes)},
                       {"the job has ", Counted{hosts, "host"}, ", on ", known.text()},
                       {"make it ", hosts, "; a slice starts only when all its hosts do"});
    }
    if (target->slices.value_or(1) == 1)
      findings.expect(nodes, hosts);
    else
      expect_whole_slices(nodes, *target, findings);
    if (!known.generation_known) continue;
    if (processes) target->compare(Aspect::parallelism, processes.where);
    const int devices = slice.devices_per_host();
    const bool uses_all =
        processes.value == 1 || processes.value == slice.chips_per_host() || processes.value == devices;
    if (processes && (*processes > devices || (!uses_all && slice.hosts() > 1))) {
      findings.add(*processes > devices ? Severity::error : Severity::warning, Code::world_size,
                   processes.where, {describe(processes)},
                   {"a host of ", known.text(), " has ", Counted{devices, "device"}}, {"make it ", devices});
    }
    expect_per_host(processes, Usually::devices, *target, findings);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
