#include "check/read/shell/script.hpp"

#include <algorithm>

#include "check/mentions.hpp"
#include "check/read/shell/script_environment.hpp"
#include "check/read/shell/sourced_files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Builtins and tools that take nothing from the variables that a script exports for its own ends.
constexpr std::string_view deaf_programs =
    "set,source,.,cd,pushd,popd,shift,exit,return,break,continue,true,false,read,sleep,wait,trap,command,"
    "which,"
    "mkdir,rm,cp,mv,ls,cat,tee,chmod,grep,sed,cut,tr,head,tail,date,dirname,basename,pwd,git,gsutil,curl,pip,"
    "pip3";

/// The script of `bash -e -c SCRIPT`, wherever in a command that stands; else null.
const Argument* script_among(const std::vector<Argument>& words) {
  for (std::size_t i = 0; i + 2 < words.size(); ++i) {
    if (!is_one_of(base_name(words[i].text()), shell_names)) continue;
    const ScannedOptions scanned = scan_options(words, i + 1, bash_options);
    if (scanned.find("-c") != nullptr && scanned.end < words.size()) return &words[scanned.end];
    i = scanned.end - 1;
  }
  return nullptr;
}

class ScriptReader {
 public:
  ScriptReader(const ScriptContext& setting, shell::State& state, FileReading& file)
      : setting_(setting), file_(file), state_(state) {
    visitor_.source = [this](const shell::Command& command) {
      return command.words.size() > 1 ? sourced_.open(command.words[1], command.source) : nullptr;
    };
    for (const auto& [name, value] : setting.variables) {
      file.budget.spend(sizeof(shell::Value) + name.size() + value.cost());
      state_.assign(name, {{value}, npos, value.used, /*exported=*/true});
    }
    if (hardware_.statement == npos && !setting.in_container)
      hardware_ = {file.facts.new_statement(false), /*is_supplied=*/true};
  }

  /// What was written before the offset `own_from` belongs to an earlier block of a guide.
  void run(const SourceText& script, std::size_t own_from = 0) {
    own_from_ = own_from;
    environment_ = ScriptEnvironment{setting_, own_from};
    const std::size_t stated = file_.facts.known_statements();
    visitor_.unread = [&](Span bytes, std::string_view reason) { note_unread(script, bytes, reason); };
    shell::run_script(script, file_.is_documentation ? shell::Genre::guide : shell::Genre::script, state_,
                      visitor_);
    read_end();
    if (file_.facts.known_statements() == stated && !setting_.in_container) read_named_values();
  }

  void run(std::vector<Argument> words) {
    if (!words.empty()) shell::run_words(std::move(words), file_.whole, state_, visitor_);
    read_end();
  }

 private:
  void read_end() {
    // A script that orders hardware exports its variables for itself, not for the runtime.
    if (provisions_ && !setting_.workers) return;
    if (!setting_.in_container || file_.facts.environments.size() == environments_before_)
      environment_.read_end({{}, state_, file_}, runs_commands_ || setting_.in_container);
  }

  void note_unread(const SourceText& script, Span bytes, std::string_view reason) {
    const std::string_view text = script.text().substr(bytes.begin, bytes.size());
    // A script that another one writes is shell only once its holes are filled.
    if (!file_.is_documentation && !script.piece({0, script.text().size()}).is_known())
      return file_.decline({script.piece(bytes), script},
                           "it is not shell until its variables are filled in");
    // A guide's blocks hold output, diagrams and prose too.
    const bool is_order =
        (contains(text, "gcloud ") || contains(text, "xpk") || starts_with(text, "export ")) &&
        !first_tpu_statement(text).empty();
    const bool is_output = file_.is_documentation && starts_with(trim(script.text()), "$ ") &&
                           !ends_with(script.text().substr(0, bytes.begin), "$ ") && !starts_with(text, "$ ");
    if (is_output || (!is_order && (file_.is_documentation || std::exchange(has_unread_, true) ||
                                    first_tpu_statement(script.text()).empty())))
      return;
    file_.add_problem(FormatProblem::Kind::broken_command, {reason, {}, script.locate(bytes.begin, 0)});
  }

  void visit(const shell::Command& command) {
    if (command.source.file == 0) file_.places.commands[command.source.begin] = command.source.end;
    const std::string_view program = base_name(command.words[0].text());
    for (const MappedText& body : command.here_documents) read_here_document(body, command, program);
    if (is_one_of(program, "echo,printf,log,info,warn,unset,:,[,test")) return;
    if (is_one_of(program, "cd,pushd")) sourced_.note_change_of_folder(command);
    if (program == "eval") return read_evaluated(command.words);
    if (program == "envsubst")
      state_.escape_exported(command.source, [](std::string_view /*name*/) { return false; });
    Invocation call{command, state_, file_};
    call.read_file = [&](const MappedText& path) { return sourced_.open(path, command.source); };
    if (std::any_of(std::begin(tool_readers), std::end(tool_readers),
                    [&](ToolReader* read) { return read(call); }) ||
        is_one_of(program, "kubectl,helm,terraform,envsubst")) {
      provisions_ = true;
      return;
    }
    runs_commands_ = runs_commands_ || !is_one_of(program, "set,source,.");
    if (!is_one_of(program, deaf_programs))
      state_.escape_exported(command.source,
                             [](std::string_view name) { return !checked_variable(name).empty(); });
    const std::optional<ScriptContext> container = read_docker(call, setting_, hardware_);
    if (const Argument* script = script_among(command.words)) {
      const bool is_child = is_one_of(program, shell_names) || is_one_of(program, "exec,nohup") ||
                            (setting_.in_container && !container);
      return read_quoted_script(*script,
                                container  ? *container
                                : is_child ? inner_setting(/*only_exported=*/true)
                                           : setting_,
                                file_);
    }
    if (container) read_words({}, *container, file_);
    if (!is_one_of(program, "set,cd,pip,pip3,mkdir")) ++file_.programs;
    read_program(call, hardware_, setting_.has_unseen_variables);
    if (setting_.in_container) read_visible_chips(call, setting_);
    if (!container) environment_.read_command(call, command.own_variables);
  }

