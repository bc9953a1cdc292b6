// A listing of devices: did the whole slice come up?
#include <vector>

#include "logs/logs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void check_listed_slice(const ListedDevice* first, const ListedDevice* last, const Slice& slice, bool elided,
                        ResolvedSlice& statement, Findings& findings) {
  std::vector<bool> seen(static_cast<std::size_t>(slice.devices()));
  int count = 0;
  const ListedDevice* misplaced = nullptr;
  for (const ListedDevice* listed = first; listed != last; ++listed) {
    const Device& device = listed->device;
    const Result<Device> expected = listed->is_numbered
                                        ? device_by_id(slice, device.id)
                                        : device_at(slice, device.coords, device.core_on_chip);
    if (!expected && !listed->is_numbered) {
      findings.error(
          Code::device_count, listed->where,
          {"the listing has a device at (", device.coords.x, ",", device.coords.y, ",", device.coords.z, ")"},
          {slice.name(), " (", slice.topology(), ") has no such one"},
          {"check the accelerator's name and its topology"});
      return;
    }
    if (!expected) {
      findings.error(Code::device_count, listed->where, {"the listing has device ", listed->device.id},
                     {slice.name(), " has ", Counted{slice.devices(), "device"}, ", numbered from 0"},
                     {"this is a larger slice; check the accelerator's name"});
      return;
    }
    const auto index = static_cast<std::size_t>(expected->id);
    count += seen[index] ? 0 : 1;
    seen[index] = true;
    const bool in_place =
        expected->coords == listed->device.coords && expected->core_on_chip == listed->device.core_on_chip;
    if (!in_place && misplaced == nullptr) misplaced = listed;
  }
  if (count < slice.devices() && elided && !seen.back()) {
    findings.incomplete(first->where, {"the listing is cut short"}, {"its last device is needed"},
                        {"paste all of it"});
    return;
  }
  statement.compare(Aspect::chips, first->where);
  if (count < slice.devices() && !elided) {
    const bool only_local = count == slice.devices_per_host();
    findings.error(
        Code::device_count, first->where,
        {"the listing has ", Counted{count, "device"}, only_local ? ", those of one host" : ""},
        {slice.name(), " has ", slice.devices(), " on ", Counted{slice.hosts(), "host"}},
        {only_local
             ? "start the program on every worker, and check each environment for one-host bounds; "
               "list jax.devices(), not jax.local_devices()"
             : "check the accelerator's name, and each environment for narrowed bounds or visible chips"});
  } else if (misplaced != nullptr) {
    const Coords at = misplaced->device.coords;
    const Coords expected = device_by_id(slice, misplaced->device.id)->coords;
    findings.add(device_order_caveat(slice).empty() ? Severity::warning : Severity::note, Code::device_order,
                 misplaced->where,
                 {"device ", misplaced->device.id, " is at (", at.x, ",", at.y, ",", at.z, ")"},
                 {"on ", slice.name(), " (", slice.topology(), ") it would be at (", expected.x, ",",
                  expected.y, ",", expected.z, ")"},
                 {"check the generation and the topology; the number of devices is right"});
  }
}

void check_listed_devices(const Listing& listing, const std::optional<Slice>& slice, ResolvedSlice& statement,
                          Findings& findings) {
  if (listing.devices.empty()) {
    if (!listing.cpu || !slice) return;
    findings.error(
        Code::device_count, *listing.cpu, {"the listing has only CPUs"},
        {slice->name(), " has ", Counted{slice->devices(), "TPU device"}},
        {"install jax[tpu], unset JAX_PLATFORMS, and stop any other process that holds the chips"});
    return;
  }
  const ListedDevice* first = listing.devices.data();
  if (!slice) {
    findings.incomplete(first->where, {"this is a listing of devices"},
                        {"it does not say how many there should be"}, {findings.how_to_supply()});
    return;
  }
  const ListedDevice* const end = first + listing.devices.size();
  for (const ListedDevice* last = first; first != end; first = last) {
    while (last != end && last->slice == first->slice) ++last;
    check_listed_slice(first, last, *slice, listing.elided, statement, findings);
  }
}

}  // namespace

void check_listings(const LogFacts& logs, bool asks_for_slice, RuleContext& context) {
  for (const Listing& listing : logs.listings) {
    std::optional<Slice> slice = context.supplied;
    for (StatementId id = listing.id; !slice && !listing.devices.empty() && id-- > listing.first_beside;) {
      if (context.statements[id].is_whole_environment) slice = context.statements[id].known->slice;
    }
    ResolvedSlice& statement = context.statements[listing.id];
    if (slice) statement.known = KnownSlice{*slice};
    if (slice || asks_for_slice) check_listed_devices(listing, slice, statement, context.findings);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
