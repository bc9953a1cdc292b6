// Which readers a language has.
#include "check/mentions.hpp"
#include "check/read/shell/script.hpp"
#include "logs/logs.hpp"
#include "run/inputs.hpp"
#include "syntax/markdown.hpp"
#include "syntax/yaml.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

class FileReader {
 public:
  explicit FileReader(InputFile& file) : file_(file) {}

  void read(const SourceText& input, Language language) {
    const StatementId first = file_.facts.statements();
    const bool has_messages = !reading_.is_documentation;  // A guide quotes errors on purpose.
    if (language == Language::environment) read_dumps_in(input, reading_);
    if (language == Language::environment && reading_.depth == 0 && !is_named_as_log(file_.path))
      read_settings_in(input, reading_);
    if (language == Language::dockerfile) read_dockerfile(input, reading_);
    if (language == Language::environment || language == Language::log) {
      // A worker's log that prints its variables, or a line such as "WARNING: ...", still shows that it ran.
      const bool is_log = language == Language::log || (reading_.depth == 0 && has_log_ending(file_.path));
      if (has_messages && file_.real_lines.empty()) read_messages(input, is_log, reading_, file_.logs);
      read_libtpu_summaries(input, file_.logs, reading_);
      read_listing(input, first, reading_, file_.logs);
    }
    if (language == Language::yaml) read_configs(input, reading_);
    if (language == Language::shell) read_script(input, {}, reading_);
    if (language == Language::terraform) read_terraform(input, reading_);
    if (language == Language::markdown) read_markdown(input);
    if (language == Language::make) read_makefile(input, reading_);
    if (language == Language::notebook) read_notebook(input, reading_);
    if (language == Language::snapshots) read_host_snapshots(input, reading_, file_.hosts);
  }

 private:
  /// A text inside the file is only a problem of form if it is broken.
  void read_inner(const SourceText& input, Language language) {
    const Nesting nesting{reading_};
    try {
      read(input, language);
    } catch (const SyntaxError& error) {
      if (!first_tpu_statement(input.text()).empty())
        reading_.add_problem(FormatProblem::Kind::broken_block, {error.what(), {}, input.locate(0, 0)});
    }
  }

  void read_markdown(const SourceText& input) {
    reading_.is_documentation = true;
    shell::State state{reading_.budget, reading_.uses};
    read_fences(input, [&](const MappedText& block, std::string_view label) {
      const Language language = language_of_fence(block.text(), label);
      if (language != Language::shell) return read_inner({block, input}, language);
      const Nesting nesting{reading_};
      read_next_script({block, input}, state, reading_);
    });
  }

  void read_embedded(const SourceText& input) {
    const Language language = language_of_file(input.text(), {});
    if (language == Language::shell || language == Language::yaml || language == Language::terraform)
      read_inner(input, language);
  }

  InputFile& file_;
  const std::string name_ = display_name(file_.path);
  FileReading reading_{*file_.sources,
                       name_,
                       file_.facts,
                       file_.places,
                       file_.uses,
                       file_.references,
                       [this](const SourceText& input) { read_embedded(input); }};
};

}  // namespace

void read_facts(InputFile& file) {
  try {
    if (file.language == Language::binary) refuse_binary(display_name(file.path));
    FileReader{file}.read(file.sources->whole(), file.language);
  } catch (const YamlIsAbsent& failure) {
    file.error = failure.error;
    // That must not pass for a check.
    if (!first_tpu_statement(file.sources->checked().text).empty()) file.is_found = false;
  } catch (const BrokenManifest& failure) {
    file.error = failure.error;
    file.is_broken_manifest = ends_with(file.path, ".yaml") || ends_with(file.path, ".yml");
  } catch (const Failure& failure) {
    file.error = failure.error;
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
