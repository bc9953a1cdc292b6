// The tasks of SkyPilot and dstack: the accelerator's name and image, and the commands that run on it.
#include "check/read/shell/script.hpp"
#include "check/read/yaml/kinds.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Each slice that a task may get.
using Choices = std::vector<StatementId>;

bool is_on_kubernetes(const Node& resources) {
  const std::string_view place = resources["infra"] ? resources["infra"].text() : resources["cloud"].text();
  return is_one_of_any_case(place.substr(0, place.find('/')), "k8s,kubernetes");
}

/// "tpu-v6e-8", with or without ":1", or a GKE label and its chips: "tpu-v5-lite-podslice:4".
void read_sky_accelerator(const Node& node, std::string_view count_text, const StatedText& image,
                          bool on_kubernetes, Document& document, Choices& choices) {
  StatedText name = text_of(node, "the accelerator");
  if (!name) return;
  const std::size_t colon = name->find(':');
  if (colon != npos) count_text = trim(name->substr(colon + 1));
  name.value = trim(name->substr(0, colon));
  StatementId& choice = choices.emplace_back(npos);
  if (!starts_with(*name, "tpu")) return;
  document.about_tpus = true;
  if (find_gke_name(*name)) {
    NodeRequest request;
    request.needs_shape = false;
    request.claims.gke_accelerator = name;
    request.claims.chips_per_host = count_of(name.as(std::optional{count_text}));
    add_node_request(request, document.file);
    return;
  }
  TpuVm tpu{name, {}, image};
  if (on_kubernetes) tpu.dialect = Dialect::skypilot_kubernetes;
  choice = add_tpu_vm(tpu, document.file);
}

/// Fields with colons between them: the vendor, names with commas between them, memory and a count.
void read_dstack_gpu(const Node& node, Document& document, Choices& choices) {
  StatedText name = text_of(node, "the accelerator");
  for (Fields fields{name.value.value_or(""), ':'}; !fields.done();) {
    for (Fields names{fields.next(), ','}; !names.done();) {
      const std::string_view one = trim(names.next());
      if (one.empty() || !is_letter(one[0]) || one == "tpu") continue;
      StatementId& choice = choices.emplace_back(npos);
      if (!starts_with(one, "tpu") && !parse_generation(one.substr(0, one.find('-')))) continue;
      document.about_tpus = true;
      name.value = one;
      choice = add_tpu_vm({name}, document.file);
    }
  }
}

void read_resources(const Node& resources, bool on_kubernetes, Document& document, Choices& choices) {
  on_kubernetes = on_kubernetes || is_on_kubernetes(resources);
  const Node accelerators = resources["accelerators"];
  read_sky_accelerator(accelerators, "1", text_at(resources["accelerator_args"], "runtime_version"),
                       on_kubernetes, document, choices);
  for (const Node& item : accelerators.items())
    read_sky_accelerator(item, "1", {}, on_kubernetes, document, choices);
  for (const auto& [name, count] : accelerators.members())
    read_sky_accelerator(name, count.text(), {}, on_kubernetes, document, choices);
  const Node gpu = resources["gpu"].is_mapping() ? resources["gpu"]["name"] : resources["gpu"];
  read_dstack_gpu(gpu, document, choices);
  for (const Node& item : gpu.items()) read_dstack_gpu(item, document, choices);
}

void read_commands(const Node& task, StatementId slice, Document& document) {
  MappedText script = task["run"].mapped();
  for (const Node& command : task["commands"].items()) {
    script.append(command.mapped());
    script.append(MappedText::written("\n", {}));
  }
  // The caller may override a task's variables, so they are left unknown.
  const bool has_variables = task["env"] || task["envs"];
  read_quoted_script(script,
                     {{slice}, {}, /*in_container=*/true, has_variables, {Workers::Which::all, slice}},
                     document.file);
}

}  // namespace

bool read_skypilot(const Node& node, Document& document) {
  const Node resources = node["resources"];
  if (!resources.is_mapping()) return false;
  Choices choices;
  read_resources(resources, false, document, choices);
  for (const std::string_view list : {"any_of", "ordered"}) {
    for (const Node& choice : resources[list].items())
      read_resources(choice, is_on_kubernetes(resources), document, choices);
  }
  if (choices.size() == 1 && choices[0] != npos) read_commands(node, choices[0], document);
  return false;  // Many other things have `resources` too.
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
