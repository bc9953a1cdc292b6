// What the readers of orders share. Shell, Terraform and YAML only fill the facts in.
#pragma once

#include <vector>

#include "check/read/reading.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Adds nothing for a pool that has no TPUs.
void add_node_pool(NodePool pool, FileReading& file);
void add_instances(Instances instances, FileReading& file);
/// A workload policy with a shape.
void add_policy(const StatedText& name, const StatedText& topology, FileReading& file);
/// Adds nothing unless the name is known and the value stated.
void add_named_value(NamedValue::Kind kind, const StatedText& name, const StatedText& value,
                     FileReading& file);
StatementId add_tpu_vm(TpuVm tpu, FileReading& file);
StatementId add_node_request(NodeRequest request, FileReading& file);

/// Values under names that are private to a module or a script. Each is taken for what it looks like.
void infer_from_key_names(const std::vector<StatedText>& values, FileReading& file);
/// The same for values whose user is not in sight. It may override them, or read them in a dialect of its
/// own.
void infer_from_foreign_keys(const std::vector<StatedText>& values, FileReading& file);

/// The name at the end of a resource's path.
StatedText last_of_path(StatedText path);

/// A name of hardware is unknown if it is a placeholder, or words that describe one: my-topology, [2x2|2x4].
StatedText unknown_if_placeholder(StatedText text);

}  // namespace detail
TPUTOPO_END_NAMESPACE
