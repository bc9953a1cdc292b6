// The public readers of hosts, and what they warn of.
#include <algorithm>

#include "base/encoding.hpp"
#include "hosts/order.hpp"
#include "hosts/table.hpp"
#include "platform/files.hpp"
#include "tputopo/core/host_doubts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// "us-central2-b"
bool is_zone(std::string_view host) {
  const bool shaped = host.size() > 8 && host[host.size() - 2] == '-' && is_lower(host.back()) &&
                      is_digit(host[host.size() - 3]);
  return shaped && is_one_of_any_case(Fields{host, '-'}.next(),
                                      "us,europe,asia,northamerica,southamerica,australia,me,africa");
}

/// A file has more than hosts in it, so a host that is unlike the others may be a heading or another column.
void warn_of_strays(HostList& list) {
  const std::vector<std::string>& hosts = list.hosts;
  const auto kind_of = [](std::string_view host) {
    return is_ipv4(host) ? 1 + static_cast<int>(is_private_address(host)) : 0;
  };
  const auto unlike =
      std::adjacent_find(hosts.begin(), hosts.end(), [&](std::string_view a, std::string_view b) {
        return kind_of(a) != kind_of(b) || is_zone(a) != is_zone(b);
      });
  const bool warned = std::any_of(list.notices.begin(), list.notices.end(),
                                  [](const Notice& notice) { return notice.severity == Severity::warning; });
  if (unlike == hosts.end() || warned) return;
  list.notices.push_back({Severity::warning, concat({Quoted{unlike[0]}, " and ", Quoted{unlike[1]},
                                                     " are taken as two hosts, but are not alike; if one is "
                                                     "a heading or another column, remove it"})});
}

HostList hosts_of_bytes(std::string bytes, std::string_view name) {
  const std::string text = decode_text(std::move(bytes), name);
  if (contains(text, '\0')) refuse_binary(name);
  HostList list = is_description(text) ? read_descriptions(text, name) : read_host_table(text, name);
  warn_of_mistakes({list.hosts.begin(), list.hosts.end()}, list.notices);
  warn_of_strays(list);
  return list;
}

}  // namespace

bool is_private_address(std::string_view host) {
  const int second = host.size() > 4 ? read_natural(Fields{host.substr(4), '.'}.next()) : 0;
  return is_ipv4(host) && (starts_with(host, "10.") || starts_with(host, "192.168.") ||
                           (starts_with(host, "172.") && second >= 16 && second < 32));
}

void warn_of_mistakes(const Words& hosts, Notices& notices, std::string_view only_code) {
  for (const HostDoubt& doubt : doubts_about(hosts.data(), hosts.size())) {
    const Notice notice{Severity::warning, describe(doubt, hosts.data())};
    if ((only_code.empty() || doubt.code == only_code) &&
        std::find(notices.begin(), notices.end(), notice) == notices.end())
      notices.push_back(notice);
  }
}

}  // namespace detail

Result<HostList> read_hosts(std::string_view text, std::string_view name) {
  return detail::guarded(
      [&] { return detail::hosts_of_bytes(std::string{text}, detail::display_name(name)); });
}

Result<HostList> read_hosts_file(std::string_view path) {
  return detail::guarded([&] {
    return detail::hosts_of_bytes(detail::read_bytes(std::string{path}), detail::display_name(path));
  });
}

HostList split_hosts(std::string_view list) {
  HostList split;
  for (detail::Fields entries{list, ','}; !entries.done();)
    split.hosts.emplace_back(detail::address_of_endpoint(detail::trim(entries.next())));
  detail::warn_of_mistakes({split.hosts.begin(), split.hosts.end()}, split.notices);
  return split;
}

Result<Slice> refine_slice(const Slice& known, std::string_view name, const SliceOptions& options) {
  const ShortText topology = known.topology();
  const Result<Slice> named = parse(name, options);
  if (!named) return named;
  const ShortText open_topology =
      detail::twist_of(*named) == detail::Twist::no ? known.suffixed_topology() : topology;
  const Result<Slice> refined =
      parse(name, {options.topology.empty() ? open_topology.view() : options.topology,
                   options.chips_per_host == 0 ? known.chips_per_host() : options.chips_per_host,
                   options.twisted || known.twisted()});
  if (refined && refined->name() == known.name() && refined->topology() == topology &&
      refined->hosts() == known.hosts())
    return refined;
  return Error{
      ErrorCode::topology_mismatch,
      {"it describes a ", known.name(), " (", topology, " on ", detail::Counted{known.hosts(), "host"},
       "), not a ", named->name(), " (", named->topology(), " on ", named->hosts(), "); name that slice"}};
}

TPUTOPO_END_NAMESPACE
