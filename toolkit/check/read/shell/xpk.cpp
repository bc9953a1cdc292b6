// xpk's `cluster create` and `workload create`.
#include <algorithm>

#include "check/mentions.hpp"
#include "check/read/shell/script.hpp"
#include "check/rules/hardware.hpp"

namespace tputopo::detail {
namespace {

std::optional<Target> read_xpk_slice(const Invocation& call, const StatedText& name, std::size_t first_flag) {
  StatedNumber slices = count_of(call.flag("--num-slices"));
  if (slices.value == 0)
    slices = {std::nullopt, slices.name, slices.where, true};  // A cluster may start with none.
  std::optional<Target> target = check_tpu_vm({name, {}, {}, slices}, call.file);
  if (!target) return std::nullopt;
  target->known = in_dialect(name, target->known, Dialect::xpk, call.file.findings);
  if (slices.absent() && !call.is_open(first_flag)) target->slices = 1;
  return target;
}

Setting setting_of_workload(const Invocation& call, const std::optional<Target>& target) {
  Setting setting{target, {}, /*in_container=*/true, call.has_flag("--env-file")};
  for (std::size_t i = 1; i < call.words.size(); ++i) {
    const bool is_joined = starts_with(call.words[i].text(), "--env=");
    if (!is_joined && call.words[i - 1].text() != "--env") continue;
    const Mapped variable = call.words[i].sub(is_joined ? 6 : 0);
    const std::size_t equals = variable.text().find('=');
    if (equals == npos || !variable.is_known_at(0)) setting.has_unseen_variables = true;
    if (equals != npos) setting.variables[variable.text().substr(0, equals)] = variable.sub(equals + 1);
  }
  return setting;
}

}  // namespace

bool check_xpk(const Invocation& call) {
  std::size_t at = 0;
  const auto is_xpk = [](const Argument& word) {
    return ends_with(word.text(), "xpk") || ends_with(word.text(), "xpk.py") || !word.is_known();
  };
  while (at + 2 < call.words.size() &&
         !(is_xpk(call.words[at]) && is_among(call.words[at + 1].text(), "cluster,workload")))
    ++at;
  if (at + 2 >= call.words.size()) return false;
  if (!starts_with(call.words[at + 2].text(), "create") && call.words[at + 2].text() != "adapt") return true;

  StatedText name = unless_stand_in(call.flag("--tpu-type"));
  const StatedText device = unless_stand_in(call.flag("--device-type"));
  if (name.absent() && device && !looks_like_slice_name(*device)) return true;  // GPUs or CPUs.
  name = name.otherwise(device);
  const std::optional<Target> target = read_xpk_slice(call, name, at + 3);
  const std::string cluster = call.flag_identity("--cluster");
  const Inventory::Item item{"xpk " + cluster, target ? MaybeSlice{target->known} : none,
                             target ? target->slices : std::nullopt, name.where};
  if (call.words[at + 1].text() == "cluster") {
    const bool flexible = call.has_flag("--sub-slicing") || call.has_flag("--super-slicing") ||
                          call.has_flag("--enable-autoprovisioning");
    call.file.inventory.created.push_back(flexible ? Inventory::Item{item.cluster, none} : item);
    return true;
  }
  if (target && !cluster.empty()) call.file.inventory.workloads.push_back(item);
  if (const std::optional<Mapped> command = call.flag_text("--command"))
    check_quoted_script(*command, setting_of_workload(call, target), call.file);
  return true;
}

}  // namespace tputopo::detail
