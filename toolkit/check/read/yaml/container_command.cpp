// A container's `command` and `args`, as the words that it is started with.
#include "check/read/shell/script.hpp"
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

}  // namespace

void read_container_command(const Node& container, const Hardware& hardware, FileReading& file) {
  std::vector<Node> items = container["command"].items();
  const bool has_entry_point = !items.empty();
  for (const Node& argument : container["args"].items()) items.push_back(argument);
  if (items.empty()) return;
  ScriptContext setting{hardware, {}, /*in_container=*/true, static_cast<bool>(container["envFrom"])};
  for (const Node& item : container["env"].items()) {
    const Node value = item["value"];
    setting.variables[std::string{item["name"].text()}] =
        item["valueFrom"] || is_placeholder(value.text())
            ? MappedText::unknown(file.sources.span_of(item["name"].where()))
            : value.mapped();
  }
  std::vector<Argument> words;
  for (const Node& item : items) {
    const Span used = file.sources.span_of(item.where());
    words.push_back(
        {item.is_scalar() ? as_started(item.mapped(), setting, file) : MappedText::unknown(used), used});
  }
  // An image's own entry point is not in the file. One that is given a whole command line must be a shell,
  // and vLLM's images start the server.
  const std::string_view first = trim(words[0].text());
  if (!has_entry_point && words.size() == 1 && contains(first, ' ') && !starts_with(first, "-"))
    return read_quoted_script(words[0], setting, file);
  if (!has_entry_point && contains(container["image"].text(), "vllm"))
    words.insert(words.begin(), {MappedText::written("vllm", words[0].used), words[0].used});
  read_words(std::move(words), setting, file);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
