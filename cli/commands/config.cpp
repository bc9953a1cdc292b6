// The targets of `config`: their options, handed to the toolkit's writers.
#include <algorithm>

#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

const std::vector<ConfigTarget>& targets() {
  static const std::vector<ConfigTarget> all = config_targets();
  return all;
}

Option option_of(const ConfigSetting& setting) { return {setting.name, setting.value, setting.help}; }

/// Leaves `setting` at its default unless the option was given.
void take(const Arguments& arguments, std::string_view option, std::string& setting) {
  if (const auto value = arguments.text(option)) setting = *value;
}

void take(const Arguments& arguments, std::string_view option, bool& setting) {
  setting = arguments.has(option);
}
void take(const Arguments& arguments, std::string_view option, int& setting) {
  setting = arguments.number(option).value_or(setting);
}

std::vector<std::string> copies_of(const Words& words) { return {words.begin(), words.end()}; }

int print(const Config& config, Output& out) {
  out.append(config.text);
  tell_notices(config.notices);
  return 0;
}

int run_accelerate(const Arguments& arguments, Output& out) {
  AccelerateOptions options{arguments.has("tpu-use-cluster")};
  take(arguments, "name", options.name);
  take(arguments, "zone", options.zone);
  options.vms = copies_of(arguments.all("vm"));
  const Slice slice = slice_from(arguments);
  options.extra_variables = job_from(arguments, slice).extra_variables;
  return print(value_or_fail(accelerate_config(slice, options)), out);
}

int run_lightning(const Arguments& arguments, Output& out) {
  return print(lightning_config(slice_from(arguments), arguments.choice("format") == "json"), out);
}

int run_target(const Arguments& arguments, Output& out) {
  const std::string_view name = arguments.command().name;
  const Slice slice = slice_from(arguments);
  ConfigOptions options;
  options.command = copies_of(arguments.program());
  options.extra_variables = job_from(arguments, slice).extra_variables;
  const auto target = std::find_if(targets().begin(), targets().end(), [&](const ConfigTarget& one) {
    return one.name == name.substr(name.find(' ') + 1);
  });
  for (const ConfigSetting& setting : target->settings)
    std::visit([&](auto field) { take(arguments, setting.name, options.*field); }, setting.field);
  return print(value_or_fail(write_config(target->name, slice, options)), out);
}

int run_slurm(const Arguments& arguments, Output& out) {
  SlurmOptions options;
  take(arguments, "name", options.name);
  options.command = copies_of(arguments.program());
  return print(value_or_fail(slurm_script(job_from(arguments, slice_from(arguments)), options)), out);
}

}  // namespace

Command accelerate_command() {
  return {
      "config accelerate",
      "SLICE",
      "A config file for `accelerate launch`",
      join({slice_options(),
            {
                {"tpu-use-cluster", "",
                 "Add the keys with which accelerate starts every host itself. That needs torch_xla 2.0 or "
                 "older"},
                {"name", "NAME", "With --tpu-use-cluster: tpu_name"},
                {"zone", "ZONE", "With --tpu-use-cluster: tpu_zone"},
                {"vm", "NAME", "With --tpu-use-cluster: a client VM for tpu_vm; may be repeated", {}, true},
                job_option("set"),
            }}),
      "tputopo config accelerate v4-32\n"
      "tputopo config accelerate v3-32 --tpu-use-cluster --name my-tpu --zone europe-west4-a",
      run_accelerate};
}

Command lightning_command() {
  return {"config lightning",
          "SLICE",
          "The devices and num_nodes to tell Lightning",
          join({slice_options(), {{"format", "NAME", "How to write them", {"text", "json"}}}}),
          "tputopo config lightning v3-64\n"
          "tputopo config lightning v5e-16 --format json",
          run_lightning};
}

std::vector<Command> target_commands() {
  std::vector<Command> commands;
  for (const ConfigTarget& target : targets()) {
    Options options = slice_options();
    for (const ConfigSetting& setting : target.settings) options.push_back(option_of(setting));
    if (target.takes_variables) options.push_back(job_option("set"));
    for (Option& option : options) {
      if (std::count(target.refused.begin(), target.refused.end(), option.name) != 0) option.help = {};
    }
    commands.push_back({concat({"config ", target.name}),
                        target.takes_command ? "SLICE [-- COMMAND...]" : "SLICE", target.summary,
                        std::move(options), target.examples, run_target});
  }
  return commands;
}

Command slurm_command() {
  return {"config slurm",
          "SLICE [-- COMMAND...]",
          "An sbatch script around `tputopo exec`",
          join({{{"name", "NAME", "What to call the job, tpu-job by default"}}, job_options(Placed::no)}),
          "tputopo config slurm v5p-32 -- python3 train.py\n"
          "tputopo config slurm v6e-16 --num-slices 2 --profile torch-tpu",
          run_slurm};
}

}  // namespace tputopo::cli
