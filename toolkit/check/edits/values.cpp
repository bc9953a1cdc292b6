// What a slot must hold for a slice.
#include <algorithm>

#include "base/failure.hpp"
#include "check/edits/slots.hpp"
#include "check/rules/rules.hpp"
#include "tputopo/dialects/routes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool counts_hosts(Role role) {
  return role == Role::hosts || role == Role::largest_size || role == Role::launcher_hosts;
}

bool fits_hosts(const Slot& slot, const Slice& slice) {
  const int hosts = read_natural(slot.text) - slot.spare;
  // An empty pool or group is resized later.
  if (slot.text == "0" || (slice.hosts() == 1 && slot.counts_single_hosts)) return true;
  return slot.slices == 0 ? hosts % slice.hosts() == 0
                          : hosts == static_cast<long long>(slot.slices) * slice.hosts();
}

bool fits_image(const Slot& slot, const GenerationRow& row) {
  Findings doubts;
  const StatedText image{slot.text};
  if (slot.role == Role::image) check_image(image, row, {}, doubts);
  if (slot.role == Role::runtime_version) check_runtime_version(image, row, doubts);
  return doubts.report().findings().empty();
}

/// A family takes the place of another at the end of any path. A dated image has no known successor.
std::string image_for(const Slot& slot, const Slice& slice) {
  if (slot.role == Role::runtime_version) return std::string{row_of(slice).runtime_version};
  const std::size_t last = slot.text.rfind('/') + 1;
  const std::string_view family = routes_of(slice.generation()).image_family;
  const bool is_family =
      std::any_of(std::begin(newer_routes), std::end(newer_routes),
                  [&](const Routes& routes) { return routes.image_family == slot.text.substr(last); });
  return is_family && !family.empty() ? concat({slot.text.substr(0, last), family}) : "";
}

