#include "check/shell/script.hpp"

#include <algorithm>

#include "check/rules/hardware.hpp"

namespace tputopo::detail {
namespace {

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

class ScriptCheck {
 public:
  ScriptCheck(const Passage& script, const Setting& setting, FileCheck& file)
      : script_(script),
        setting_(setting),
        file_(file),
        state_(file.defaults, file.expansion_budget, file.name) {
    for (const auto& [name, value] : setting.variables) {
      state_.spend(sizeof(ShellValue) + name.size() + value.size());
      state_.assign(name, {{value}});
    }
    if (!setting.target && file.supplied && !setting.in_container) target_ = Target{{*file.supplied}};
  }

  void run() {
    const Findings::Mark start = file_.findings.mark();
    read_shell(script_, state_, [&](const ShellCommand& command) { visit(command); });
    // A script that orders hardware exports its variables for itself, not for the runtime.
    if (!provisions_) check_exports({});
    if (!file_.findings.judged_since(start) && !setting_.in_container) check_named_values();
  }

 private:
  void visit(const ShellCommand& command) {
    const std::string_view program = base_name(command.words[0].text);
    if (program == "set" && command.words.size() > 1)
      exports_all_ = exports_all_ || contains(command.words[1].text, 'a');
    for (const ShellWord& body : command.here_documents) check_here_document(body, program);
    if (is_among(program, "echo,printf,log,info,warn,unset,:,[,test")) return;
    const Invocation call{command, script_, state_, file_};
    if (check_gcloud(call) || check_xpk(call) || is_among(program, "kubectl,helm,terraform,envsubst")) {
      provisions_ = true;
      return;
    }
    runs_commands_ = runs_commands_ || program != "set";
    for (std::size_t i = 0; i + 2 < command.words.size(); ++i) {
      if (!is_among(base_name(command.words[i].text), "sh,bash,zsh,dash")) continue;
      // Other options may come first, as in `bash -e -c`.
      std::size_t flag = i + 1;
      while (flag + 2 < command.words.size() && starts_with(command.words[flag].text, "-") &&
             !contains(command.words[flag].text, 'c'))
        ++flag;
      if (!starts_with(command.words[flag].text, "-") || !contains(command.words[flag].text, 'c')) {
        i = flag - 1;
        continue;
      }
      const std::size_t body =
          std::min(flag + (command.words[flag + 1].text == "--" ? 2 : 1), command.words.size() - 1);
      return check_quoted_script(command.words[body].text, call.tail(command.words[body], 0, {}).where,
                                 i == 0 || program == "env" ? setting_of_child(command) : setting_, file_);
    }
    check_program(call, target_, setting_.has_unseen_variables);
    if (starts_with(program, "python") || is_among(program, "exec,torchrun,accelerate,vllm,ray,uv,nohup,env"))
      check_exports(command);
  }

  /// A shell that `command` starts gets the exported variables, and the command's own.
  Setting setting_of_child(const ShellCommand& command) {
    Setting child = setting_;
    state_.for_each([&](std::string_view name, const ShellValue& value) {
      state_.spend(sizeof(ShellValue));
      if (!value.exported || value.items.size() != 1) return;
      child.variables.emplace_back(name,
                                   state_.find(name) != nullptr ? value.items[0] : std::string{unknown_word});
    });
    for (const auto& [name, value] : command.own_variables) {
      if (value.items.size() == 1) child.variables.emplace_back(name, value.items[0]);
    }
    return child;
  }

  void check_here_document(const ShellWord& body, std::string_view program) {
    if (is_among(program, ":,true,false,sed,awk")) return;  // A comment, or text that is yet to change.
    std::string text;
    for (const char& c : body.text)
      text += c == unknown_text ? std::string_view{"$_"} : std::string_view{&c, 1};
    Kind kind = is_among(program, "sh,bash,ssh") ? Kind::shell : kind_of_file(text, {});
    if (starts_with(program, "python") ||
        (kind != Kind::shell && kind != Kind::yaml && kind != Kind::terraform))
      return;
    check_inner_passage(Passage{text, script_.origin_at(body.offset)}, kind, file_);
  }

  /// The environment that `command` gets, unless it has been checked already.
  void check_exports(const ShellCommand& command) {
    if (setting_.in_container) return;
    const Invocation call{command, script_, state_, file_};
    Dump dump;
    std::string fingerprint;
    bool only_names = true;
    for (const std::string_view name : checked_variables) {
      const ShellValue* value = call.variable(name);
      if (value == nullptr && state_.was_assigned(name)) dump.set_unknown(name);
      if (value == nullptr || value->items.empty()) continue;
      // What a shell inherits is checked where it is set, and only there is it whole.
      if (value->where.line == 0 && !value->exported) {
        dump.set_unknown(name);
        continue;
      }
      if (value == state_.find(name) && !value->exported && !exports_all_ && runs_commands_) continue;
      const std::string& text = value->items[0];
      dump.set(name, contains(text, unknown_text) ? "$" : text, value->where);
      state_.spend(text.size());
      fingerprint += concat({name, "=", text, "\n"});
      only_names = only_names && (ends_with(name, "ACCELERATOR_TYPE") || ends_with(name, "TOPOLOGY") ||
                                  !contains(name, '_'));
    }
    // Scripts use the names of a slice for their own ends, so those alone are no environment.
    if (!only_names && std::exchange(last_environment_, fingerprint) != fingerprint)
      check_dump(dump, Completeness::whole, file_);
  }

  /// What the script sets for a later command or a reader, which may yet be overridden.
  void check_named_values() {
    std::vector<StatedText> values;
    state_.for_each([&](std::string_view name, const ShellValue& value) {
      if (value.items.size() == 1 && value.where.line != 0)
        values.push_back({value.items[0], name, value.where});
    });
    if (!values.empty() && file_.defaults.trust()) check_loose_values(values, file_);
  }

  const Passage& script_;
  const Setting& setting_;
  FileCheck& file_;
  ShellState state_;
  std::optional<Target> target_ = setting_.target;
  std::string last_environment_;
  bool provisions_ = false;
  bool runs_commands_ = false;
  bool exports_all_ = false;
};

}  // namespace

void check_script(const Passage& script, const Setting& setting, FileCheck& file) {
  ScriptCheck{script, setting, file}.run();
}

void check_quoted_script(std::string_view text, Position start, const Setting& setting, FileCheck& file) {
  const Nesting nesting{file};
  check_script(Passage{text, file.whole, start}, setting, file);
}

}  // namespace tputopo::detail
