// Faults in how a file is written, and text that was not read.
#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void report_problem(FormatProblem::Kind kind, const StatedText& text, Findings& findings) {
  const Position where = text.where;
  switch (kind) {
    case FormatProblem::Kind::no_number:
      read_number(text, findings);
      return;
    case FormatProblem::Kind::quoted_count:
      return findings.error(Code::wrong_type, where, {text.name, " is the string \"", *text, "\""},
                            {"Kubernetes takes only a number here"}, {"remove the quotes"});
    case FormatProblem::Kind::unquoted_value:
      return findings.error(Code::wrong_type, where,
                            {"the value of ", Quoted{*text}, " is a number or a boolean, having no quotes"},
                            {"Kubernetes takes only a string here"}, {"put it in double quotes"});
    case FormatProblem::Kind::repeated_key:
      return findings.warning(
          Code::duplicate_key, where, {*text, " is set again here"},
          {"a key should stand once; this value wins, and strict validation rejects the file"},
          {"remove one of them"});
    case FormatProblem::Kind::misspelt_kind:
      return findings.error(Code::invalid_value, where, {describe(text)},
                            {"Kubernetes takes only the exact name of a kind"},
                            {"spell it as in JobSet or Job"});
    case FormatProblem::Kind::repeated_address:
      return findings.error(Code::duplicate_host, where, {text.name, " repeats ", Quoted{*text}},
                            {"each worker is a host of its own"}, {"describe the TPU again"});
    case FormatProblem::Kind::foreign_resource:
      return findings.warning(
          Code::invalid_value, where, {"this pod selects TPU nodes and asks for ", Quoted{*text}},
          {"those nodes offer only google.com/tpu, so it stays pending"}, {"ask for google.com/tpu"});
    case FormatProblem::Kind::unrendered:
      return findings.incomplete(where, {"this is a template"}, {"it is not all YAML until it is rendered"},
                                 {"check the rendered file, as in `helm template . | tputopo check -`"});
    case FormatProblem::Kind::no_workload:
      return findings.incomplete(where, {"this mentions TPUs"},
                                 {"it has no pod with both a topology and a number of chips"},
                                 {"check the rendered workload"});
    case FormatProblem::Kind::declined:
      return findings.incomplete(where, {"this text mentions TPUs"}, {"it was not read, because ", *text},
                                 {"check the text that is finally used"});
    case FormatProblem::Kind::broken_block:
      return findings.add(Severity::note, Code::unreadable, where, {"this block mentions TPUs"}, {*text},
                          {"check the whole file that it is taken from"});
    case FormatProblem::Kind::broken_command:
      return findings.add(Severity::note, Code::unreadable, where, {"a command starts here"},
                          {"it is not valid shell: ", *text, ", so it was not read"},
                          {"repair it; `bash -n` shows the same fault"});
  }
}

}  // namespace

void check_format_problems(const Facts& facts, RuleContext& context) {
  for (const FormatProblem& problem : facts.format_problems) {
    if (!problem.text.is_unknown) report_problem(problem.kind, problem.text, context.findings);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
