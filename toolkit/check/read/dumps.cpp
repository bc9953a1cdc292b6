// Environments as they are printed, even where a launcher has prefixed and interleaved their lines.
#include <algorithm>

#include "check/read/hardware.hpp"
#include "syntax/log_prefixes.hpp"
#include "tputopo/check/dump_reader.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

struct LabelledText {
  std::string text;
  std::vector<Position> lines;  ///< Where in the log each starts.
};

/// As read_dumps(), but the lines under each label are a text of their own.
std::vector<Dump> read_prefixed_dumps(std::string_view text) {
  bool prefixed = false;
  for (Fields lines{text, '\n'}; !lines.done() && !prefixed;) {
    const std::string_view line = lines.next();
    std::string_view rest = without_log_prefix(line);
    if (rest.size() == line.size()) continue;
    strip_export(rest);
    prefixed = !checked_variable(leading_name(rest)).empty();
  }
  if (!prefixed || contains(text, '\0')) return read_dumps(text);

  std::map<std::string, LabelledText> streams;
  std::vector<const LabelledText*> in_order;
  int number = 0;
  for (Fields lines{text, '\n'}; !lines.done(); ++number) {
    const std::string_view line = lines.next();
    const std::string label = label_of_line(line);
    const std::string_view rest = without_log_prefix(line);
    if (std::none_of(rest.begin(), rest.end(), is_upper) ||
        (streams.size() >= most_dumps && streams.count(label) == 0))
      continue;
    LabelledText& stream = streams[label];
    if (stream.lines.empty()) in_order.push_back(&stream);
    stream.text.append(rest).push_back('\n');
    stream.lines.push_back(
        {number + 1, static_cast<int>(count_characters(line.substr(0, line.size() - rest.size()))) + 1, 0});
  }
  std::vector<Dump> dumps;
  for (const LabelledText* stream : in_order) {
    for (Dump& dump : read_dumps(stream->text)) {
      for (auto& entry : DumpAccess::entries(dump)) {
        if (entry.stated.where.line == 0) continue;
        const Position start = stream->lines[static_cast<std::size_t>(entry.stated.where.line) - 1];
        entry.stated.where = {start.line, start.column + entry.stated.where.column - 1,
                              entry.stated.where.length};
      }
      if (dumps.size() < most_dumps) dumps.push_back(std::move(dump));
    }
  }
  return dumps;
}

}  // namespace

void add_environment(ProcessEnvironment environment, FileReading& file) {
  const Dump& dump = environment.variables;
  const bool has_slice = environment.workers.slice != npos;
  if (!has_slice && !DumpAccess::first_tpu_variable(dump) &&
      DumpAccess::find(dump, "ACCELERATOR_TYPE").absent())
    return;
  environment.id = has_slice ? environment.workers.slice : file.facts.new_statement(true);
  file.facts.add(file.facts.environments, std::move(environment));
}

void read_settings_in(const SourceText& input, FileReading& file) {
  std::vector<StatedText> values;
  for (Fields lines{input.text(), '\n'}; !lines.done();) {
    std::string_view line = trim(lines.next());
    strip_export(line);
    const std::string_view name = leading_name(line);
    if (name == "PATH" || name == "SHLVL") return;  // A process has printed this.
    line = trim(line.substr(name.size()));
    if (!strip_prefix(line, "=")) continue;
    line = trim(line.substr(0, line.find(" #")));
    if (line.size() > 2 && line.front() == line.back() && contains("\"'", line[0]))
      line = line.substr(1, line.size() - 2);
    if (line.size() < 40 && std::any_of(line.begin(), line.end(), is_digit))
      values.push_back({line, name, input.locate(line)});
  }
  // The variables of the runtime have rules of their own, which know no image.
  const auto is_image = [](const StatedText& value) { return looks_like_runtime_version(*value); };
  if (file.facts.environments.empty() || std::any_of(values.begin(), values.end(), is_image))
    infer_from_foreign_keys(values, file);
}

void read_dumps_in(const SourceText& input, FileReading& file) {
  for (Dump& dump : read_prefixed_dumps(input.text())) {
    for (auto& entry : DumpAccess::entries(dump)) entry.stated.where = input.locate(entry.stated.where);
    add_environment({std::move(dump), ProcessEnvironment::Completeness::whole}, file);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
