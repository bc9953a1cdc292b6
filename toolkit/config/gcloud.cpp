// The script for the Cloud TPU API.
#include "config/common.hpp"
#include "tputopo/dialects/routes.hpp"

namespace tputopo::detail {
namespace {

class GcloudScript {
 public:
  GcloudScript(const Slice& slice, const GcloudOptions& options)
      : slice_(slice),
        row_(row_of(slice)),
        options_(options),
        queued_(options.queued || options.num_slices > 1) {
    config_.notices = notices_about(slice);
    where_ = concat(
        {options.name, " --zone=",
         options.zone.empty() ? "\"${ZONE:?set ZONE to the zone of the TPU}\"" : shell_word(options.zone)});
    if (!options.project.empty()) where_ += " --project=" + shell_word(options.project);
  }

  Config write() {
    require_possible();
    append({"#!/bin/sh\n", literal_words_directive, "set -eu\n\n"});
    write_create();
    const int slices = options_.num_slices;
    append({"# Smoke test. Expect ", Counted{1LL * slices * slice_.hosts(), "line"},
            ": a worker, its process index, the total ", slices * slice_.devices(), ", and ",
            Counted{slice_.devices_per_host(), "local device"}, ".\n",
            slices == 1 ? "# Saved to a file, they are a worker map.\n" : "", on_all(smoke_test_command()),
            "\n"});
    write_job();
    if (row_.api_type.empty()) {
      add_note(config_, {"Google's documentation offers ", row_.name,
                         " through GKE, not the Cloud TPU API; this command and its runtime version follow "
                         "public scripts. See `tputopo config jobset`"});
    }
    return config_;
  }

 private:
  void append(Pieces pieces) { config_.text += concat(pieces); }

  /// A shape that the documentation does not name is safer spelt out, where gcloud has a way to.
  [[nodiscard]] bool by_name() const {
    return slice_.has_default_topology() && twist_of(slice_) == Twist::no &&
           (has_documented_shape(row_, slice_.chips()) || row_.api_type.empty() || row_.api_type_is_alpha);
  }

  void require_possible() const {
    require_label(options_.name);
    require_orderable(slice_, options_.num_slices);
    for (const std::string& word : options_.command) require_no_nul(word);
    require_no_nul(options_.zone + options_.project + options_.runtime_version);
    if (options_.spot && options_.reserved)
      fail(ErrorCode::invalid_option, {"spot and reserved capacity exclude each other; ask for one"});
    if (options_.command.empty() && !options_.extra_variables.empty())
      fail(ErrorCode::invalid_option, {"extra variables need a command to apply to; add one"});
    const auto refuse = [](Pieces why) { fail(ErrorCode::unsupported, why); };
    if (slice_.chips_per_host() != default_chips_per_host(row_, slice_.chips()))
      refuse({"the Cloud TPU API creates ", slice_.name(),
              " as one host; for two, use `tputopo config jobset`"});
    if (!slice_.on_sale())
      refuse({"Google offers at most ", size_name(row_, row_.cubes_on_sale * cube_chips),
              "; ask for several smaller slices, as multislice"});
    if (!by_name() && row_.api_type.empty())
      refuse({"no release track of gcloud takes a topology for ", row_.name,
              "; use the default shape, or GKE with `tputopo config jobset`"});
    if (options_.runtime_version.empty() && row_.runtime_version.empty())
      refuse({"no runtime version is known for ", row_.name,
              "; give one, or use GKE with `tputopo config jobset`"});
  }

  void write_create() {
    const bool alpha = !by_name() && row_.api_type_is_alpha;
    const std::string shape =
        by_name() ? concat({"--accelerator-type=", slice_.name()})
                  : concat({"--type=", row_.api_type, " --topology=", slice_.suffixed_topology()});
    if (alpha)
      add_note(config_, {"only gcloud's alpha track takes a topology for ", row_.name,
                         "; install it with `gcloud components install alpha`"});
    if (twist_of(slice_) != Twist::no)
      add_note(config_, {"gcloud sends the ", suffix_of(twist_of(slice_)),
                         " suffix as it is; that the service takes it is unverified"});
    append({"# Create ", Counted{options_.num_slices, "slice"}, " of ", slice_.name(),
            ". Billing starts here.\n",
            routes_of(row_.id).is_on_tpu_api ? "" : "# tputopo: ignore=platform\n", "gcloud ",
            alpha ? "alpha " : "", "compute tpus ", resource(), " create ", where_, " \\\n  ", shape,
            queued_ ? " --runtime-version=" : " --version=",
            shell_word(options_.runtime_version.empty() ? row_.runtime_version : options_.runtime_version),
            options_.spot ? " --spot" : "", options_.reserved ? " --reserved" : ""});
    if (!queued_) return append({"\n\n"});
    if (options_.num_slices == 1) append({" --node-id=", options_.name});
    if (options_.num_slices > 1)
      append({" --node-count=", options_.num_slices, " --node-prefix=", options_.name});
    append(
        {"\n\n# Wait in the queue, which can take hours.\nwhile :; do\n  state=$(gcloud compute tpus "
         "queued-resources describe ",
         where_,
         " --format='value(state.state)')\n  case $state in\n    ACTIVE) break ;;\n"
         "    FAILED | SUSPEND* | DELETING) echo \"The request is $state.\" >&2; exit 1 ;;\n  esac\n  sleep "
         "30\ndone\n\n"});
  }

  [[nodiscard]] const char* resource() const { return queued_ ? "queued-resources" : "tpu-vm"; }

  /// The remote shell parses the command again, hence two layers of quotes.
  [[nodiscard]] std::string on_all(const std::string& command) const {
    return concat({"gcloud compute tpus ", resource(), " ssh ", where_, queued_ ? " --node=all" : "",
                   " --worker=all \\\n  --command=",
                   shell_word(command + "; code=$?; exit $((code == 255 ? 254 : code))"), "\n"});
  }

  void write_job() {
    append(
        {"# The job. It must start on every worker, or those that did start wait for the rest.\n"
         "# gcloud takes status 255 for a lost connection and runs the command again, so that becomes "
         "254.\n"});
    if (options_.command.empty())
      return append({"# gcloud compute tpus ", resource(), " ssh ", options_.name,
                     queued_ ? " --node=all" : "", " --worker=all --command='python3 train.py'\n"});
    std::string exports;
    for (const auto& [name, value] : distinct_variables(options_.extra_variables))
      exports += concat({"export ", name, "=", shell_word(value), "; "});
    append({on_all(concat({exports, "(", shell_words(options_.command), ")"}))});
  }

  Slice slice_;
  const GenerationRow& row_;
  const GcloudOptions& options_;
  bool queued_;
  std::string where_;
  Config config_;
};

}  // namespace
}  // namespace tputopo::detail

tputopo::Result<tputopo::Config> tputopo::gcloud_script(const Slice& slice, const GcloudOptions& options) {
  return detail::guarded([&] { return detail::GcloudScript{slice, options}.write(); });
}