  void read_evaluated(const std::vector<Argument>& words) {
    const auto matters = [](const Argument& word) {
      return starts_with(word.text(), "--") || contains(word.text(), " --") ||
             contains(word.text(), "_parallelism=");
    };
    if (std::any_of(words.begin(), words.end(), matters))
      read_joined_words(words, 1, inner_setting(/*only_exported=*/false), file_);
  }

  ScriptContext inner_setting(bool only_exported) {
    ScriptContext child = setting_;
    child.has_unseen_variables = child.has_unseen_variables || state_.has_unseen_variables();
    state_.for_each("", [&](std::string_view name, const shell::Value& value) {
      file_.budget.spend(sizeof(shell::Value));
      if ((only_exported && !value.exported) || value.items.size() != 1) return;
      file_.budget.spend(value.items[0].cost());
      child.variables[std::string{name}] = {
          state_.find(name) != nullptr ? state_.find(name)->items[0] : MappedText::unknown(value.written),
          setting_.in_container ? value.written : Span{}};
    });
    return child;
  }

  void read_here_document(const MappedText& body, const shell::Command& command, std::string_view program) {
    if (is_one_of(program, ":,true,false") || starts_with(program, "python"))
      return;  // A comment, or source code.
    const auto is_editor = [](std::string_view name) { return is_one_of(name, "sed,awk,perl,yq,jq"); };
    if (is_editor(program) || std::any_of(command.piped_to.begin(), command.piped_to.end(), is_editor))
      return file_.decline({body, file_.whole}, "a program edits it before it is used");
    if (is_one_of(program, shell_names) || program == "ssh") return read_quoted_script(body, {}, file_);
    file_.read_embedded({body, file_.whole});
  }

  /// What the script sets for a later command or a reader, which may yet be overridden.
  void read_named_values() {
    if (!file_.budget.step(state_.size())) return;
    std::vector<StatedText> values;
    state_.for_each("", [&](std::string_view name, const shell::Value& value) {
      if (value.items.size() != 1 || value.written.size() == 0 || is_before(value.written, own_from_) ||
          !value.items[0].is_known())
        return;
      // Only a short value with a digit can state a slice, and finding a position takes time.
      const std::string_view text = value.items[0].text();
      if (text.size() >= 40 || std::none_of(text.begin(), text.end(), is_digit)) return;
      const MappedText::Place place = value.items[0].place_of(0, npos);
      values.push_back({text, name, file_.whole.locate(place.is_whole ? place.span : value.written)});
    });
    infer_from_foreign_keys(values, file_);
  }

  const ScriptContext& setting_;
  FileReading& file_;
  shell::State& state_;
  SourcedFiles sourced_{file_};
  std::size_t own_from_ = 0;
  shell::Visitor visitor_{[this](const shell::Command& command) { visit(command); }};
  Hardware hardware_ = setting_.hardware;
  ScriptEnvironment environment_{setting_};
  const std::size_t environments_before_ = file_.facts.environments.size();
  bool provisions_ = false;
  bool runs_commands_ = false;
  bool has_unread_ = false;
};

}  // namespace

void add_variable(const Argument& setting, const shell::State& state, ScriptContext& to) {
  const std::string name{leading_name(setting.text())};
  if (name.empty()) {
    to.has_unseen_variables = to.workers.get_more = true;
  } else if (name != setting.text()) {
    to.variables[name] = {setting.sub(name.size() + 1), setting.used};
  } else {
    const shell::Value* own = state.find(name);
    const bool is_known = own != nullptr && own->exported && own->items.size() == 1;
    to.variables[name] = {is_known ? own->items[0] : MappedText::unknown(setting.used), setting.used};
  }
}

void read_script(const SourceText& script, const ScriptContext& setting, FileReading& file) {
  shell::State state{file.budget, file.uses};
  ScriptReader{setting, state, file}.run(script);
}

void read_next_script(const SourceText& script, shell::State& state, FileReading& file) {
  const ScriptContext setting;
  ScriptReader{setting, state, file}.run(script, script.in_file({0, 0}).begin);
}

void read_quoted_script(const MappedText& script, const ScriptContext& setting, FileReading& file) {
  const Nesting nesting{file};
  read_script({script, file.whole}, setting, file);
}

void read_joined_words(const std::vector<Argument>& words, std::size_t first, const ScriptContext& setting,
                       FileReading& file) {
  MappedText script;
  for (std::size_t i = first; i < words.size(); ++i) {
    script.append(words[i]);
    script.append(MappedText::written(" ", {words[i].used.end, words[i].used.end, words[i].used.file}));
  }
  if (first < words.size()) read_quoted_script(script, setting, file);
}

void read_words(std::vector<Argument> words, const ScriptContext& setting, FileReading& file) {
  shell::State state{file.budget, file.uses};
  ScriptReader{setting, state, file}.run(std::move(words));
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
