// The settings of the targets, and the checks that all of them share.
#include <algorithm>

#include "config/target.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using Field = ConfigOptions;

constexpr ConfigSetting config_settings[] = {
    {"name", "NAME", "What to call it, tpu-job by default", &Field::name},
    {"cluster", "NAME", "The cluster; by default the script reads $CLUSTER", &Field::cluster},
    {"zone", "ZONE", "The zone; by default the script reads $ZONE", &Field::zone},
    {"project", "PROJECT", "The project, if it is not gcloud's current one", &Field::project},
    {"format", "NAME", "What to write: gcloud (the default), terraform", &Field::format},
    {"bucket", "gs://PATH", "Where Pathways keeps its scratch files", &Field::bucket},
    {"image", "IMAGE", "The container image; by default a public one with Python, or with Ray",
     &Field::image},
    {"num-slices", "N", "How many slices", &Field::num_slices},
    {"spot", "", "Spot capacity, which can be taken away", &Field::spot},
    {"flex-start", "", "Capacity that comes when it is free, for up to 7 days", &Field::flex_start},
    {"reservation", "NAME", "Capacity from this reservation", &Field::reservation},
    {"reserved", "", "Capacity from a reservation", &Field::reserved},
    {"queued", "", "Ask for a queued resource and wait for it, as multislice does", &Field::queued},
    {"queue", "NAME", "The Kueue LocalQueue to wait in", &Field::queue},
    {"max-restarts", "N", "How often to start again after a failure", &Field::max_restarts},
    {"placement-policy", "NAME", "The workload policy of a tpu7x node pool", &Field::placement_policy},
    {"runtime-version", "NAME",
     "The hosts' software version or image family, if it is not the generation's usual one",
     &Field::runtime_version},
    {"workdir", "DIR", "A folder to copy to each host, without what git ignores; the command starts in it",
     &Field::workdir},
    {"setup", "LINE", "A shell line that each host runs first, for example to install packages",
     &Field::setup},
    {"delete-after", "", "Delete the slice and its disks once the command has ended, even if it fails",
     &Field::delete_after},
    {"leader-command", "LINE", "A shell line for the leader; the other hosts run the command",
     &Field::leader_command},
    {"port", "N", "The port on which the leader serves; it adds a readiness probe and a Service",
     &Field::port},
    {"pathways-tag", "TAG", "The tag of the Pathways images, such as jax-0.12.2; latest by default",
     &Field::pathways_tag},
};

const Target& target_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Target* target : all_targets) {
    if (target->name == name) return *target;
    names.push_back(target->name);
  }
  fail(ErrorCode::invalid_option, {"there is no target ", Quoted{name}, "; choose from ", listed(names)});
}

void require_own_settings(const Target& target, const ConfigOptions& options) {
  const auto require_taken = [&](bool is_given, std::string_view name, std::string_view title) {
    if (is_given && !is_one_of_any_case(name, target.settings))
      fail(ErrorCode::invalid_option, {target.name, " takes no ", title, "; leave that out"});
  };
  const ConfigOptions defaults;
  for (const ConfigSetting& setting : config_settings) {
    require_taken(std::visit([&](auto field) { return options.*field != defaults.*field; }, setting.field),
                  setting.name, setting.name);
  }
  require_taken(!options.command.empty(), "--", "command");
  require_taken(!options.extra_variables.empty(), "set", "variables");
}

void require_sound_settings(const ConfigOptions& options) {
  require_label(options.name);
  if (!options.placement_policy.empty()) require_label(options.placement_policy, "the placement policy");
  if (!options.reservation.empty()) require_label(options.reservation, "the reservation");
  if (!options.queue.empty()) require_label(options.queue, "the queue");
  // A region is such as us-east5, and a zone adds a third part.
  if (std::count(options.zone.begin(), options.zone.end(), '-') == 1 && is_digit(options.zone.back()))
    fail(ErrorCode::invalid_option, {Quoted{options.zone}, " is a region; give one of its zones, such as ",
                                     Quoted{options.zone + "-b"}});
  if (options.max_restarts < 0 || options.max_restarts >= huge_number)
    fail(ErrorCode::invalid_option, {"the restarts must be from 0 to ", huge_number - 1});
  require(validate_slice_count(options.num_slices));
  for (const std::string& word : options.command) require_no_nul(word);
  require_no_nul(options.zone + options.project + options.runtime_version + options.workdir + options.setup +
                 options.leader_command);
}

}  // namespace

Purchase purchase_of(const ConfigOptions& options) {
  const bool reserved = options.reserved || !options.reservation.empty();
  if ((options.spot && options.flex_start) || (reserved && (options.spot || options.flex_start)))
    fail(ErrorCode::invalid_option,
         {"spot, flex-start and reserved capacity exclude each other; ask for one"});
  if (reserved) return Purchase::reservation;
  if (options.flex_start) return Purchase::flex_start;
  return options.spot ? Purchase::spot : Purchase::on_demand;
}

}  // namespace detail

std::vector<ConfigTarget> config_targets() {
  std::vector<ConfigTarget> targets;
  for (const detail::Target* target : detail::all_targets) {
    const auto takes = [&](std::string_view name) {
      return detail::is_one_of_any_case(name, target->settings);
    };
    targets.push_back({target->name,
                       target->summary,
                       {},
                       takes("--"),
                       takes("set"),
                       target->examples,
                       detail::options_refused_by(target->route)});
    for (const ConfigSetting& setting : detail::config_settings) {
      if (takes(setting.name)) targets.back().settings.push_back(setting);
    }
  }
  return targets;
}

Result<Config> write_config(std::string_view target, const Slice& slice, const ConfigOptions& options) {
  return detail::guarded([&] {
    const detail::Target& chosen = detail::target_named(target);
    detail::require_own_settings(chosen, options);
    detail::require_sound_settings(options);
    Config config{{}, notices_about(slice)};
    if (options.command.size() == 1 && detail::contains(options.command.front(), ' '))
      detail::add_warning(
          config, {"the command is one word with a blank in it, which is taken as the name of a program; "
                   "leave the quotes out, or put sh -c before it"});
    chosen.write(slice, options, config);
    return config;
  });
}

Result<Config> gcloud_script(const Slice& slice, const GcloudOptions& options) {
  ConfigOptions all{options.name, options.num_slices, options.command, options.extra_variables, options.spot};
  all.reserved = options.reserved;
  all.zone = options.zone;
  all.project = options.project;
  all.runtime_version = options.runtime_version;
  all.queued = options.queued;
  all.workdir = options.workdir;
  all.setup = options.setup;
  all.delete_after = options.delete_after;
  return write_config("gcloud", slice, all);
}

Result<Config> jobset_manifest(const Slice& slice, const JobSetOptions& options) {
  ConfigOptions all{options.name, options.num_slices, options.command, options.extra_variables};
  all.image = options.image;
  all.placement_policy = options.placement_policy;
  return write_config("jobset", slice, all);
}

TPUTOPO_END_NAMESPACE
