// Variables that are sound by themselves, and still keep a host out of its slice.
#include <algorithm>
#include "doctor/host.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string_view variable_of(const HostSnapshot& host, const char* name) {
  const auto found = host.variables.find(name);
  return found == host.variables.end() ? std::string_view{} : found->second;
}

/// Each variable is for one framework, so it is only a doubt where the other asks for the TPU.
void check_platforms(const HostCase& it) {
  const std::string_view jax = variable_of(it.host, "JAX_PLATFORMS");
  const std::string_view torch = variable_of(it.host, "PJRT_DEVICE");
  const auto is_tpu = [](std::string_view value) {
    return is_one_of_any_case(trim(Fields{value, ','}.next()), "tpu,proxy,pathways");
  };
  const Severity severity =
      is_tpu(jax) || is_tpu(torch) || contains(jax, "tpu") ? Severity::warning : Severity::error;
  for (const auto& [name, value, framework] :
       {std::tuple{"JAX_PLATFORMS", jax, "JAX"}, {"PJRT_DEVICE", torch, "torch_xla"}}) {
    if (value.empty() || is_tpu(value)) continue;
    it.findings.add(severity, Code::invalid_value, it.where, {name, " is ", Quoted{value}},
                    {framework, " then does not run on this host's TPU"}, {"unset it before the job starts"});
  }
}

void check_host_list(const HostCase& it) {
  const EnvironmentFacts& variables = it.variables;
  if (!it.host.hosts.empty() || !variables.hosts.absent() || !variables.addresses.absent() ||
      variables.xrt_hosts)
    return;
  // With a slice that only the caller names, a launcher is meant to give the rest.
  it.findings.add(it.host.detected_slice ? Severity::error : Severity::warning, Code::missing_variable,
                  it.where, {it.slice->name(), " has ", Counted{it.slice->hosts(), "host"}},
                  {"neither TPU_WORKER_HOSTNAMES nor the metadata server lists them here"},
                  {"start the job with `tputopo exec SLICE --hosts LIST`; a container needs --network=host "
                   "to ask the server"});
}

}  // namespace

void check_joining(const HostCase& it, bool variables_have_errors) {
  check_platforms(it);
  if (!it.slice || it.slice->hosts() == 1 || variables_have_errors) return;
  const EnvironmentFacts& variables = it.variables;
  const StatedText visible = variables.visible();
  if (variables.grid() && variables.grid()->product() == 1) {
    it.findings.warning(
        Code::part_of_slice, it.where, {variables.grid().name, " describes a job of one process"},
        {it.slice->name(), " has ", it.slice->hosts(), " hosts, and the others would wait for this one"},
        {"unset the bounds and the visible chips, unless this host is to run a job of its own"});
  } else if (visible && variables.addresses.absent() && !variables.process_chips &&
             std::count(visible->begin(), visible->end(), ',') + 1 < it.slice->chips_per_host()) {
    it.findings.error(
        Code::visible_chips, it.where, {describe(visible)},
        {"a host of ", it.slice->name(), " joins with all its ", it.slice->chips_per_host(), " chips"},
        {"unset it; `tputopo exec --chips` runs a job on some chips only"});
  } else {
    check_host_list(it);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
