#include "options/job_options.hpp"

#include "io/failure.hpp"
#include "io/input.hpp"
#include "launch/auto_worker.hpp"
#include "launch/host_lists.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

struct PortOption {
  Port port;
  const char* name;
  std::string_view help;
};

constexpr PortOption port_options[] = {
    {Port::base, "base-port", "The runtime's first port: 8476, or 8471 for host and 8070 for torch-tpu"},
    {Port::mesh_service, "mesh-service-port", "xrt, xrt-node: the mesh service, 8477"},
    {Port::service, "service-port", "The TPU server: 51011 for xrt, 8470 for xrt-node"},
    {Port::master, "master-port", "MASTER_PORT: 29500 for torch-tpu; pjrt sets it only if given"},
    {Port::megascale, "megascale-port", "Multislice: the first port, 8080"},
    {Port::metrics, "metrics-port", "host: the first metrics port, 8431"},
    {Port::jax_coordinator, "jax-coordinator-port", "Sets JAX_COORDINATOR_PORT; JAX's default is 8482"},
};

Bounds job_bounds_from(std::string_view text) {
  const auto extents = detail::read_extents(text, ',');
  if (!extents || extents->fields != 3) {
    fail({"--job-bounds needs three numbers from 1 up, as in 2,1,1, not ", detail::Quoted{text}});
  }
  return extents->bounds;
}

}  // namespace

Option set_option() { return {"set", "NAME=VALUE", "Add a variable; may be repeated", {}, true}; }

Options job_options() {
  Words profiles;
  for (const detail::ProfileSpec& spec : detail::profile_table) profiles.push_back(spec.name);
  Options options =
      join({{{"profile", "NAME", "Whose variables", profiles}},
            slice_options(),
            {
                set_option(),
                {"num-slices", "N", "Multislice. Even 1 adds the MEGASCALE variables, as GKE does"},
                {"processes-per-host", "N", "host on tpu7x may have 2"},
                {"chips-per-job", "N", "split: the chips of each job, 1 by default"},
                {"job-bounds", "X,Y,Z", "split: the shape of each job's chips"},
                {"service-hosts", "A,B,...", "xrt-node: the TPU hosts, one for each client"},
            }});
  for (const PortOption& port : port_options) options.push_back({port.name, "N", port.help});
  return options;
}

Options placement_options() {
  return {
      {"hosts", "A,B,...", "Names or IPv4 addresses in worker order, slice after slice"},
      {"hosts-file", "FILE",
       "The same from a list, an MPI hostfile or `tpu-vm describe` output; - is standard input"},
      {"host-pattern", "PATTERN", "The same from a name with {worker} and {slice} in it"},
      {"worker", "N|auto", "Which host of its slice; auto goes by this machine's name, address or rank"},
      {"slice-id", "N", "Which slice"},
      {"local-rank", "N", "Which process of the host; under split, which job"},
  };
}

std::vector<Variable> variables_from(const Arguments& arguments) {
  std::vector<Variable> variables;
  for (const std::string_view assignment : arguments.all("set")) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) fail({"--set needs NAME=VALUE, not ", detail::Quoted{assignment}});
    variables.push_back({assignment.substr(0, equals), assignment.substr(equals + 1)});
    if (const auto error = detail::validate_variable(variables.back())) fail({error->message()});
  }
  return variables;
}

int num_slices_from(const Arguments& arguments) {
  const int slices = arguments.number("num-slices").value_or(1);
  if (const auto error = detail::validate_slice_count(slices)) fail({error->message()});
  return slices;
}

std::vector<std::string> hosts_from(const Arguments& arguments, const Slice& slice) {
  arguments.allow_one_of({"hosts", "hosts-file", "host-pattern"});
  if (const auto list = arguments.text("hosts")) return hosts_of_list(*list);
  if (const auto path = arguments.text("hosts-file"))
    return hosts_of_file(read_text(*path), display_name(*path), slice);
  if (const auto pattern = arguments.text("host-pattern")) {
    return hosts_of_pattern(*pattern, num_slices_from(arguments), slice.hosts());
  }
  return {};
}

Plan plan_from(const Arguments& arguments, const Slice& slice, const std::vector<std::string>& hosts) {
  const std::vector<Variable> variables = variables_from(arguments);
  std::vector<std::string> service_hosts;
  if (const auto list = arguments.text("service-hosts")) service_hosts = hosts_of_list(*list);
  Job job = Job{slice}
                .profile(value_or_fail(parse_profile(arguments.choice("profile"))))
                .hosts(hosts)
                .service_hosts(service_hosts)
                .extra_variables(variables);
  if (const auto count = arguments.number("num-slices")) job = job.num_slices(*count);
  if (const auto count = arguments.number("processes-per-host")) job = job.processes_per_host(*count);
  if (const auto count = arguments.number("chips-per-job")) job = job.chips_per_job(*count);
  if (const auto bounds = arguments.text("job-bounds")) job = job.job_bounds(job_bounds_from(*bounds));
  for (const PortOption& port : port_options) {
    if (const auto number = arguments.number(port.name)) job = job.port(port.port, *number);
  }
  Result<Plan> plan = make_plan(job);
  if (!plan && plan.error().code() == ErrorCode::host_count) {
    const char* options = hosts.empty() ? " (--hosts, --hosts-file or --host-pattern)" : "";
    fail({plan.error().message(), options});
  }
  return value_or_fail(std::move(plan));
}

Process host_from(const Arguments& arguments, const Plan& plan, const std::vector<std::string>& hosts) {
  const std::optional<int> slice_id = arguments.number("slice-id");
  Process host;
  if (arguments.text("worker") == "auto") {
    host = find_own_host(plan, hosts, slice_id);
  } else {
    const std::optional<int> worker = arguments.number("worker");
    const char* or_all = arguments.command().name == "env" ? ", or --all for every block" : "";
    if (!worker && plan.slice().hosts() > 1 && plan.profile() != Profile::split) {
      fail({plan.slice().name(), " has ", plan.slice().hosts(), " workers; give --worker 0 to ",
            plan.slice().hosts() - 1, " or --worker auto", or_all});
    }
    if (!slice_id && plan.num_slices() > 1) {
      fail({"the job has ", plan.num_slices(), " slices; give --slice-id 0 to ", plan.num_slices() - 1,
            " or --worker auto", or_all});
    }
    host = {slice_id.value_or(0), worker.value_or(0), 0};
  }
  return value_or_fail(plan.find_block(host)).process();
}

void tell_notes(const Plan& plan) {
  for (const Note& note : plan.notes())
    tell("note", {note.variable, note.variable.empty() ? "" : ": ", note.message});
}

}  // namespace tputopo::cli
