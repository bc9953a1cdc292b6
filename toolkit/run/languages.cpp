#include "run/languages.hpp"

#include <algorithm>
#include <optional>

#include "doctor/doctor.hpp"
#include "logs/logs.hpp"
#include "syntax/log_prefixes.hpp"
#include "syntax/options.hpp"
#include "tputopo/check/dump_reader.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool is_prompt(std::string_view line) {
  const std::string_view head = line.substr(0, std::min(line.find("$ "), line.find("# ")));
  return head.size() < line.size() && contains(head, '@') && !contains(head, ": ") && !contains(head, '"');
}

bool sets_variable(std::string_view line) {
  if (strip_export(line) || strip_word(line, "unset") || starts_with(line, "set -")) return true;
  const std::string_view name = leading_name(line);
  return !name.empty() && starts_with(trim(line.substr(name.size())), "=");
}

/// The key of a "key: value" or "key:" line; empty for any other line.
std::string_view yaml_key(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos || (colon + 1 < line.size() && !is_space(line[colon + 1]))) return {};
  const std::string_view key = trim(line.substr(0, colon));
  return contains(key, ' ') ? std::string_view{} : key;
}

/// tpu-env is YAML too, but it is pasted from terminals with other lines around it.
bool is_tpu_env_line(std::string_view line) {
  const std::string_view key = yaml_key(line);
  return !key.empty() && leading_name(key) == key && std::none_of(key.begin(), key.end(), is_lower) &&
         line.back() != ':';
}

/// No YAML has such a line unindented, so it outweighs any ssh banner or log line that was pasted above it.
bool sets_tpu_variable(std::string_view line) {
  if (line.empty() || !is_letter(line.front())) return false;
  strip_export(line);
  if (line.empty() || !is_upper(line.front())) return false;
  const std::string_view name = leading_name(line);
  const std::string_view rest = line.substr(name.size());
  const bool tpu_env = starts_with(rest, ": '") && contains(name, "ACCELERATOR_TYPE");
  return (tpu_env || starts_with(rest, "=")) && !checked_variable(name).empty();
}

bool has_device(std::string_view text) {
  for (Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view line = lines.next();
    const std::string_view content = starts_with(trim(line), "#") ? std::string_view{} : line;
    if (contains(content, "puDevice(id=") || contains(content, "(process=") ||
        contains(content, ",TPU_DEVICE,"))
      return true;
  }
  return false;
}

/// "[pod/a/main] text", which is no YAML, or srun's "0: text", which is no config.
bool has_label(std::string_view line) {
  const std::size_t close = line.find("] ");
  const bool is_bracketed = line.front() == '[' && close < line.find_first_of("\"'{[", 1) &&
                            !contains("#:", trim(line.substr(close + 1)).front());
  return is_bracketed || ((line.front() == '[' || is_digit(line.front())) && line.back() != ':' &&
                          line.back() != ']' && speaker_of(line).name);
}

std::optional<Language> language_of_line(std::string_view line) {
  if (line.empty() || line.front() == '#' || is_prompt(line) || is_tpu_env_line(line)) return std::nullopt;
  if (sets_variable(line)) return Language::environment;
  if (has_label(line)) return Language::log;
  const bool yaml = contains("{[", line.front()) || starts_with(line, "---") || starts_with(line, "- ") ||
                    line == "-" || starts_with(line, "%YAML") || !yaml_key(line).empty();
  return yaml ? std::optional{Language::yaml} : std::nullopt;
}

bool is_tpu_variable_line(std::string_view line) { return sets_tpu_variable(without_log_prefix(line)); }

bool starts_source_code(std::string_view line) {
  const bool from_import = starts_with(line, "from ") && contains(line, " import ");
  return from_import || starts_with(line, "import ") || starts_with(line, "#include ") ||
         starts_with(line, "package ") ||
         ((starts_with(line, "def ") || starts_with(line, "class ") || starts_with(line, "func ")) &&
          contains(line, '('));
}

bool starts_terraform_block(std::string_view line) {
  const bool named =
      strip_word(line, "resource") || strip_word(line, "module") || strip_word(line, "variable");
  return (named && starts_with(line, "\"") && contains(line, '{')) || starts_with(line, "locals {");
}

