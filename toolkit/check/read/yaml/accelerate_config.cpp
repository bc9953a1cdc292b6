// accelerate's config file.
#include "check/read/yaml/kinds.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
bool read_accelerate(const Node& node, Document& document) {
  const std::string_view type = node["distributed_type"].text();
  if (type != "XLA" && type != "TPU") return false;
  document.about_tpus = true;
  document.facts.add(document.facts.accelerate_configs,
                     {document.facts.new_statement(false),
                      {type, "distributed_type", node["distributed_type"].where()},
                      number_at(node, "num_processes", document),
                      number_at(node, "num_machines", document),
                      number_at(node, "machine_rank", document),
                      text_at(node, "tpu_use_cluster")});
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
