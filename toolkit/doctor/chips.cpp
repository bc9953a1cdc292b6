// The chips of a host: are they there, bound to their driver, and open to this user?
#include <algorithm>

#include "doctor/host.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using ChipFunctions = std::vector<const ChipFunction*>;

template <class Test>
ChipFunctions functions_where(const HostSnapshot& host, const Test& test) {
  ChipFunctions found;
  for (const HostChip& chip : host.chips) {
    for (const ChipFunction& function : chip.functions) {
      if (test(function)) found.push_back(&function);
    }
  }
  return found;
}

/// "0000:00:04.0 and 3 more"
std::string first_and_more(std::string_view first, std::size_t count) {
  return concat({first, count > 1 ? concat({" and ", count - 1, " more"}) : ""});
}

int functions_per_chip(const GenerationRow& row) {
  return row.has(Feature::chiplets) ? row.cores_per_chip : 1;
}

bool is_usable(const ChipFunction& function) { return function.access == Access::usable; }

/// The chips that a process here would open; none if nothing says. A container may have only some.
std::optional<int> chips_wanted(const HostCase& it) {
  const StatedBounds own = it.variables.host_chips.otherwise(it.variables.process_chips);
  const std::optional<int> of_slice = it.slice ? std::optional{it.slice->chips_per_host()} : std::nullopt;
  return own ? std::min(own->product(), of_slice.value_or(own->product())) : of_slice;
}

/// False if they are of no generation that they should be.
bool check_generation(const HostCase& it) {
  const std::string& found = it.host.generation;
  const GenerationRow* wanted = it.slice ? &row_of(*it.slice) : nullptr;
  if (contains(found, " and ")) {
    it.findings.error(Code::generation_mismatch, it.where, {"this host has chips of ", found},
                      {"a host has one generation"}, {"create the TPU again"});
    return false;
  }
  if (wanted != nullptr && wanted->pci_device != 0 && wanted != it.row) {
    it.findings.error(
        Code::generation_mismatch, it.where, {"this host's chips are ", found},
        {"the slice is ", it.slice->name()},
        {"check which machine this is, and unset a TPU_ACCELERATOR_TYPE left over from another"});
    return false;
  }
  if (it.row == nullptr) {
    it.findings.add(Severity::note, Code::unknown_generation, it.where, {"this host's chips are ", found},
                    {"this release knows nothing of them but their PCI id"}, {"try a newer tputopo"});
  }
  return it.row != nullptr;
}

void check_count(const HostCase& it) {
  const GenerationRow& row = *it.row;
  const auto count = static_cast<int>(it.host.chips.size());
  const auto is_host_of = [](const GenerationRow& of, int chips) {
    return chips == of.host.chips.product() ||
           std::any_of(std::begin(of.lone_hosts), std::end(of.lone_hosts),
                       [&](const HostType& lone) { return lone.chips.product() == chips; });
  };
  const Text<63> found{"this host has ", Counted{count, "chip"}, " on its PCI bus"};
  const char* replace = "restart the VM; if a chip is still missing, create the TPU again";
  const auto usable = static_cast<int>(functions_where(it.host, is_usable).size()) / functions_per_chip(row);
  if (it.slice && count != it.slice->chips_per_host() && usable != it.slice->chips_per_host()) {
    const bool has_that_layout = static_cast<bool>(parse(it.slice->name(), {it.slice->topology(), count}));
    it.findings.error(
        Code::chip_count, it.where, {found},
        {"a host of ", it.slice->name(), " has ", it.slice->chips_per_host()},
        {has_that_layout ? concat({"if the slice has hosts of ", count, ", say --chips-per-host ", count})
         : is_host_of(row, count) ? "check which slice this is; a whole host of another has that many"
                                  : replace});
  } else if (!is_host_of(row, count)) {
    it.findings.error(Code::chip_count, it.where, {found}, {"no ", row.name, " host has that many"},
                      {replace});
  }
  for (const HostChip& chip : it.host.chips) {
    const auto functions = static_cast<int>(chip.functions.size());
    if (functions == 0 || functions >= functions_per_chip(row)) continue;
    it.findings.error(Code::chip_count, it.where,
                      {"the chip ", chip.address, " has ", Counted{functions, "PCI function"}},
                      {"one of ", row.name, " has ", functions_per_chip(row)}, {replace});
  }
}

bool needs_vfio(const ChipFunction& function) { return !starts_with(function.node, "/dev/accel"); }

bool is_unbound(const ChipFunction& function) {
  if (!function.driver) return false;
  return needs_vfio(function) ? *function.driver != "vfio-pci"
                              : function.driver->empty() && !is_usable(function);
}

