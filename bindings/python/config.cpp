// The targets of `config`.
#include "convert.hpp"

namespace tputopo::python {
namespace {

nb::tuple config_tuple(const Config& config) {
  return nb::make_tuple(to_str(config.text), notices_tuple(config.notices));
}

}  // namespace

void bind_config(nb::module_& module) {
  define(module, "gcloud_script", [](const Argument& given) {
    GcloudOptions options;
    options.name = given["name"].text();
    options.zone = given["zone"].text_or_empty();
    options.project = given["project"].text_or_empty();
    options.runtime_version = given["runtime_version"].text_or_empty();
    options.spot = given["spot"].flag();
    options.reserved = given["reserved"].flag();
    options.queued = given["queued"].flag();
    options.num_slices = given["num_slices"].number();
    options.command = given["command"].texts();
    options.extra_variables = given["extra_variables"].variables();
    return config_tuple(unwrap(gcloud_script(given["slice"].slice(), options)));
  });
  define(module, "jobset_manifest", [](const Argument& given) {
    JobSetOptions options;
    options.name = given["name"].text();
    options.image = given["image"].text();
    options.num_slices = given["num_slices"].number();
    options.placement_policy = given["placement_policy"].text_or_empty();
    options.command = given["command"].texts();
    options.extra_variables = given["extra_variables"].variables();
    return config_tuple(unwrap(jobset_manifest(given["slice"].slice(), options)));
  });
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
