#include "options/job_options.hpp"

#include "io/failure.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

struct PortOption {
  Port port;
  const char* name;
  std::string_view help;
};

constexpr PortOption port_options[] = {
    {Port::base, "base-port", "The runtime's first port on each host"},
    {Port::mesh_service, "mesh-service-port", "XRT's mesh service"},
    {Port::service, "service-port", "XRT's TPU server"},
    {Port::master, "master-port", "MASTER_PORT, which pjrt sets only if this is given"},
    {Port::megascale, "megascale-port", "The first multislice port"},
    {Port::metrics, "metrics-port", "The first metrics port"},
    {Port::jax_coordinator, "jax-coordinator-port", "Sets JAX_COORDINATOR_PORT"},
};

}  // namespace

Option set_option() { return {"set", "NAME=VALUE", "Add a variable; may be repeated", {}, true}; }

Options job_options() {
  Words profiles;
  for (const Profile profile : all_profiles) profiles.push_back(name_of(profile));
  Options options =
      join({{{"profile", "NAME", "Whose variables", profiles}},
            slice_options(),
            {
                set_option(),
                {"unset", "NAME", "Leave a variable out, and unset it; may be repeated", {}, true},
                {"num-slices", "N", "Multislice. Even 1 adds the MEGASCALE variables, as GKE does"},
                {"processes-per-host", "N", "host on tpu7x may have 2"},
                {"chips-per-job", "N", "split: the chips of each job, 1 by default"},
                {"job-bounds", "X,Y,Z", "split: the shape of each job's chips"},
                {"service-hosts", "A,B,...", "xrt-node: the TPU hosts, one for each client"},
            }});
  for (const PortOption& port : port_options) options.push_back({port.name, "N", port.help});
  return options;
}

ExtraVariables variables_from(const Arguments& arguments) {
  ExtraVariables variables;
  for (const std::string_view assignment : arguments.all("set")) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) fail({"--set needs NAME=VALUE, not ", detail::Quoted{assignment}});
    variables.emplace_back(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return variables;
}

std::vector<int> numbers_from(const Arguments& arguments, std::string_view option) {
  const std::string_view text = arguments.text(option).value_or("");
  std::vector<int> numbers;
  for (detail::Fields fields{text, ','}; !fields.done();) {
    if (numbers.emplace_back(detail::read_natural(fields.next())) == detail::not_a_number)
      fail({"--", option, " needs whole numbers with commas between them, not ", detail::Quoted{text}});
  }
  return numbers;
}

JobSpec job_from(const Arguments& arguments, const Slice& slice) {
  JobSpec job{slice, value_or_fail(parse_profile(arguments.choice("profile")))};
  job.extra_variables = variables_from(arguments);
  for (const std::string_view name : arguments.all("unset")) job.unset.emplace_back(name);
  if (const auto list = arguments.text("service-hosts")) job.service_hosts = split_hosts(*list).hosts;
  job.num_slices = arguments.number("num-slices");
  job.processes_per_host = arguments.number("processes-per-host");
  job.chips_per_job = arguments.number("chips-per-job");
  if (const auto text = arguments.text("job-bounds")) {
    const std::vector<int> bounds = numbers_from(arguments, "job-bounds");
    if (bounds.size() != 3 || bounds[0] == 0 || bounds[1] == 0 || bounds[2] == 0)
      fail({"--job-bounds needs three numbers from 1 up, as in 2,1,1, not ", detail::Quoted{*text}});
    job.job_bounds = {bounds[0], bounds[1], bounds[2]};
  }
  for (const PortOption& port : port_options) {
    if (const auto number = arguments.number(port.name)) job.ports[port.port] = *number;
  }
  return job;
}

}  // namespace tputopo::cli
