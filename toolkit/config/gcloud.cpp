// The script for the Cloud TPU API.
#include "config/script.hpp"
#include "tputopo/dialects/routes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

class GcloudScript {
 public:
  GcloudScript(const Slice& slice, const ConfigOptions& options, Config& config)
      : slice_(slice), row_(row_of(slice)), options_(options), config_(config), script_(options, config) {}

  void write() {
    require_route(Route::tpu_api, slice_, options_.num_slices);
    require_command_for_variables(options_);
    if (options_.runtime_version.empty() && row_.runtime_version.empty()) {
      fail(ErrorCode::unsupported, {"no runtime version is known for ", row_.name,
                                    "; give one, or use GKE with `tputopo config jobset`"});
    }
    script_.say_how_to_delete({tpu_}, queued_ ? " --force" : "");
    write_recovery();
    write_create();
    write_wait();
    script_.append(
        {"# Smoke test. Each host prints its worker, its process index, the total of devices, and its own.\n",
         options_.num_slices == 1 ? "# Saved to a file, those lines are a worker map.\n" : "",
         on_all(smoke_test_command()), "\n"});
    write_job();
  }

 private:
  /// A shape that the documentation does not name is safer spelt out, where gcloud has a way to.
  [[nodiscard]] bool by_name() const {
    return slice_.has_default_topology() && twist_of(slice_) == Twist::no &&
           (has_documented_shape(row_, slice_.chips()) || row_.api_type.empty() || row_.api_type_is_alpha);
  }

  [[nodiscard]] std::string state_command() const {
    return concat(
        {script_.command(tpu_, "describe"), " --format='value(", queued_ ? "state.state" : "state", ")'"});
  }

  void write_recovery() {
    script_.append(
        {"# A TPU that was pre-empted cannot start again, so it makes way for a new one.\nstate=$(",
         state_command(), " 2>/dev/null || true)\ncase $state in\n  ",
         queued_ ? "FAILED | SUSPENDED" : "PREEMPTED | TERMINATED", ") ", script_.command(tpu_, "delete"),
         queued_ ? " --force" : "", " --quiet; state= ;;\n"});
    if (!queued_) script_.append({"  STOPPED) ", script_.command(tpu_, "start"), "; state=READY ;;\n"});
    script_.append({"esac\n\n"});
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
    script_.append(
        {"# Billing starts here.\n[ -n \"$state\" ] ||\n",
         script_.command({(alpha ? "alpha " : "") + tpu_.kind, tpu_.name, tpu_.scope}, "create"), " \\\n  ",
         shape, queued_ ? " --runtime-version=" : " --version=",
         shell_word(options_.runtime_version.empty() ? row_.runtime_version : options_.runtime_version),
         purchase == Purchase::spot ? " --spot" : "",
         purchase == Purchase::reservation ? " --reserved" : ""});
    if (queued_ && options_.num_slices == 1) script_.append({" --node-id=", options_.name});
    if (options_.num_slices > 1)
      script_.append({" --node-count=", options_.num_slices, " --node-prefix=", options_.name});
    script_.append({"\n\n"});
  }

  void write_wait() {
    script_.append(
        {queued_ ? "# Wait in the queue, which can take hours.\nwhile [ \"$state\" != ACTIVE ]"
                 : "# One that an earlier run asked for may not be ready yet.\nwhile [ \"${state:-READY}\" "
                   "!= READY ]",
         "; do\n  state=$(", state_command(), ")\n  case $state in\n    ", queued_ ? "ACTIVE" : "READY",
         ") ;;\n    ", queued_ ? "FAILED | SUSPEND*" : "PREEMPTED | TERMINATED | STOP*",
         " | DELETING) echo \"The TPU is $state.\" >&2; exit 1 ;;\n    *) sleep 30 ;;\n  esac\ndone\n\n"});
  }

  /// The remote shell parses the command again, hence two layers of quotes.
  [[nodiscard]] std::string on_all(const std::string& command) const {
    return concat({script_.command(tpu_, "ssh"), queued_ ? " --node=all" : "",
                   " --worker=all \\\n  --command=",
                   shell_word(command + "; code=$?; exit $((code == 255 ? 254 : code))"), "\n"});
  }

  void write_job() {
    script_.append(
        {"# The job. It must start on every worker, or those that did start wait for the rest.\n"
         "# gcloud takes status 255 for a lost connection and runs the command again, so that becomes "
         "254.\n"});
    if (!options_.command.empty()) return script_.append({on_all(script_.job())});
    script_.append({"# gcloud ", tpu_.kind, " ssh ", tpu_.name, queued_ ? " --node=all" : "",
                    " --worker=all --command='python3 train.py'\n"});
  }

  Slice slice_;
  const GenerationRow& row_;
  const ConfigOptions& options_;
  Config& config_;
  Script script_;
  bool queued_ = options_.queued || options_.num_slices > 1;
  Resource tpu_{queued_ ? "compute tpus queued-resources" : "compute tpus tpu-vm", options_.name,
                Scope::zone};
};

}  // namespace

const Target gcloud_target{
    "gcloud", "A script for the Cloud TPU API that creates the slice, tests it and runs a command on it",
    "name,zone,project,runtime-version,spot,reserved,queued,num-slices,set,--",
    "tputopo config gcloud v5e-16 --name demo --zone us-west4-a -- python3 train.py\n"
    "tputopo config gcloud v6e-16 --spot --num-slices 2",
    [](const Slice& slice, const ConfigOptions& options, Config& config) {
      GcloudScript{slice, options, config}.write();
    }};

}  // namespace detail
TPUTOPO_END_NAMESPACE
