// `docker run`, and the variables of a Dockerfile.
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

void read_option(std::string_view option, const StatedText& value, ContainerRun& run) {
  if (option == "--net" || option == "--network")
    run.reaches_agent = !value || *value == "host" || contains(*value, ':');
  if (option == "--gpus" || (option == "--runtime" && value.value == "nvidia")) run.gpus = value;
  if ((option == "--privileged" && value.value == "true") || option == "--device-cgroup-rule" ||
      (option == "--device" && !value))
    run.has_accel_nodes = run.has_vfio_nodes = run.has_vfio_container = true;
  if (option != "--device" || !value) return;
  const std::string_view node = value->substr(0, value->find(':'));
  if (starts_with(node, "/dev/accel") && !run.request) run.request = value;
  run.has_accel_nodes |= starts_with(node, "/dev/accel");
  run.has_vfio_nodes |= starts_with(node, "/dev/vfio") && node != "/dev/vfio/vfio";
  run.has_vfio_container |= is_one_of(node, "/dev/vfio,/dev/vfio/,/dev/vfio/vfio");
}

}  // namespace

void add_variables_of(const MappedText* file, const shell::State& state, ScriptContext& to) {
  if (file == nullptr) return add_variable({}, state, to);
  for (Fields lines{file->text(), '\n'}; !lines.done();) {
    const std::string_view line = trim(lines.next());
    const MappedText setting = file->sub(offset_in(file->text(), line), line.size());
    if (!leading_name(line).empty()) add_variable({setting, setting.place_of(0, npos).span}, state, to);
  }
}

std::optional<ScriptContext> read_docker(const Invocation& call, const ScriptContext& host,
                                         const Hardware& hardware) {
  const std::size_t first =
      std::max({call.after({"docker", "run"}), call.after({"docker", "container", "run"}),
                call.after({"podman", "run"})});
  if (first == 0) return std::nullopt;
  ContainerRun run{hardware, {}};
  ScriptContext inside{host.hardware, {}, /*in_container=*/true, false, host.workers};
  const ScannedOptions scanned = scan_options(call.words, first, docker_options);
  // `-e` beats a file, wherever it stands.
  for (const auto& [option, word, skip] : scanned.options) {
    if (option == "--env-file" && skip != npos)
      add_variables_of(call.read_file(call.words[word].sub(skip)), call.state, inside);
  }
  for (const auto& [option, word, skip] : scanned.options) {
    read_option(option, skip == npos ? StatedText{"true"} : call.tail(call.words[word], skip, option), run);
    if (skip != npos && (option == "-e" || option == "--env"))
      add_variable({call.words[word].sub(skip), call.words[word].used}, call.state, inside);
  }
  run.reaches_agent |= inside.has_unseen_variables || inside.variables.count("VBAR_CONTROL_SERVICE_URL") != 0;
  std::string request;
  for (const auto& [name, value] : inside.variables) {
    if (!is_one_of(name, "JAX_PLATFORMS,PJRT_DEVICE") || !is_one_of_any_case("tpu", value.text())) continue;
    request = concat({name, "=", value.text()});
    run.request = {request, name, call.file.whole.locate(value.used)};
  }
  if (scanned.end == call.words.size() || may_be_options(call, scanned.end)) {
    add_variable({}, call.state, inside);
  } else if (run.request || (run.gpus && host.workers)) {
    call.file.facts.add(call.file.facts.container_runs, run);
  }
  return inside;
}

/// Each stage is read as the script that would export its variables.
void read_dockerfile(const SourceText& input, FileReading& file) {
  const std::string_view text = input.text();
  std::vector<MappedText> stages(1);
  const auto add = [&](std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) {
      const bool is_written = part.data() >= text.data() && part.data() < text.data() + text.size();
      stages.back().append(is_written
                               ? input.piece({offset_in(text, part), offset_in(text, part) + part.size()})
                               : MappedText::written(part, {}));
    }
  };
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = trim(next_continued_line(rest));
    const std::string_view instruction = leading_name(line);
    line = trim(line.substr(instruction.size()));
    const std::string_view name = leading_name(line);
    const std::string_view value = trim(line.substr(name.size()));
    if (equal_ignoring_case(instruction, "FROM")) stages.emplace_back();
    if (equal_ignoring_case(instruction, "ARG") && starts_with(value, "="))
      add({name, "=${", name, ":-", value.substr(1), "}\n"});
    if (equal_ignoring_case(instruction, "ENV"))
      add({"export ", name, starts_with(value, "=") ? "" : "=", value, "\n"});
  }
  for (const MappedText& stage : stages) read_quoted_script(stage, {{}, {}, /*in_container=*/true}, file);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
