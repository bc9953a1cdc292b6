// The one table of a job's settings as text. The command reads them with it, and the Slurm script writes
// them.
#include "tputopo/core/concat.hpp"
#include "tputopo/core/counts.hpp"
#include "tputopo/toolkit/jobs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using Texts = std::vector<std::string>;
using Refusal = std::optional<Error>;

template <class Field, class Value>
Refusal assign(Field& field, Result<Value>&& value) {
  if (!value) return value.error();
  field = *std::move(value);
  return std::nullopt;
}

Texts if_set(const std::string& text) { return text.empty() ? Texts{} : Texts{text}; }

JobOption count_option(const char* name, std::optional<int> JobSpec::*field, std::string_view help) {
  return {name, "N", help,
          [=](JobSpec& job, std::string_view text) { return assign(job.*field, read_count(name, text)); },
          [=](const JobSpec& job) { return job.*field ? Texts{std::to_string(*(job.*field))} : Texts{}; }};
}

JobOption placed_text_option(const char* name, std::string_view value, std::string JobSpec::*field,
                             std::string_view help) {
  return {name,
          value,
          help,
          [=](JobSpec& job, std::string_view text) {
            job.*field = text;
            return Refusal{};
          },
          [=](const JobSpec& job) { return if_set(job.*field); },
          /*repeatable=*/false,
          /*is_placed=*/true};
}

constexpr std::string_view xrt_heading = "XRT, the runtime of torch_xla before 2.1";

JobOption port_option(Port port, std::string_view help) {
  const std::string name = concat({name_of(port), "-port"});
  return {
      name,
      "N",
      help,
      [=](JobSpec& job, std::string_view text) { return assign(job.ports[port], read_count(name, text)); },
      [=](const JobSpec& job) {
        return job.ports.count(port) == 0 ? Texts{} : Texts{std::to_string(job.ports.at(port))};
      },
      /*repeatable=*/false,
      /*is_placed=*/false,
      port == Port::mesh_service || port == Port::service ? xrt_heading : "Ports"};
}

Refusal read_assignment(JobSpec& job, std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == npos)
    return Error{ErrorCode::invalid_variable, {"--set needs NAME=VALUE, not ", Quoted{text}}};
  job.extra_variables.emplace_back(text.substr(0, equals), text.substr(equals + 1));
  return std::nullopt;
}

Texts write_assignments(const JobSpec& job) {
  Texts texts;
  for (const auto& [name, value] : job.extra_variables) texts.push_back(concat({name, "=", value}));
  return texts;
}

Refusal read_job_bounds(JobSpec& job, std::string_view text) {
  const std::optional<Extents> extents = read_extents(text, ',');
  if (!extents || extents->fields != 3)
    return Error{ErrorCode::invalid_option,
                 {"--job-bounds needs three numbers from 1 up, as in 2,1,1, not ", Quoted{text}}};
  job.job_bounds = extents->bounds;
  return std::nullopt;
}

Texts write_chips(const JobSpec& job) {
  Texts numbers;
  for (const int chip : job.chips.value_or(std::vector<int>{})) numbers.push_back(std::to_string(chip));
  return job.chips ? Texts{listed(numbers, ",")} : Texts{};
}

/// It stops compiling when JobSpec gains a field, which then needs its line in job_options().
[[maybe_unused]] void count_fields(const JobSpec& job) {
  [[maybe_unused]] const auto& [slice, profile, hosts, service_hosts, num_slices, coordinator, slice_id,
                                processes_per_host, chips_per_job, job_bounds, chips, subslice, worker_map,
                                ports, extra_variables, unset, no_metadata] = job;
}

}  // namespace
}  // namespace detail
TPUTOPO_END_NAMESPACE

std::vector<tputopo::JobOption> tputopo::job_options() {
  using namespace detail;
  return {
      {"profile", "NAME",
       "Which framework the variables are for. host is for JAX, torch-tpu for TorchTPU, and pjrt for "
       "torch_xla without spawn; split runs independent jobs on one host. The choices",
       [](JobSpec& job, std::string_view text) { return assign(job.profile, parse_profile(text)); },
       [](const JobSpec& job) {
         return job.profile == Profile::host ? Texts{} : Texts{std::string{name_of(job.profile)}};
       }},
      count_option("num-slices", &JobSpec::num_slices,
                   "How many slices work as one job. Even 1 adds the MEGASCALE variables, as GKE does"),
      {"no-metadata", "",
       "Use this on hosts with no metadata server. It also sets all that JAX and PyTorch would ask the "
       "server for",
       [](JobSpec& job, std::string_view /*none*/) {
         job.no_metadata = true;
         return Refusal{};
       },
       [](const JobSpec& job) { return Texts(job.no_metadata ? 1 : 0); }},
      count_option("processes-per-host", &JobSpec::processes_per_host,
                   "How many processes share the chips of a host, under the profiles host and pjrt"),
      count_option("chips-per-job", &JobSpec::chips_per_job,
                   "The chips of each job under --profile split, 1 by default"),
      {"job-bounds", "X,Y,Z",
       "The shape that the chips of --chips make, or under --profile split those of each job",
       read_job_bounds,
       [](const JobSpec& job) { return job.job_bounds ? Texts{job.job_bounds->text()} : Texts{}; }},
      port_option(Port::base, "The runtime's first port on each host"),
      port_option(Port::master, "MASTER_PORT, which pjrt sets only with this or --chips"),
      port_option(Port::megascale, "The first multislice port"),
      port_option(Port::metrics, "The first metrics port"),
      port_option(Port::jax_coordinator, "Sets JAX_COORDINATOR_PORT"),
      {"service-hosts", "A,B,...", "xrt-node: the TPU hosts, one for each client",
       [](JobSpec& job, std::string_view text) {
         job.service_hosts = split_hosts(text).hosts;
         return Refusal{};
       },
       [](const JobSpec& job) { return if_set(listed(job.service_hosts, ",")); }, /*repeatable=*/false,
       /*is_placed=*/false, xrt_heading},
      port_option(Port::mesh_service, "The port of its mesh service"),
      port_option(Port::service, "The port of its TPU server"),
      {"set", "NAME=VALUE", "Add a variable; may be repeated", read_assignment, write_assignments,
       /*repeatable=*/true},
      {"unset", "NAME", "Leave a variable out, and unset it; may be repeated",
       [](JobSpec& job, std::string_view text) {
         job.unset.emplace_back(text);
         return Refusal{};
       },
       [](const JobSpec& job) { return job.unset; }, /*repeatable=*/true},
      placed_text_option(
          "coordinator", "HOST", &JobSpec::coordinator,
          "Worker 0 of slice 0. With this, give only the hosts of the slice that --slice-id names"),
      placed_text_option("subslice", "SHAPE", &JobSpec::subslice,
                         "Tile the slice into sub-slices of this shape, each a job of its own"),
      {"chips", "A,B,...",
       "Run on only these chips of this host. Under --profile split, --chips-per-job divides them into jobs",
       [](JobSpec& job, std::string_view text) { return assign(job.chips, read_counts("chips", text)); },
       write_chips,
       /*repeatable=*/false, /*is_placed=*/true},
  };
}
