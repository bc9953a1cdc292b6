#include <algorithm>

#include "commands/commands.hpp"
#include "config/common.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

/// Kubernetes expands $(NAME) in a command and turns $$ into $, so each dollar that it would read is doubled.
std::string container_argument(std::string_view word) {
  if (!detail::is_utf8(word)) fail({"a manifest cannot carry bytes that are not UTF-8; change the command"});
  std::string escaped;
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (word[i] == '$' && i + 1 < word.size() && (word[i + 1] == '$' || word[i + 1] == '(')) escaped += '$';
    escaped += word[i];
  }
  return json_string(escaped);
}

void require_on_gke(const Slice& slice, int slices, std::string_view name) {
  const detail::GenerationRow& row = detail::row_of(slice);
  if (slice.gke_accelerator().empty()) fail({"GKE has no ", row.name, " nodes; use `tputopo config gcloud`"});
  if (slice.twisted()) fail({"only the Cloud TPU API offers twisted tori; use `tputopo config gcloud`"});
  if (slices > 1 && !row.has(detail::multislice)) {
    fail({"GKE has no multislice on ", row.name, "; use one larger slice"});
  }
  // JobSet names each pod so, and adds "-" and five characters.
  const std::size_t longest = concat({name, "-slice-", slices - 1, "-", slice.hosts() - 1, "-abcde"}).size();
  if (longest > detail::longest_host_label) {
    fail({"--name makes pod names of ", longest, " characters, and Kubernetes allows 63; shorten it"});
  }
  if (slices > 1 && slice.hosts() == 1) tell("note", {"GKE documents multislice only for multi-host slices"});
}

void write_container(const Arguments& arguments, const Slice& slice, Output& out) {
  const Words program =
      arguments.program().empty() ? Words{"sh", "-c", smoke_test_command} : arguments.program();
  const std::string_view image = arguments.text("image").value_or("python:3.12");
  out.write(
      {"            - name: main\n              image: ", json_string(image), "\n              command:\n"});
  for (const std::string_view word : program) out.write({"              - ", container_argument(word), "\n"});

  const std::vector<Variable> variables = variables_from(arguments);
  if (!variables.empty()) out.append("              env:\n");
  for (auto variable = variables.begin(); variable != variables.end(); ++variable) {
    const auto same_name = [&](const Variable& later) { return later.name == variable->name; };
    if (std::any_of(variable + 1, variables.end(), same_name)) continue;
    if (const auto error = detail::find_unrepresentable(*variable, Format::k8s)) fail({error->message()});
    out.write({"              - name: ", json_string(variable->name),
               "\n                value: ", json_string(variable->value), "\n"});
  }
  out.write(
      {"              ports:\n"
       "              - containerPort: 8471  # between the hosts of a slice\n"
       "              - containerPort: 8080  # between slices\n"
       "              - containerPort: 8431  # metrics\n"
       "              resources:\n"
       "                requests:\n"
       "                  google.com/tpu: \"",
       slice.chips_per_host(),
       "\"\n"
       "                limits:\n"
       "                  google.com/tpu: \"",
       slice.chips_per_host(), "\"\n"});
}

int run_jobset(const Arguments& arguments, Output& out) {
  const Slice slice = slice_from(arguments);
  const int slices = num_slices_from(arguments);
  const std::string_view name = name_from(arguments);
  require_on_gke(slice, slices, name);

  out.write({"# ", detail::Counted{slices, "slice"}, " of ", slice.name(),
             ". GKE injects each pod's TPU variables.\n",
             "apiVersion: jobset.x-k8s.io/v1alpha2\nkind: JobSet\nmetadata:\n  name: ", json_string(name),
             "\n"});
  if (slice.hosts() > 1) {
    out.append(
        "  annotations:\n    alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool\n");
  }
  out.write(
      {"spec:\n"
       "  replicatedJobs:\n"
       "  - name: slice\n"
       "    replicas: ",
       slices,
       "  # slices\n"
       "    template:\n"
       "      spec:\n"
       "        parallelism: ",
       slice.hosts(),
       "  # hosts of each slice\n"
       "        completions: ",
       slice.hosts(),
       "\n"
       "        completionMode: Indexed\n"
       "        backoffLimit: 0\n"
       "        template:\n"
       "          spec:\n"
       "            restartPolicy: Never\n"});
  if (slices > 1)
    out.append("            hostNetwork: true\n            dnsPolicy: ClusterFirstWithHostNet\n");
  out.write(
      {"            nodeSelector:\n"
       "              cloud.google.com/gke-tpu-accelerator: ",
       slice.gke_accelerator(),
       "\n"
       "              cloud.google.com/gke-tpu-topology: ",
       slice.topology(),
       "\n"
       "            containers:\n"});
  write_container(arguments, slice, out);
  tell_caveat(slice.caveat());
  return 0;
}

}  // namespace

Command jobset_command() {
  return {"config jobset",
          "SLICE [-- COMMAND...]",
          "A JobSet for GKE; with no command, a smoke test",
          join({slice_options(),
                {
                    name_option(),
                    {"image", "IMAGE", "The container image, python:3.12 by default"},
                    {"num-slices", "N", "Multislice"},
                    set_option(),
                }}),
          "tputopo config jobset v6e-16 --image example/train:1 -- python3 train.py\n"
          "tputopo config jobset v5p-128 --num-slices 2 --name smoke",
          run_jobset};
}

}  // namespace tputopo::cli
