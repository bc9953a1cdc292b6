// Counts of hosts, chips and devices, as several rules have them.
#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

bool check_hosts_of_slice(const StatedNumber& count, const KnownSlice& known, Findings& findings,
                          std::string_view advice) {
  if (known.slice.hosts() > 1) return check_host_count(count, known, findings, advice);
  findings.expect(count, 1);
  return true;
}

void check_whole_slices(const StatedNumber& count, const ResolvedSlice& statement, DiagnosticWriter& findings,
                        int spare) {
  if (count && (*count - spare) % statement.known->slice.hosts() != 0) {
    const std::string_view name = spare == 0 ? count.name : "size, less the leader that has no chips,";
    check_host_count(count.derived(*count - spare, name), *statement.known, findings,
                     "or a multiple of that");
  }
  expect_whole_slices(count, statement, findings, spare);
}

void expect_whole_slices(const StatedNumber& count, const ResolvedSlice& statement,
                         DiagnosticWriter& findings, int spare) {
  const int hosts = count.value.value_or(spare) - spare;
  const Slice& stated = statement.stated();
  const long long moved = 1LL * hosts / stated.hosts() * statement.known->slice.hosts() + spare;
  if (hosts % stated.hosts() == 0 && moved < huge_number)
    return findings.expect(count, static_cast<int>(moved));
  findings.leave(count, {"that is no whole number of ", stated.name(), " slices"});
}

void expect_per_host(const StatedNumber& count, Usually counts, const ResolvedSlice& statement,
                     DiagnosticWriter& findings) {
  const Slice& stated = statement.stated();
  const Slice& slice = statement.known->slice;
  if (count.value == 1 && stated.chips_per_host() > 1) return findings.expect(count, 1);
  const bool is_of_chips = count.value == stated.chips_per_host();
  const bool is_of_devices = count.value == stated.devices_per_host();
  if (is_of_devices && (counts == Usually::devices || !is_of_chips))
    return findings.expect(count, slice.devices_per_host());
  if (is_of_chips || !count || counts == Usually::chips || slice.devices_per_host() == slice.chips_per_host())
    return findings.expect(count, slice.chips_per_host());
  findings.leave(count, {"that is not a whole host of ", stated.name()});
}

void check_ray_chips(const StatedNumber& stated, ResolvedSlice& statement, DiagnosticWriter& findings) {
  const KnownSlice& known = *statement.known;
  const int chips = known.slice.chips_per_host();
  // Ray's own older example gives each host one token, which is right if the tasks ask for one.
  const bool is_token = stated.value == 1 && chips != 1;
  statement.note(Aspect::chips, is_token ? stated.as<int>(std::nullopt) : stated);
  if (stated && *stated != chips && !is_token) {
    const bool counts_devices = known.generation_known && *stated == known.slice.devices_per_host();
    findings.add(counts_devices ? Severity::warning : Severity::error, Code::ray_resources, stated.where,
                 {"Ray's TPU resource is ", *stated},
                 {"a host of ", known.text(), " has ", Counted{chips, "chip"}},
                 {"make it ", chips, counts_devices ? ", unless your tasks count the same way" : ""});
  }
  expect_per_host(stated, Usually::chips, statement, findings);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
