// The script for the Cloud TPU API.
#include "config/launch.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

class GcloudScript {
 public:
  GcloudScript(const Slice& slice, const ConfigOptions& options, Config& config)
      : slice_(slice), row_(row_of(slice)), options_(options), config_(config), script_(options, config) {}

  void write() {
    require_route(Route::tpu_api, slice_, options_.num_slices);
    prepare_launch(slice_, options_, access(), {tpu_}, script_, queued_ ? " --force" : "");
    write_recovery();
    write_create();
    write_wait();
    write_targets();
    write_launch(slice_, options_, script_, config_);
  }

 private:
  /// A shape that the documentation does not name is safer spelt out, where gcloud has a way to.
  [[nodiscard]] bool by_name() const {
    return slice_.has_default_topology() && twist_of(slice_) == Twist::no &&
           (has_documented_shape(row_, slice_.chips()) || row_.api_type.empty() || row_.api_type_is_alpha);
  }

  /// `queued-resources ssh` runs on at most 64 hosts at a time, which would wait for the rest for ever, and
  /// it does not tell the slices apart. So each slice is reached as the TPU VM that it is.
  [[nodiscard]] HostAccess access() const {
    const std::string hosts = script_.place(Scope::zone) + " --worker=all";
    return {"gcloud compute tpus tpu-vm ssh \"$1\"" + hosts,
            "gcloud compute tpus tpu-vm scp \"$archive\" \"$1\":" + hosts,
            options_.num_slices > 1 ? "s$2.w${TPU_WORKER_ID:-${host##*-}}" : "w${TPU_WORKER_ID:-${host##*-}}",
            /*own_attempts=*/10};
  }

  [[nodiscard]] std::string read_state() const {
    return concat({"state=$(tpu show 'value(", queued_ ? "state.state" : "state", ")')"});
  }

  void write_recovery() {
    script_.append(
        {"# A TPU that was pre-empted cannot start again, so it makes way for a new one.\nif tpu exists; "
         "then\n  ",
         read_state(), "\n  case $state in\n    ", queued_ ? "FAILED | SUSPENDED" : "PREEMPTED | TERMINATED",
         ") tpu renew & await ;;\n"});
    if (!queued_) script_.append({"    STOPPED) ", script_.command(tpu_, "start"), " & await ;;\n"});
    script_.append({"  esac\nfi\n\n"});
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
    const Purchase purchase = purchase_of(options_);
    std::string nodes = queued_ ? "--node-id=" + options_.name : "";
    if (options_.num_slices > 1)
      nodes = concat({"--node-count=", options_.num_slices, " --node-prefix=", options_.name});
    Resource on_track = tpu_;
    if (alpha) on_track.kind = "alpha " + tpu_.kind;
    script_.append({"# Billing starts here.\n"});
    script_.create(tpu_, script_.command(on_track, "create"),
                   {concat({shape, queued_ ? " --runtime-version=" : " --version=",
                            shell_word(options_.runtime_version.empty() ? row_.runtime_version
                                                                        : options_.runtime_version),
                            purchase == Purchase::spot ? " --spot" : "",
                            purchase == Purchase::reservation ? " --reserved" : ""}),
                    nodes});
  }

  void write_wait() {
    script_.append(
        {queued_ ? "# Wait in the queue, which can take hours."
                 : "# One that an earlier run asked for may not be ready yet.",
         "\nwhile :; do\n  ", read_state(), "\n  case $state in\n    ", queued_ ? "ACTIVE" : "READY",
         ") break ;;\n    ", queued_ ? "FAILED | SUSPEND*" : "PREEMPTED | TERMINATED | STOP*",
         " | DELETING) fail \"the TPU is $state. Run the script again.\" ;;\n  esac\n  pause\ndone\n\n"});
  }

  void write_targets() {
    std::vector<std::string> nodes(static_cast<std::size_t>(options_.num_slices), options_.name);
    for (std::size_t i = 0; nodes.size() > 1 && i < nodes.size(); ++i) nodes[i] += concat({"-", i});
    script_.append({"targets=", shell_word(listed(nodes, " ")), R"sh(
# gcloud gives up on several hosts if an ssh agent runs and lacks its key.
ssh-add -T "${HOME-}/.ssh/google_compute_engine.pub" >/dev/null 2>&1 || unset SSH_AUTH_SOCK
)sh"});
  }

  Slice slice_;
  const GenerationRow& row_;
  const ConfigOptions& options_;
  Config& config_;
  Script script_;
  bool queued_ = options_.queued || options_.num_slices > 1;
  Resource tpu_{"tpu", queued_ ? "compute tpus queued-resources" : "compute tpus tpu-vm", options_.name,
                Scope::zone, queued_ ? "tpu.nodeSpec[0].node.labels.tputopo" : "labels.tputopo"};
};

}  // namespace

const Target gcloud_target{
    "gcloud",
    Route::tpu_api,
    "A script for the Cloud TPU API that creates the slice, tests it and runs a command on it",
    "name,zone,project,runtime-version,spot,reserved,queued,num-slices,workdir,setup,delete-after,set,--",
    "tputopo config gcloud v5e-16 --name demo --zone us-west4-a --workdir . -- python3 train.py\n"
    "tputopo config gcloud v6e-16 --spot --num-slices 2",
    [](const Slice& slice, const ConfigOptions& options, Config& config) {
      GcloudScript{slice, options, config}.write();
    }};

}  // namespace detail
TPUTOPO_END_NAMESPACE
