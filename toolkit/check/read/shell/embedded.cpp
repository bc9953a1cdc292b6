// The shell in a Makefile, a notebook and a GitHub workflow.
#include <algorithm>

#include "check/read/shell/script.hpp"
#include "check/read/yaml/kinds.hpp"
#include "syntax/makefile.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Replaces each text from `open` to `close` with what `value_of` gives for the text between them.
template <class ValueOf>
MappedText with_holes_filled(const MappedText& written, std::string_view open, std::string_view close,
                             const ValueOf& value_of) {
  const std::string_view text = written.text();
  MappedText filled;
  std::size_t copied = 0;
  for (std::size_t at = text.find(open); at != npos; at = text.find(open, copied)) {
    const std::size_t end = text.find(close, at);
    if (end == npos) break;
    filled.append(written.sub(copied, at - copied));
    copied = end + close.size();
    const std::optional<MappedText> value =
        value_of(trim(text.substr(at + open.size(), end - at - open.size())));
    filled.append(value ? *value : MappedText::unknown(written.place_of(at, copied - at).span));
  }
  filled.append(written.sub(copied));
  return filled;
}

void read_cell(const MappedText& cell, FileReading& file) {
  const std::string_view text = cell.text();
  const std::string_view magic = text.substr(0, text.find_first_of(" \n"));
  if (is_one_of(magic, "%%bash,%%sh,%%shell")) return read_quoted_script(cell.sub(text.find('\n')), {}, file);
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = trim(next_continued_line(rest));
    if (!strip_prefix(line, "!")) continue;
    // Python fills in {name}, so that is not known.
    read_quoted_script(with_holes_filled(cell.sub(offset_in(text, line), line.size()), "{", "}",
                                         [](std::string_view) { return std::optional<MappedText>{}; }),
                       {}, file);
  }
}

MappedText with_expressions(const Node& node, const ScriptContext& setting, FileReading& file) {
  return with_holes_filled(
      node.mapped(), "${{", "}}", [&](std::string_view name) -> std::optional<MappedText> {
        const auto found =
            strip_prefix(name, "env.") ? setting.variables.find(name) : setting.variables.end();
        if (found == setting.variables.end()) return std::nullopt;
        file.budget.spend(found->second.cost());
        return file.uses.add(found->second, {});
      });
}

ScriptContext with_variables_of(const Node& part, ScriptContext setting, FileReading& file) {
  file.budget.spend(setting.variables.size());
  for (const auto& [name, value] : part["env"].members())
    setting.variables[std::string{name.text()}] = {with_expressions(value, setting, file)};
  return setting;
}

void read_steps(const Node& job, ScriptContext setting, FileReading& file) {
  for (const Node& step : job["steps"].items()) {
    for (const auto& [name, input] : step["with"].members())
      with_expressions(input, setting, file);  // For its uses.
    const std::string_view program = base_name(Fields{step["shell"].text(), ' '}.next());
    if (!step["run"].is_scalar()) continue;
    if (!program.empty() && !is_one_of(program, shell_names)) {
      file.decline({step["run"].mapped(), file.whole}, "it is not for a shell");
      continue;
    }
    const ScriptContext own = with_variables_of(step, setting, file);
    read_quoted_script(with_expressions(step["run"], own, file), own, file);
    if (!contains(step["run"].text(), "GITHUB_ENV")) continue;
    for (auto& variable : setting.variables) {
      if (contains(step["run"].text(), variable.first + "=")) variable.second = {MappedText::unknown()};
    }
  }
}

}  // namespace

void read_makefile(const SourceText& input, FileReading& file) {
  const Makefile make = parse_makefile(input, file.budget, file.uses);
  const std::size_t stated = file.facts.known_statements();
  for (const MappedText& script : make.scripts) read_quoted_script(script, {}, file);
  if (file.facts.known_statements() != stated) return;
  std::vector<StatedText> values;
  for (const auto& [name, value] : make.variables) {
    if (const MappedText::Place place = value.place_of(0, npos); value.is_known() && place.is_whole)
      values.push_back({value.text(), name, file.whole.locate(place.span)});
  }
  infer_from_foreign_keys(values, file);
}

void read_notebook(const SourceText& input, FileReading& file) {
  file.is_documentation = true;
  read_yaml(input, file.name, [&](const Node& root) {
    for (const Node& cell : root["cells"].items()) {
      if (cell["cell_type"].text() != "code") continue;
      MappedText source = cell["source"].mapped();
      for (const Node& line : cell["source"].items()) source.append(line.mapped());
      read_cell(source, file);
    }
  });
}

bool read_workflow(const Node& node, Document& document) {
  FileReading& file = document.file;
  if (node["runs"]["using"]) read_steps(node["runs"], {}, file);
  if (!node["on"] || !node["jobs"].is_mapping()) return false;
  const ScriptContext workflow = with_variables_of(node, {}, file);
  for (const auto& [name, job] : node["jobs"].members())
    read_steps(job, with_variables_of(job, workflow, file), file);
  return false;  // Its inputs and matrices may name slices too.
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
