// A container's `command` and `args`, as the shell command that they amount to.
#include "check/pod_reader.hpp"
#include "check/shell/script.hpp"
#include "tputopo/check/dump_reader.hpp"

namespace tputopo::detail {
namespace {

using Variables = std::map<std::string, std::string, std::less<>>;

/// Kubernetes fills in $(NAME) from the container's variables, and turns $$ into $. A template's holes are
/// unknown.
std::string as_started(std::string_view text, const Variables& variables, std::size_t& budget) {
  std::string word;
  while (!text.empty()) {
    const std::string_view name = starts_with(text, "$(") ? leading_name(text.substr(2, 256)) : "";
    const auto found = variables.find(name);
    if (found != variables.end() && starts_with(text.substr(2 + name.size()), ")") &&
        found->second.size() < budget) {
      word += found->second;
      budget -= found->second.size();
      text.remove_prefix(name.size() + 3);
    } else if (const std::size_t end = starts_with(text, "{{") ? text.substr(0, 256).find("}}") : npos;
               end != npos) {
      word += unknown_text;
      text.remove_prefix(end + 2);
    } else {
      word += text.front();
      text.remove_prefix(starts_with(text, "$$") ? 2 : 1);
    }
  }
  return word;
}

}  // namespace

void check_container_command(const Node& container, const std::optional<Target>& target, FileCheck& file) {
  std::vector<Node> items = container["command"].items();
  // An image's own entry point is not in the file, but vLLM's images start the server.
  std::string line = items.empty() && contains(container["image"].text(), "vllm") ? "vllm" : "";
  for (const Node& argument : container["args"].items()) items.push_back(argument);
  if (items.empty()) return;
  Variables variables;
  for (const Node& item : container["env"].items()) {
    const std::string_view value = item["value"].text();
    variables[std::string{item["name"].text()}] =
        item["valueFrom"] || is_placeholder(value) ? std::string{unknown_word} : std::string{value};
  }
  Position start = items.front().where();
  for (const Node& item : items) {
    line += ' ' + shell_word(item.is_scalar() ? as_started(item.text(), variables, file.expansion_budget)
                                              : std::string{unknown_word});
    if (item.where().line < start.line) start = item.where();
  }
  check_quoted_script(line, start,
                      {target,
                       {variables.begin(), variables.end()},
                       /*in_container=*/true,
                       static_cast<bool>(container["envFrom"])},
                      file);
}

}  // namespace tputopo::detail
