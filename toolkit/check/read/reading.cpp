#include "check/read/reading.hpp"

#include "check/mentions.hpp"
#include "check/read/shell/script.hpp"
#include "syntax/log_prefixes.hpp"
#include "syntax/markdown.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void read_environments(const SourceText& input, FileReading& file) {
  for (Dump& dump : read_prefixed_dumps(input.text())) {
    for (auto& entry : DumpAccess::entries(dump)) entry.stated.where = input.locate(entry.stated.where);
    add_environment({std::move(dump), ProcessEnvironment::Completeness::whole}, file);
  }
}

void read_markdown(const SourceText& input, FileReading& file) {
  file.is_documentation = true;
  shell::State state{file.budget};
  read_fences(input, [&](const MappedText& block, std::string_view label) {
    const Language language = language_of_fence(block.text(), label);
    if (language != Language::shell) return read_inner_text({block, input}, language, file);
    const Nesting nesting{file};
    read_next_script({block, input}, state, file);
  });
}

}  // namespace

void add_environment(ProcessEnvironment environment, FileReading& file) {
  const Dump& dump = environment.variables;
  if (!DumpAccess::first_tpu_variable(dump) && DumpAccess::find(dump, "ACCELERATOR_TYPE").absent()) return;
  environment.id = file.facts.new_statement(true);
  file.facts.add(file.facts.environments, std::move(environment));
}

void read_text(const SourceText& input, Language language, FileReading& file) {
  const StatementId first = file.facts.statements();
  if (language == Language::environment) read_environments(input, file);
  if (language == Language::environment || language == Language::log) {
    if (!file.is_documentation)
      read_log(input, language == Language::log, file);  // A guide quotes errors on purpose.
    read_libtpu_summaries(input, file);
    read_listing(input, first, file);
  }
  // Cloud Logging saves its entries as JSON or YAML.
  if (language == Language::yaml && !file.is_documentation && contains(input.text(), "textPayload"))
    read_log(input, false, file);
  if (language == Language::yaml) read_configs(input, file);
  if (language == Language::shell) read_script(input, {}, file);
  if (language == Language::terraform) read_terraform(input, file);
  if (language == Language::markdown) read_markdown(input, file);
  if (language == Language::make) read_makefile(input, file);
  if (language == Language::notebook) read_notebook(input, file);
  if (language == Language::snapshots) read_host_snapshots(input, file);
}

void read_inner_text(const SourceText& input, Language language, FileReading& file) {
  const Nesting nesting{file};
  try {
    read_text(input, language, file);
  } catch (const SyntaxError& error) {
    if (!first_tpu_statement(input.text()).empty())
      file.add_problem(FormatProblem::Kind::broken_block, {error.what(), {}, input.locate(0, 0)});
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
