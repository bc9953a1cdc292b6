// accelerate's config file.
#include "check/kinds/kinds.hpp"
#include "tputopo/check/accelerate.hpp"

namespace tputopo::cli {

bool read_accelerate(const Yaml& node, Document& document) {
  const std::string_view type = node["distributed_type"].text();
  if (type != "XLA" && type != "TPU") return false;
  document.about_tpus = true;
  detail::check_accelerate({{type, "distributed_type", node["distributed_type"].where()},
                            number_at(node, "num_processes", document),
                            number_at(node, "num_machines", document),
                            number_at(node, "machine_rank", document),
                            text_at(node, "tpu_use_cluster")},
                           document.supplied, document.findings);
  return true;
}

}  // namespace tputopo::cli
