// xpk's `cluster create` and `workload create`, and `gcluster job submit`, which has replaced them.
#include <algorithm>

#include "check/mentions.hpp"
#include "check/read/shell/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

StatementId read_xpk_slice(const Invocation& call, const StatedText& name, std::size_t first_flag) {
  TpuVm tpu{name};
  tpu.dialect = Dialect::xpk;
  tpu.slices = count_of(call.flag("--num-slices"));
  if (tpu.slices.value == 0) tpu.slices = tpu.slices.as<int>(std::nullopt);  // A cluster may start with none.
  const AllWordsKnown is_whole = call.is_whole(first_flag);
  tpu.implied_slices = is_whole.as<int>(is_whole ? std::optional{1} : std::nullopt);
  return add_tpu_vm(tpu, call.file);
}

void read_workload(const Invocation& call, StatementId slice, std::string_view command_flag) {
  ScriptContext setting{{slice},
                        {},
                        /*in_container=*/true,
                        false,
                        {Workers::Which::all, slice, call.file.facts.tpu_vms.back().slices}};
  if (const std::optional<MappedText> path = call.flag_text("--env-file"))
    add_variables_of(call.read_file(*path), call.state, setting);
  for (const auto& [name, word, skip] : call.scanned.options) {
    if (name == "--env" && skip != npos)
      add_variable({call.words[word].sub(skip), call.words[word].used}, call.state, setting);
  }
  read_quoted_script(call.flag_text(command_flag).value_or(MappedText{}), setting, call.file);
}

}  // namespace

bool read_xpk(const Invocation& whole) {
  std::size_t at = 0;
  const auto is_xpk = [](const Argument& word) {
    return ends_with(word.text(), "xpk") || ends_with(word.text(), "xpk.py") || !word.is_known();
  };
  while (at + 2 < whole.words.size() &&
         !(is_xpk(whole.words[at]) && is_one_of(whole.words[at + 1].text(), "cluster,workload")))
    ++at;
  if (at + 2 >= whole.words.size()) return false;
  const Invocation call = whole.from(at + 1);
  if (!starts_with(call.words[at + 2].text(), "create") && call.words[at + 2].text() != "adapt") return true;

  StatedText name = unknown_if_placeholder(call.flag("--tpu-type"));
  const StatedText device = unknown_if_placeholder(call.flag("--device-type"));
  if (name.absent() && device && !looks_like_slice_name(*device)) return true;  // GPUs or CPUs.
  name = name.otherwise(device);
  const StatementId slice = read_xpk_slice(call, name, at + 3);
  // Two commands that leave the cluster to gcloud's settings need not mean the same one.
  Capacity capacity{Provider::cluster, call.name_in_flag("--cluster"), slice};
  Facts& facts = call.file.facts;
  if (call.words[at + 1].text() == "cluster") {
    const bool flexible = call.has_flag("--sub-slicing") || call.has_flag("--super-slicing") ||
                          call.has_flag("--enable-autoprovisioning");
    if (flexible) capacity.statement = npos;
    facts.add(facts.offers, capacity);
    return true;
  }
  if (capacity.name) facts.add(facts.demands, capacity);
  read_workload(call, slice, "--command");
  return true;
}

bool read_gcluster(const Invocation& call) {
  const std::size_t first_flag = call.after({"job", "submit"});
  const StatedText type = unknown_if_placeholder(call.flag("--compute-type"));
  if (first_flag == 0 || type.absent()) return false;
  TpuVm tpu;
  tpu.topology = unknown_if_placeholder(call.flag("--topology"));
  const bool is_machine = type && looks_like_tpu_machine(*type);
  const bool is_tpu =
      type ? is_machine || looks_like_slice_name(*type) || parse_generation(*type) : !tpu.topology.absent();
  if (!is_tpu) return true;
  (is_machine ? tpu.machine_type : tpu.name) = type;
  tpu.dialect = Dialect::gcluster;
  tpu.slices = count_of(call.flag("--num-slices"));
  if (type) tpu.refused_nodes = count_of(call.flag("--num-nodes"));
  const AllWordsKnown is_whole = call.is_whole(first_flag);
  tpu.implied_slices = is_whole.as<int>(is_whole ? std::optional{1} : std::nullopt);
  const StatementId slice = add_tpu_vm(tpu, call.file);
  Facts& facts = call.file.facts;
  if (const StatedText cluster = call.name_in_flag("--cluster"))
    facts.add(facts.demands, {Provider::cluster, cluster, slice});
  if (const StatedText policy = call.name_in_flag("--placement-policy"))
    facts.add(facts.demands, {Provider::policy, policy, slice});
  read_workload(call, slice, call.has_flag("-e") ? "-e" : "--command");
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
