// SkyPilot's and dstack's `resources`, in which only the accelerator's name and image can be checked.
#include "check/kinds/kinds.hpp"
#include "check/rules/hardware.hpp"

namespace tputopo::detail {
namespace {

/// "tpu-v6e-8", with or without ":1", or a GKE label and its chips: "tpu-v5-lite-podslice:4".
void check_sky_accelerator(const Node& node, bool needs_tpu_prefix, Document& document,
                           std::string_view count_text = "1") {
  StatedText name = text_of(node, "the accelerator");
  if (!name) return;
  const std::size_t colon = name->find(':');
  if (colon != std::string_view::npos) count_text = trim(name->substr(colon + 1));
  const int count = read_natural(count_text);
  name.value = trim(name->substr(0, colon));
  std::string_view rest = *name;
  const bool has_prefix = strip_prefix(rest, "tpu");
  if (!has_prefix && (needs_tpu_prefix || !parse_generation(rest.substr(0, rest.find('-'))))) return;
  document.about_tpus = true;
  const auto label = find_gke_name(*name);
  if (resolve(SliceClaims::named(name), document.findings) || label) document.findings.judged();
  if (label && count != not_a_number)
    check_chips_of_any_host(name.as<int>(count), *label->row, document.findings);
}

void check_sky_resources(const Node& resources, Document& document) {
  const Node accelerators = resources["accelerators"];
  check_sky_accelerator(accelerators, true, document);
  if (const Result<Slice> slice = parse(accelerators.text()))
    check_runtime_version(text_at(resources["accelerator_args"], "runtime_version"), row_of(*slice),
                          document.findings);
  for (const Node& item : accelerators.items()) check_sky_accelerator(item, true, document);
  for (const auto& [name, count] : accelerators.members())
    check_sky_accelerator(name, true, document, count.text());
  const Node gpu = resources["gpu"];
  check_sky_accelerator(gpu.is_mapping() ? gpu["name"] : gpu, false, document);
}

}  // namespace

bool read_skypilot(const Node& node, Document& document) {
  const Node resources = node["resources"];
  if (!resources.is_mapping()) return false;
  check_sky_resources(resources, document);
  for (const std::string_view choices : {"any_of", "ordered"}) {
    for (const Node& choice : resources[choices].items()) check_sky_resources(choice, document);
  }
  return false;  // Many other things have `resources` too.
}

}  // namespace tputopo::detail