/// A command that only a script has, as opposed to the one above a pasted dump.
bool is_script_line(std::string_view line) {
  if (!contains(line, "gcloud ") && !contains(line, "xpk") && !contains(line, "<<") &&
      !contains(line, "python"))
    return false;
  if (line.size() > 2 && is_upper(line[0]) && is_lower(line[1]) && trim(line).back() == '.')
    return false;  // A sentence.
  return contains(line, " create") || contains(line, "<<") || contains(line, "_parallelism=") ||
         contains(line, "compile_topology=");
}

bool is_not_assignment(std::string_view line) {
  line = trim(line);
  return !line.empty() && line.front() != '#' && !sets_variable(line);
}

bool any_line(std::string_view text, bool (*test)(std::string_view)) {
  for (Fields lines{text, '\n'}; !lines.done();) {
    if (test(lines.next())) return true;
  }
  return false;
}

/// What the first line that tells anything says.
std::optional<Language> language_of_start(std::string_view text) {
  bool tpu_env = false;
  for (Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view line = trim(lines.next());
    if (is_script_line(line) && yaml_key(line).empty() && !contains("#-{[", line.front()))
      return Language::shell;
    if (const std::optional<Language> kind = language_of_line(line)) return *kind;
    tpu_env = tpu_env || is_tpu_env_line(line);
  }
  return tpu_env ? std::optional{Language::environment} : std::nullopt;
}

Language language_of_content(std::string_view text, bool named_yaml) {
  const std::optional<Language> start = language_of_start(text);
  if (!named_yaml && start != Language::yaml) {
    if (any_line(text, starts_terraform_block)) return Language::terraform;
    if (any_line(text, starts_source_code) && !contains(text, "<<") && !has_device(text) &&
        !any_line(text, sets_tpu_variable))
      return Language::source;
    if (any_line(text, is_script_line) && !contains(text, "\nPATH=") && !has_startup_error(text))
      return Language::shell;
  }
  if (any_line(text, sets_tpu_variable) ||
      (!named_yaml && !contains(text, "apiVersion") && any_line(text, is_tpu_variable_line)))
    return Language::environment;
  // A manifest may quote a listing or an error in a command.
  if (!contains(text, "apiVersion") && (has_device(text) || (!named_yaml && has_startup_error(text))))
    return start == Language::environment ? *start : Language::log;
  return start.value_or(named_yaml ? Language::yaml : Language::log);
}

struct NamedLanguage {
  Language language;
  std::string_view names;  ///< The endings of files, and the labels of fences.
};

constexpr NamedLanguage named_languages[] = {
    {Language::yaml, "yaml,yml,json,jsonl"},
    {Language::shell, "sh,bash,zsh,ksh,sbatch,slurm,shell,console,shell-session"},
    {Language::terraform, "tf,tfvars,hcl,terraform"},
    {Language::markdown, "md,markdown,mdx"},
    {Language::make, "mk,make,makefile,gnumakefile"},
    {Language::notebook, "ipynb"},
    {Language::dockerfile, "dockerfile,containerfile"},
    {Language::log, "log,out,err"},
    {Language::source,
     "py,pyi,python,python3,go,c,h,cc,cpp,hpp,c++,cu,rs,rust,java,kt,scala,js,jsx,ts,tsx,javascript,"
     "typescript,"
     "rb,pl,lua,jl,r,proto,bzl,bazel,jsonnet,libsonnet,gin,toml,html,css,svg,xml,sql,mermaid,dot,cmake,diff,"
     "patch,rst,tex"},
};

/// By the program on a "#!" line, which `env` may only look up.
Language language_of_interpreter(std::string_view line) {
  for (line = trim(line); !line.empty();) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    line = trim(line.substr(word.size()));
    if (is_one_of(base_name(word), "env,busybox") || word[0] == '-' || contains(word, '=')) continue;
    if (is_one_of(base_name(word), shell_names)) return Language::shell;
    return base_name(word) == "make" ? Language::make : Language::source;
  }
  return Language::source;
}

/// Files of the others are often something else, so their content has a say.
bool is_settled_by_name(std::optional<Language> named) {
  return named && named != Language::yaml && named != Language::shell && named != Language::log;
}

/// A line of an env file that only a shell can give its meaning.
bool needs_shell(std::string_view line) {
  line = trim(line);
  for (const std::string_view keyword : {"if", "case", "for", "while", "source", "."}) {
    if (strip_word(line, keyword) && !starts_with(line, "=")) return true;
  }
  strip_export(line);
  return !checked_variable(leading_name(line)).empty() && contains(line, '$') && !contains(line, "$'");
}

