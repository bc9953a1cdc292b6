// `docker run`, where it asks for the TPU.
#include <algorithm>

#include "check/read/shell/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// An unknown word may be further options, unless its name says that it is the image.
bool may_be_options(const Invocation& call, std::size_t index) {
  if (call.words[index].is_known() || call.words[index].sub(0, 1).is_known()) return false;
  std::string name{call.file.sources.text_at(call.file.whole.locate(call.words[index].used))};
  std::transform(name.begin(), name.end(), name.begin(), to_lower);
  return !contains(name, "image") && !contains(name, "img");
}

/// `-e NAME` hands on the shell's own value.
StatedText setting_of(const Invocation& call, const StatedText& value) {
  const std::size_t equals = value->find('=');
  if (equals != npos) return {value->substr(equals + 1), value->substr(0, equals), value.where};
  return {call.variable(*value).value, *value, value.where};
}

void read_option(const Invocation& call, std::string_view option, const StatedText& value,
                 ContainerRun& run) {
  if (option == "--net" || option == "--network")
    run.reaches_agent = !value || *value == "host" || contains(*value, ':');
  if (option == "--env-file") run.reaches_agent = true;
  if (option == "--device-cgroup-rule" || (option == "--device" && !value))
    run.has_accel_nodes = run.has_vfio_nodes = true;
  if (!value) return;
  if (option == "--device" && (starts_with(*value, "/dev/accel") || starts_with(*value, "/dev/vfio"))) {
    (starts_with(*value, "/dev/accel") ? run.has_accel_nodes : run.has_vfio_nodes) = true;
    if (!run.request && starts_with(*value, "/dev/accel")) run.request = value;
  }
  if (option != "-e" && option != "--env") return;
  const StatedText setting = setting_of(call, value);
  if (setting.name == "VBAR_CONTROL_SERVICE_URL") run.reaches_agent = true;
  if (setting && is_one_of(setting.name, "JAX_PLATFORMS,PJRT_DEVICE") && is_one_of_any_case("tpu", *setting))
    run.request = value;
}

}  // namespace

void read_docker(const Invocation& call, const Hardware& hardware) {
  std::size_t at = std::max({call.after({"docker", "run"}), call.after({"docker", "container", "run"}),
                             call.after({"podman", "run"})});
  if (at == 0) return;
  ContainerRun run{hardware, {}};
  const ScannedOptions scanned = scan_options(call.words, at, docker_options);
  for (const auto& [option, word, skip] : scanned.options) {
    const StatedText value = skip == npos ? StatedText{"true"} : call.tail(call.words[word], skip, option);
    if (option == "--privileged" && value.value == "true") run.has_accel_nodes = run.has_vfio_nodes = true;
    if (skip != npos) read_option(call, option, value, run);
  }
  at = scanned.end;
  if (run.request && at < call.words.size() && !may_be_options(call, at))
    call.file.facts.add(call.file.facts.container_runs, run);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
