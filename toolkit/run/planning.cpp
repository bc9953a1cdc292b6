#include "run/planning.hpp"

#include <algorithm>
#include <deque>

#include "check/read/terraform/definitions.hpp"
#include "platform/files.hpp"
#include "run/walk.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string identity_of(const std::string& path) {
  const std::string real = real_path(path);
  return real.empty() ? path : real;
}

/// Finds the uses that a run has not come across, because a file says nothing of TPUs or was not named.
class OtherUsers {
 public:
  OtherUsers(const std::vector<Proposals>& groups, const InputFiles& files) {
    for (InputFile* file : files) {
      read_[identity_of(file->path)] = file;
      for (std::size_t id = 1; id < file->sources->all().size(); ++id)
        sourced_.insert(identity_of(file->sources->all()[id]->path));
    }
    std::set<const SourceFile*> seen;
    for (const Proposals& group : groups) {
      for (const Proposal& proposal : group) {
        const auto& source = proposal.sources->all()[static_cast<std::size_t>(proposal.value->where.file)];
        if (proposal.changes() && seen.insert(source.get()).second && has_variables(*source))
          targets_[std::string{base_name(source->path)}].try_emplace(identity_of(source->path), source);
      }
    }
  }

  void search(Root& root) {
    if (targets_.empty()) return;
    const std::string& folder = root.references.root;
    if (root.is_walked)
      return walk_folder(folder.empty() ? "." : folder, {},
                         [&](const std::string& path, const auto& /*error*/) { visit(path, root); });
    for (const std::string& name : root.references.list(folder)) visit(folder + name, root);
  }

  std::deque<InputFile> others;

 private:
  static bool has_variables(const SourceFile& source) {
    const Language language = language_of_file(source.text, source.path);
    return language == Language::shell || language == Language::environment || language == Language::make;
  }

  /// Whether others name it for its variables, and not to run it.
  [[nodiscard]] bool holds_settings(const std::string& identity) const {
    const auto file = read_.find(identity);
    return sourced_.count(identity) != 0 || ends_with(identity, ".mk") ||
           (file != read_.end() && file->second->places.commands.empty());
  }

  void visit(const std::string& path, Root& root) {
    constexpr std::size_t largest_script = 1 << 20;
    const auto source = size_of_file(path) <= largest_script && !ends_with(path, "ignore")
                            ? root.references.open(path)
                            : nullptr;
    const std::string_view text = source ? std::string_view{source->text} : "";
    std::set<std::string_view> seen;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      for (end = start; end < text.size() && (is_word_char(text[end]) || contains(".-", text[end]));) ++end;
      const auto named = targets_.find(text.substr(start, end - start));
      if (named != targets_.end() && seen.insert(named->first).second)
        add_mention(reading_of(*source, root), {start, end}, named->first);
    }
  }

  InputFile& reading_of(const SourceFile& source, Root& root) {
    InputFile*& file = read_[identity_of(source.path)];
    if (file != nullptr) return *file;
    file = &others.emplace_back(source.path, "");
    file->references = &root.references;
    file->language = language_of_file(source.text, source.path);
    file->set_text(source.text);
    read_facts(*file);
    return *file;
  }

  /// A file that names one of settings, where no reader saw it read that, may use any of them.
  void add_mention(InputFile& file, Span at, const std::string& name) {
    const auto has_name = [&](const auto& source) { return base_name(source->path) == name; };
    if (file.language == Language::markdown ||
        std::any_of(file.sources->all().begin(), file.sources->all().end(), has_name))
      return;
    if (!escaped_.insert(name).second) return;
    for (const auto& [identity, target] : targets_.at(name)) {
      if (holds_settings(identity))
        file.uses.add({{0, npos, file.sources->include(target)}, at, Uses::escaping});
    }
  }

  std::map<std::string, InputFile*> read_;  ///< By their identities, as is the next.
  std::set<std::string> sourced_;
  /// The files whose variables are to change, by their names and then their identities.
  std::map<std::string, std::map<std::string, std::shared_ptr<const SourceFile>>, std::less<>> targets_;
  std::set<std::string> escaped_;
};

}  // namespace

void plan_edits(std::vector<Proposals>& groups, const InputFiles& files, Roots& roots) {
  OtherUsers users{groups, files};
  for (auto& [folder, root] : roots) users.search(root);
  std::vector<UsesInFile> all_uses;
  std::set<std::string> modules;
  for (InputFile* file : files) {
    if (file->language == Language::terraform && file->references != nullptr &&
        modules.insert(folder_of(file->path)).second)
      file->references->terraform_module(folder_of(file->path)).record_uses(*file->sources, file->uses);
    all_uses.push_back({file->sources.get(), &file->uses});
  }
  for (const InputFile& file : users.others) all_uses.push_back({file.sources.get(), &file.uses});
  edits_for(groups, all_uses, identity_of);
}

bool expects_edits(const InputFile& file) {
  const std::deque<Diagnostic>& list = file.diagnostics.list;
  return file.real_lines.empty() &&
         std::any_of(list.begin(), list.end(), [](const Diagnostic& one) { return !one.expected.empty(); });
}

void offer_edits(const InputFiles& files, Roots& roots) {
  std::vector<Proposals> groups;
  std::vector<Diagnostic*> mended;
  for (InputFile* file : files) {
    if (!expects_edits(*file)) continue;
    for (Diagnostic& one : file->diagnostics.list) {
      mended.push_back(&one);
      Proposals& group = groups.emplace_back();
      for (const Expected& value : one.expected) group.push_back({file->sources.get(), &value, value.text});
    }
  }
  if (groups.empty()) return;
  plan_edits(groups, files, roots);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    std::vector<Edit>& edits = mended[i]->edits;
    for (const Proposal& proposal : groups[i]) {
      const auto is_same = [&](const Edit& edit) {
        return edit.begin == proposal.edit->begin && edit.file == proposal.edit->file;
      };
      if (proposal.edit && std::none_of(edits.begin(), edits.end(), is_same)) edits.push_back(*proposal.edit);
    }
    std::sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) { return a.begin < b.begin; });
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