/// "v5litepod", or V5LITE_POD as the API spells it.
std::string generation_like(std::string_view old, const GenerationRow& row) {
  std::string name{row.prefix};
  if (!is_upper(old[0])) return name;
  if (const std::size_t pod = name.find("pod"); pod != npos) name.insert(pod, "_");
  for (char& c : name) c = is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

/// In the style of the old name, as far as its tool reads that as the new slice.
std::string moved_name(const Slot& slot, const Slice& from, const Slice& to) {
  const NameParts old = split_name(slot.text);
  const GenerationRow& row = row_of(to);
  const bool is_same = from.generation() == to.generation();
  if (old.separator == '\0')
    return is_same ? slot.text : slot.dialect ? std::string{row.name} : generation_like(slot.text, row);
  const std::string prefix = is_same
                                 ? std::string{old.generation}
                                 : concat({starts_with(old.generation, "tpu-") ? "tpu-" : "", row.prefix});
  const bool counts_chips = slot.dialect && row_of(*slot.dialect).counts == Counts::chips;
  std::string sized = concat({prefix, "-", counts_chips ? to.chips() : to.cores()});
  const std::string shaped = concat({prefix, std::string(1, old.separator), to.suffixed_topology()});
  if (!slot.says_shape && !contains(old.size, 'x') && !slot.dialect) return sized;
  const ShortText topology = to.suffixed_topology();
  const SliceOptions beside{slot.says_shape ? "" : topology.view()};
  const std::string& styled = contains(old.size, 'x') ? shaped : sized;
  const Result<Slice> read = slot.dialect ? parse(styled, beside, *slot.dialect) : parse(styled, beside);
  if (read && *read == to) return styled;
  if (slot.dialect) return value_of(name_in(to, *slot.dialect));
  if (!read)
    fail({"no name of this form stands for ", to.name(), "; see whether the tool offers ", row.name});
  fail({"a name alone cannot say ", to.suffixed_topology(), " on ", Counted{to.hosts(), "host"},
        "; give the topology or the chips of a host beside it"});
}

std::string moved_hosts(const Slot& slot, const Slice& from, const Slice& to) {
  if (slot.text == "0" || (from.hosts() == to.hosts() && fits_hosts(slot, from))) return slot.text;
  const int hosts = read_natural(slot.text) - slot.spare;
  const long long slices = hosts / from.hosts();
  if (hosts % from.hosts() != 0 || (slot.slices != 0 && slices != slot.slices))
    fail({"that is not the hosts of one ", from.name(), ", and a ", to.name(), " has ", to.hosts()});
  return concat({slices * to.hosts() + slot.spare});
}

std::string moved_host_count(const Slot& slot, const Slice& from, const Slice& to) {
  const int count = read_natural(slot.text);
  const bool may_count_devices = slot.role != Role::chips;
  // One process, or one token of Ray's, may stand for a whole host.
  if (count == 1 && may_count_devices && from.chips_per_host() > 1) return slot.text;
  if (slot.role == Role::host_devices && count == from.devices_per_host())
    return concat({to.devices_per_host()});
  if (count == from.chips_per_host()) return concat({to.chips_per_host()});
  if (may_count_devices && count == from.devices_per_host()) return concat({to.devices_per_host()});
  fail({"that is not a whole host of ", from.name(), ", and one of ", to.name(), " has ",
        Counted{to.chips_per_host(), "chip"}});
}

std::string moved_text(const Slot& slot, const Slice& from, const Slice& to) {
  if (slot.role == Role::name) return moved_name(slot, from, to);
  if (slot.role == Role::topology)
    return contains(slot.text, '_') || to.twisted() ? to.suffixed_topology() : to.topology();
  if (defines_slice(slot.role)) {
    if (to.machine_type().empty()) fail({"neither GKE nor Compute Engine has ", row_of(to).name});
    if (slot.role == Role::label) return std::string{to.gke_accelerator()};
    return concat({to.machine_type(), ends_with(slot.text, "t-tpu") ? "-tpu" : ""});
  }
  if (counts_hosts(slot.role)) return moved_hosts(slot, from, to);
  if (is_count(slot.role)) return moved_host_count(slot, from, to);
  if (from.generation() == to.generation()) return slot.text;
  const bool is_usual = slot.text == image_for(slot, from);
  std::string usual = image_for(slot, to);
  if (!usual.empty() && (is_usual || !fits_image(slot, row_of(to)))) return usual;
  fail({"choose an image that runs on ", row_of(to).name, usual.empty() ? "" : ", such as ", usual});
}

}  // namespace

bool fits(const Slot& slot, const Slice& slice) {
  if (slot.text.empty()) return true;
  if (counts_hosts(slot.role)) return fits_hosts(slot, slice);
  const int count = read_natural(slot.text);
  if (slot.role == Role::chips) return count == slice.chips_per_host();
  if (is_count(slot.role))
    return count == 1 || count == slice.chips_per_host() || count == slice.devices_per_host();
  if (!defines_slice(slot.role)) return fits_image(slot, row_of(slice));
  if (slot.role == Role::name) return true;
  if (slot.role == Role::topology)
    return slot.text == slice.topology() || slot.text == slice.suffixed_topology();
  const std::optional<GkeName> name = find_gke_name(slot.text);
  return name && gke_name_fits(*name, slice) && std::none_of(slot.text.begin(), slot.text.end(), is_upper) &&
         name->chips_per_host == (slot.role == Role::label ? 0 : slice.chips_per_host());
}

std::string mended_value(const Slot& slot, const Slice& slice) {
  if (counts_hosts(slot.role))
    return slot.slices == 0 ? "" : concat({static_cast<long long>(slot.slices) * slice.hosts() + slot.spare});
  if (slot.role == Role::host_devices && slice.devices_per_host() != slice.chips_per_host()) return {};
  if (is_count(slot.role)) return concat({slice.chips_per_host()});
  if (slot.role == Role::label) return std::string{slice.gke_accelerator()};
  if (slot.role == Role::topology)
    return equal_ignoring_case(slot.text, slice.topology()) ? slice.topology() : ShortText{};
  return defines_slice(slot.role) ? "" : image_for(slot, slice);
}

Result<std::string> moved_value(const Slot& slot, const Slice& from, const Slice& to) {
  return guarded([&] { return moved_text(slot, from, to); });
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
