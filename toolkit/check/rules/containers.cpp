// A container that asks for the TPU: does it get the chips, and the host's agent?
#include "check/rules/rules.hpp"
#include "tputopo/detect/pci_ids.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void check_container_runs(const Facts& facts, RuleContext& context) {
  for (const ContainerRun& run : facts.container_runs) {
    ResolvedSlice* statement = context.slice_under({run.on.statement, run.on.is_supplied});
    const GenerationRow* row = statement != nullptr && statement->known->generation_known
                                   ? &row_of(statement->known->slice)
                                   : nullptr;
    if (row != nullptr) statement->compare(Aspect::environment, run.request.where);
    DiagnosticWriter findings = context.about(run.on.statement);
    if (run.gpus) {
      findings.warning(Code::container, run.gpus.where, {describe(run.gpus)},
                       {"a TPU VM has no GPU driver, so Docker refuses that"},
                       {"remove it; --privileged gives the container the chips"});
    }
    if (!run.request) continue;
    const Text<127> asks{"this container asks for the TPU with ", Quoted{*run.request}};
    if (!run.has_accel_nodes && !run.has_vfio_nodes) {
      findings.warning(
          Code::container, run.request.where, {asks}, {"it gets no device"},
          {"add --privileged, or --device /dev/vfio, or up to v4 --device for each /dev/accelN"});
    } else if (row != nullptr &&
               !(row->has(Feature::accel_nodes) ? run.has_accel_nodes : run.has_vfio_nodes)) {
      findings.warning(
          Code::container, run.request.where, {asks},
          {"the chips of ", row->name, " are ", run.has_vfio_nodes ? "/dev/accelN" : "under /dev/vfio",
           ", which it does not get"},
          {"add --privileged, or --device ", run.has_vfio_nodes ? "for each of those" : "/dev/vfio"});
    } else if (run.has_vfio_nodes && !run.has_vfio_container && !run.has_accel_nodes) {
      findings.warning(Code::container, run.request.where, {asks},
                       {"its numbered nodes are of no use without /dev/vfio/vfio"},
                       {"add --device /dev/vfio/vfio"});
    }
    if (row != nullptr && row->has(Feature::needs_agent) && !run.reaches_agent) {
      findings.warning(Code::container, run.request.where, {asks},
                       {"libtpu on ", row->name, " needs the agent on the host's port ", agent_port},
                       {"add --network=host"});
    } else if (row != nullptr && statement->known->slice.hosts() > 1 && !run.reaches_agent &&
               !run.on.is_one_worker) {
      findings.warning(
          Code::container, run.request.where, {asks},
          {"the other hosts of ", statement->known->slice.name(), " must reach it at this host's address"},
          {"add --network=host"});
    }
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
