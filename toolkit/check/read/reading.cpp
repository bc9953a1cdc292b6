#include "check/read/reading.hpp"

#include "check/mentions.hpp"
#include "check/read/shell/script.hpp"
#include "syntax/log_prefixes.hpp"
#include "syntax/markdown.hpp"

namespace tputopo::detail {
namespace {

void check_environments(const Passage& passage, FileCheck& file) {
  for (Dump& dump : read_prefixed_dumps(passage.text())) {
    for (auto& entry : DumpAccess::entries(dump)) entry.where = passage.locate(entry.where);
    check_dump(dump, Completeness::whole, file);
  }
}

void check_markdown(const Passage& passage, FileCheck& file) {
  file.is_guide = true;
  read_fences(passage, [&](const Mapped& block, std::string_view language) {
    check_inner_passage({block, passage}, kind_of_fence(block.text(), language), file);
    file.environment_slice.reset();
    std::exchange(file.inventory, {}).check(file.findings);
  });
}

}  // namespace

void check_dump(const Dump& dump, Completeness completeness, FileCheck& file) {
  const bool whole = completeness == Completeness::whole;
  const EnvironmentFacts facts =
      whole ? check_environment(dump, file.supplied, file.findings)
            : EnvironmentFacts::read(dump, file.supplied, Parts::allowed, file.findings);
  if (!whole) check_stated_variables(facts, file.findings);
  const bool of_whole_slice =
      facts.known && facts.known->generation_known && facts.grid() && facts.own_chips() &&
      facts.grid()->product() * facts.own_chips()->product() == facts.known->slice.chips();
  if (of_whole_slice) file.environment_slice = facts.known->slice;
  if (!facts.about_tpus()) return;
  const Maybe<Position> first = DumpAccess::first_tpu_variable(dump);
  const std::size_t statement = file.statements.add(
      facts.known, facts.accelerator.otherwise({std::nullopt, {}, first ? *first : Position{}}));
  file.statements.note(statement, Aspect::name, facts.accelerator);
  file.statements.note(statement, Aspect::environment, true);
  if (file.job == nullptr) return;
  file.job->add(
      facts,
      file.environments++ == 0 || !first ? std::string{file.name} : concat({file.name, ":", first->line}),
      file.findings);
}

void check_passage(const Passage& passage, Kind kind, FileCheck& file) {
  if (kind == Kind::environment) check_environments(passage, file);
  if (kind == Kind::environment || kind == Kind::log) {
    check_libtpu_summaries(passage, file);
    check_listing(passage, file);
    if (!file.is_guide) check_log(passage, file.findings);  // A guide quotes errors on purpose.
  }
  // Cloud Logging saves its entries as JSON or YAML.
  if (kind == Kind::yaml && !file.is_guide && contains(passage.text(), "textPayload"))
    check_log(passage, file.findings);
  if (kind == Kind::yaml) check_yaml(passage, file);
  if (kind == Kind::shell) check_script(passage, {}, file);
  if (kind == Kind::terraform) check_terraform(passage, file);
  if (kind == Kind::markdown) check_markdown(passage, file);
}

void check_inner_passage(const Passage& passage, Kind kind, FileCheck& file) {
  const Nesting nesting{file};
  try {
    check_passage(passage, kind, file);
  } catch (const SyntaxError& error) {
    if (!first_tpu_statement(passage.text()).empty()) {
      file.findings.add(Severity::note, Code::unreadable, passage.locate(0, 0), {"this block mentions TPUs"},
                        {error.what()}, {"check the whole file that it is taken from"});
    }
  }
}

}  // namespace tputopo::detail
