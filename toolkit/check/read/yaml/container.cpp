// A container's variables, and its `command` and `args` as the words that it is started with.
#include <algorithm>

#include "check/read/shell/script.hpp"
#include "check/read/yaml/config_maps.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Kubernetes fills in $(NAME) from the container's variables, and turns $$ into $. A template's holes are
/// unknown.
MappedText as_started(const MappedText& written, const ScriptContext& setting, FileReading& file) {
  const std::string_view text = written.text();
  MappedText word;
  std::size_t copied = 0;
  const auto replace = [&](std::size_t at, std::size_t size, const MappedText& with) {
    file.budget.spend(with.cost());
    word.append(written.sub(copied, at - copied));
    word.append(with);
    copied = at + size;
  };
  for (std::size_t at = text.find_first_of("${"); at != npos;
       at = text.find_first_of("${", std::max(at + 1, copied))) {
    const std::string_view near = text.substr(at, 256);
    const std::string_view name = starts_with(near, "$(") ? leading_name(near.substr(2)) : "";
    const auto found = setting.variables.find(name);
    if (!name.empty() && found != setting.variables.end() && starts_with(near.substr(2 + name.size()), ")")) {
      replace(at, name.size() + 3, file.uses.add(found->second, written.place_of(at, 1).span));
    } else if (const std::size_t end = starts_with(near, "{{") ? near.find("}}") : npos; end != npos) {
      replace(at, end + 2, MappedText::unknown(written.place_of(at, end + 2).span));
    } else if (starts_with(near, "$$")) {
      replace(at, 2, written.sub(at, 1));
    }
  }
  word.append(written.sub(copied));
  return word;
}

/// One of the pods that are made from a template.
struct PodPlace {
  int pod;
  int copy;
};

class ContainerReader {
 public:
  /// With no `place`, what differs between pods is unknown.
  ContainerReader(const Node& container, const PodTemplate& pod, std::optional<PodPlace> place,
                  FileReading& file)
      : container_(container), pod_(pod), place_(place), file_(file) {}

  void read(ScriptContext setting) && {
    setting_ = std::move(setting);
    for (const PodNumber& number : pod_.numbers) {
      if (!contains(number.name, '/')) setting_.variables[std::string{number.name}] = {value_of(number, {})};
    }
    for (const Node& source : container_["envFrom"].items()) add_all_of(source);
    for (const Node& item : container_["env"].items()) {
      const Span name = file_.sources.span_of(item["name"].where());
      MappedText value = item["valueFrom"] ? value_from(item["valueFrom"], name)
                                           : as_started(item["value"].mapped(), setting_, file_);
      if (is_placeholder(value.text()) || item["value"].is_mapping()) value = MappedText::unknown(name);
      set(std::string{item["name"].text()}, std::move(value), name);
    }
    read_command();
  }

 private:
  void set(const std::string& name, MappedText value, Span where) {
    setting_.variables[name] = {std::move(value), setting_.workers ? where : Span{}};
  }

  void add_all_of(const Node& source) {
    const Node name = source["configMapRef"]["name"];
    const std::optional<ConfigMap> found = name ? find_config_map(name.text(), file_) : std::nullopt;
    setting_.has_unseen_variables |= !found;
    setting_.workers.get_more |= name && !found;
    for (const auto& [key, value] : found.value_or(ConfigMap{}))
      set(concat({source["prefix"].text(), key}), value, file_.sources.span_of(name.where()));
  }

  [[nodiscard]] MappedText value_of(const PodNumber& number, Span where) const {
    const bool differs = number.per_pod != 0 || number.per_copy != 0;
    if (!number.first || (differs && !place_)) return MappedText::unknown(where);
    const PodPlace place = place_.value_or(PodPlace{});
    return MappedText::written(
        concat({1LL * *number.first + number.per_pod * place.pod + number.per_copy * place.copy}), where);
  }

  MappedText value_from(const Node& source, Span name) {
    if (const Node reference = source["configMapKeyRef"]) {
      const ConfigMap found = find_config_map(reference["name"].text(), file_).value_or(ConfigMap{});
      const auto value = found.find(reference["key"].text());
      return value == found.end() ? MappedText::unknown(name) : value->second;
    }
    const Node path = source["fieldRef"]["fieldPath"];
    std::string_view key = path.text();
    const bool is_label = strip_prefix(key, "metadata.labels['");
    if (!(is_label || strip_prefix(key, "metadata.annotations['")) || !strip_suffix(key, "']"))
      return MappedText::unknown(name);
    const Span where = file_.sources.span_of(path.where());
    for (const PodNumber& number : pod_.numbers) {
      if (number.name == key) return value_of(number, where);
    }
    // The rules only ask that it is one host.
    if (key == "jobset.sigs.k8s.io/coordinator" && pod_.has_coordinator)
      return MappedText::written("coordinator", where);
    const Node own = pod_.metadata[is_label ? "labels" : "annotations"][key];
    return own.is_scalar() ? own.mapped() : MappedText::unknown(name);
  }

