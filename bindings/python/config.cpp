// The targets of `config`.
#include <algorithm>

#include "convert.hpp"

namespace tputopo::python {
namespace {

nb::tuple config_tuple(const Config& config) {
  return nb::make_tuple(to_str(config.text), notices_tuple(config.notices));
}

/// None leaves a setting at its default.
void take(const Argument& given, std::string& setting) {
  if (given) setting = given.text();
}
void take(const Argument& given, bool& setting) { setting = given.flag(); }
void take(const Argument& given, int& setting) { setting = given.number(); }

nb::tuple write_target(const Argument& given) {
  const std::string name = given["target"].text();
  ConfigOptions options;
  for (const ConfigTarget& target : config_targets()) {
    if (target.name != name) continue;
    if (target.takes_command) options.command = given["command"].texts();
    if (target.takes_variables) options.extra_variables = given["extra_variables"].variables();
    for (const ConfigSetting& setting : target.settings) {
      std::string keyword = setting.name;
      std::replace(keyword.begin(), keyword.end(), '-', '_');
      std::visit([&](auto field) { take(given[keyword.c_str()], options.*field); }, setting.field);
    }
  }
  return config_tuple(unwrap(write_config(name, given["slice"].slice(), options)));
}

}  // namespace

void bind_config(nb::module_& module) {
  define(module, "write_config", write_target);
  define(module, "slurm_script", [](const Argument& given) {
    JobSpec job = job_spec_from(given["slice"].slice(), given);
    job.slice_id = given["slice_id"].optional_number().value_or(0);
    return config_tuple(unwrap(slurm_script(job, {given["name"].text(), given["command"].texts()})));
  });
  define(module, "accelerate_config", [](const Argument& given) {
    AccelerateOptions options{given["tpu_use_cluster"].flag()};
    options.name = given["name"].text_or_empty();
    options.zone = given["zone"].text_or_empty();
    options.vms = given["vms"].texts();
    options.extra_variables = given["extra_variables"].variables();
    return config_tuple(unwrap(accelerate_config(given["slice"].slice(), options)));
  });
  define(module, "lightning_config", [](const Argument& given) {
    return config_tuple(lightning_config(given["slice"].slice(), given["as_json"].flag()));
  });
}

}  // namespace tputopo::python