/// False if that explains every missing node.
bool check_drivers(const HostCase& it) {
  const ChipFunctions unbound = functions_where(it.host, is_unbound);
  const ChipFunctions unseen = functions_where(
      it.host, [](const ChipFunction& function) { return !function.driver && needs_vfio(function); });
  const std::string_view image = it.row != nullptr ? it.row->runtime_version : "";
  const std::string fix =
      concat({"a generic image binds none; create the TPU with ",
              image.empty() ? "an image for its generation" : concat({"the version ", image})});
  if (!unbound.empty()) {
    const ChipFunction& first = *unbound.front();
    it.findings.error(Code::chip_driver, it.where,
                      {first_and_more(first.address, unbound.size()), unbound.size() > 1 ? " have " : " has ",
                       first.driver->empty() ? "no driver" : "the driver " + *first.driver},
                      {"a chip needs ", needs_vfio(first) ? "vfio-pci" : "the accel driver"}, {fix});
  } else if (!unseen.empty()) {
    const bool has_node = std::any_of(unseen.begin(), unseen.end(),
                                      [](const ChipFunction* one) { return one->access != Access::missing; });
    it.findings.add(has_node ? Severity::warning : Severity::error, Code::chip_driver, it.where,
                    {"sysfs shows no driver for any chip"},
                    {"a chip needs vfio-pci", has_node ? "; under gVisor sysfs never shows one" : ""}, {fix});
    return has_node;
  }
  return true;
}

void check_nodes(const HostCase& it) {
  const ChipFunctions barred = functions_where(it.host, [](const ChipFunction& function) {
    return (function.access == Access::denied || function.access == Access::missing) && !is_unbound(function);
  });
  if (barred.empty()) return;
  const auto usable = static_cast<int>(functions_where(it.host, is_usable).size());
  const std::optional<int> chips = chips_wanted(it);
  const int wanted = chips.value_or(1) * (it.row != nullptr && chips ? functions_per_chip(*it.row) : 1);
  if (chips && usable >= wanted) return;
  const ChipFunction& first = *barred.front();
  const bool is_denied = first.access == Access::denied;
  const auto alike =
      static_cast<std::size_t>(std::count_if(barred.begin(), barred.end(), [&](const ChipFunction* other) {
        return other->access == first.access;
      }));
  it.findings.add(
      usable < wanted ? Severity::error : Severity::warning, Code::chip_access, it.where,
      {is_denied ? "this user may not read and write " : "there is no device node ",
       first_and_more(first.node.empty() ? "for " + first.address : first.node, alike)},
      {chips ? concat({"the job needs ", Counted{wanted, "node"}, ", and has ", usable})
             : concat({"a job on the whole host needs every one"})},
      {is_denied ? "run as a user that may, or give the nodes mode 0666, as Google's images do"
                 : "give a container --privileged, or --device for each node and /dev/vfio/vfio, and a pod "
                   "google.com/tpu; restart a VM"});
}

/// A node under /dev/vfio/devices does without it.
void check_vfio_container(const HostCase& it) {
  const Access access = it.host.vfio_container;
  const auto is_group = [](const ChipFunction& function) {
    return is_usable(function) && starts_with(function.node, "/dev/vfio/") &&
           !contains(function.node, "devices");
  };
  if (access == Access::usable || access == Access::unknown || functions_where(it.host, is_group).empty())
    return;
  it.findings.error(
      Code::chip_access, it.where,
      {access == Access::denied ? "this user may not read and write" : "there is no device node",
       " /dev/vfio/vfio"},
      {"the numbered nodes are of no use without it"},
      {access == Access::denied ? "give it mode 0666" : "give the container --device /dev/vfio/vfio too"});
}

}  // namespace

bool check_chips(const HostCase& it) {
  if (!it.host.tpu_like.empty()) {
    it.findings.add(Severity::note, Code::chip_count, it.where,
                    {"the PCI bus has ", first_and_more(it.host.tpu_like.front(), it.host.tpu_like.size()),
                     " with a TPU-like id"},
                    {"no framework counts such a function as a chip"},
                    {"run in a VM or a pod, not on its host"});
  }
  if (it.host.chips.empty()) {
    it.findings.error(Code::chip_count, it.where, {"no TPU shows on this host's PCI bus"},
                      {it.slice ? concat({"a host of ", it.slice->name(), " has ",
                                          Counted{it.slice->chips_per_host(), "chip"}})
                                : "a TPU job needs one"},
                      {"run the doctor on the TPU VM itself, or in a pod that asks for google.com/tpu"});
    return true;
  }
  const bool is_known = check_generation(it);
  if (is_known) check_count(it);
  if (check_drivers(it)) check_nodes(it);
  check_vfio_container(it);
  return is_known;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