  void read_command() {
    std::vector<Node> items = container_["command"].items();
    const bool has_entry_point = !items.empty();
    for (const Node& argument : container_["args"].items()) items.push_back(argument);
    std::vector<Argument> words;
    for (const Node& item : items) {
      const Span used = file_.sources.span_of(item.where());
      words.push_back(
          {item.is_scalar() ? as_started(item.mapped(), setting_, file_) : MappedText::unknown(used), used});
    }
    // An image's own entry point is not in the file. One that is given a whole command line must be a shell,
    // and vLLM's images start the server.
    if (!has_entry_point && !words.empty()) {
      const std::string_view first = trim(words[0].text());
      if (words.size() == 1 && contains(first, ' ') && !starts_with(first, "-"))
        return read_quoted_script(words[0], setting_, file_);
      if (contains(container_["image"].text(), "vllm"))
        words.insert(words.begin(), {MappedText::written("vllm", words[0].used), words[0].used});
    }
    read_words(std::move(words), setting_, file_);
  }

  const Node& container_;
  const PodTemplate& pod_;
  const std::optional<PodPlace> place_;
  FileReading& file_;
  ScriptContext setting_;
};

/// Fills in each variable that is the same in all the samples, or goes up evenly from one pod or copy to the
/// next. The samples are of the first pod, the second, the first of the second copy, and the `last`.
void work_out(ProcessEnvironment& environment, const std::vector<const Dump*>& samples, PodPlace last) {
  for (const std::string_view name : checked_variables) {
    if (!DumpAccess::find(environment.variables, name).is_unknown) continue;
    const StatedText at_last = DumpAccess::find(*samples[3], name);
    const auto text_in = [&](std::size_t sample) {
      return DumpAccess::find(*samples[sample], name).value.value_or("");
    };
    const int first = read_natural(text_in(0));
    const Step step{name, read_natural(text_in(1)) - first, read_natural(text_in(2)) - first};
    const bool is_even =
        first != not_a_number &&
        read_natural(text_in(3)) == first + 1LL * step.per_pod * last.pod + 1LL * step.per_slice * last.copy;
    if (!at_last ||
        !(is_even || (text_in(0) == text_in(1) && text_in(0) == text_in(2) && text_in(0) == text_in(3))))
      continue;
    StatedText worked_out = at_last;
    // Arithmetic on a variable that the workload adds is written nowhere.
    if (worked_out.where.length == 0) worked_out.where = DumpAccess::find(environment.variables, name).where;
    DumpAccess::set(environment.variables, worked_out);
    if (is_even) environment.workers.steps.push_back(step);
  }
}

}  // namespace

void read_helper(const Node& container, const Hardware& hardware, FileReading& file) {
  if (container["command"] || container["args"])
    ContainerReader{container, {}, {}, file}.read({hardware, {}, /*in_container=*/true});
}

void read_container(const Node& container, const PodTemplate& pod, FileReading& file) {
  const Workers workers{pod.replicated ? Workers::Which::all : Workers::Which::one, pod.id,
                        pod.copies_are_slices ? pod.copies : StatedNumber{}, pod.jobset, /*are_pods=*/true};
  const ScriptContext setting{{pod.id}, {}, /*in_container=*/true, false, workers};
  std::vector<ProcessEnvironment>& environments = file.facts.environments;
  const std::size_t first = environments.size();
  ContainerReader{container, pod, {}, file}.read(setting);
  const StatedNumber copies = one_by_default(pod.copies, {});
  if (environments.size() == first || pod.numbers.empty() || pod.pods.value.value_or(0) < 1 ||
      copies.value.value_or(0) < 1)
    return;

  const PodPlace last{*pod.pods - 1, *copies - 1};
  std::vector<Facts> samples;
  for (const PodPlace place :
       {PodPlace{0, 0}, PodPlace{std::min(last.pod, 1), 0}, PodPlace{0, std::min(last.copy, 1)}, last}) {
    Places places;
    Uses uses;
    FileReading sample{file.sources,
                       file.name,
                       samples.emplace_back(std::string{file.name}),
                       places,
                       uses,
                       file.references,
                       [](const SourceText& /*input*/) {}};
    sample.config_maps = file.config_maps;
    ContainerReader{container, pod, place, sample}.read(setting);
    if (samples.back().environments.size() != environments.size() - first) return;
  }
  for (std::size_t i = first; i < environments.size(); ++i) {
    std::vector<const Dump*> dumps;
    dumps.reserve(samples.size());
    for (const Facts& sample : samples) dumps.push_back(&sample.environments[i - first].variables);
    work_out(environments[i], dumps, last);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