/// What a program has printed stays a dump, whatever its values hold.
bool is_env_script(std::string_view text) {
  const bool is_printed =
      contains(text, "\nPATH=") || contains(text, "declare -x") || contains(text, "BASH_FUNC_");
  const auto sets_indented = [](std::string_view line) { return sets_tpu_variable(trim(line)); };
  return !is_printed && any_line(text, sets_indented) && any_line(text, needs_shell) &&
         !has_startup_error(text) && !has_device(text);
}

}  // namespace

std::optional<Language> language_named(std::string_view name) {
  for (const NamedLanguage& row : named_languages) {
    if (is_one_of_any_case(name, row.names)) return row.language;
  }
  return std::nullopt;
}

bool has_log_ending(std::string_view path) {
  // A text file with a number in its name may be anything.
  const auto names_worker = [&] {
    const std::optional<WorkerName> worker = worker_of_file(path);
    return worker && !contains(worker->numbered, '-');
  };
  return ends_with(path, ".log") || ends_with(path, ".out") || ends_with(path, ".err") ||
         contains(path, ".log.") || (ends_with(path, ".txt") && names_worker());
}

bool is_named_as_log(std::string_view path) {
  return has_log_ending(path) || has_word(path, "log") || ends_with(path, ".txt");
}

Language language_of_file(std::string_view text, std::string_view name) {
  if (contains(text, '\0')) {
    const std::string_view first = text.substr(0, text.find('\0'));
    const std::string_view variable = first.substr(0, first.find('='));
    const bool records = variable.size() < first.size() && is_utf8(variable) &&
                         std::none_of(variable.begin(), variable.end(), is_control);
    // A machine that dies leaves a run of NULs in its logs.
    const bool is_log =
        has_log_ending(name) && is_utf8(text) && text.substr(first.size(), 2).find_first_not_of('\0') == npos;
    return records ? Language::environment : is_log ? Language::log : Language::binary;
  }
  if (ends_with(name, ".tf.json") || ends_with(name, ".tfvars.json")) strip_suffix(name, ".json");
  std::optional<Language> named = language_named(name.substr(name.find_last_of("./") + 1));
  if (!named && starts_with(base_name(name), "Dockerfile")) named = Language::dockerfile;
  if (!named && has_log_ending(name)) named = Language::log;
  const bool named_yaml = named == Language::yaml;
  if (is_settled_by_name(named)) return *named;
  if (starts_with(text, "#!")) return language_of_interpreter(text.substr(2, text.find('\n') - 2));
  // What `tputopo env` writes is read as it would be with any other name.
  if (named == Language::shell)
    return any_line(text, is_not_assignment) || contains(text, '$') || !any_line(text, sets_tpu_variable)
               ? Language::shell
               : Language::environment;
  if (find_snapshot(text) != npos) return Language::snapshots;
  // A log quotes commands, code and manifests. It may still be a saved manifest, or the JSON of `env`.
  if (named == Language::log) {
    const std::optional<Language> start = language_of_start(text);
    if (start == Language::yaml && !has_startup_error(text) &&
        (contains(text, "apiVersion") || (starts_with(text, "{") && contains(text, "\"TPU_"))))
      return Language::yaml;
    return start == Language::environment || any_line(text, is_tpu_variable_line) ? Language::environment
                                                                                  : Language::log;
  }
  if (!named_yaml && (starts_with(text, "```") || contains(text, "\n```"))) return Language::markdown;
  const Language kind = language_of_content(text, named_yaml);
  return kind == Language::environment && is_env_script(text) ? Language::shell : kind;
}

Language language_of_fence(std::string_view text, std::string_view label) {
  const std::optional<Language> labelled = language_named(label);
  if (is_settled_by_name(labelled) && labelled != Language::markdown) return *labelled;
  const bool named = labelled == Language::shell;
  const Language kind =
      contains(text, '\0') ? Language::binary : language_of_content(text, labelled == Language::yaml);
  // People mark output and manifests as shell too, and write commands with no mark.
  const bool is_output = kind == Language::log && (has_device(text) || has_startup_error(text));
  const bool is_manifest = kind == Language::yaml && (!named || starts_with(trim(text), "apiVersion"));
  if (is_output || is_manifest || kind == Language::terraform || kind == Language::binary ||
      (kind == Language::source && !named))
    return kind;
  return kind == Language::environment && !named && !contains(text, "export ") ? kind : Language::shell;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
