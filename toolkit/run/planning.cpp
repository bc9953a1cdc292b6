#include "run/planning.hpp"

#include <algorithm>
#include <deque>

#include "check/read/terraform/definitions.hpp"
#include "platform/files.hpp"
#include "run/heirs.hpp"
#include "run/walk.hpp"
#include "run/write_rights.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Finds the uses that a run has not come across, because a file says nothing of TPUs or was not named.
class OtherUsers {
 public:
  OtherUsers(std::vector<Proposals>& groups, const InputFiles& files) : heirs_(groups) {
    for (InputFile* file : files) {
      read_[identity_of(file->path)] = file;
      for (std::size_t id = 1; id < file->sources->all().size(); ++id)
        sourced_.insert(identity_of(file->sources->all()[id]->path));
    }
    std::set<const SourceFile*> seen;
    for (const Proposals& group : groups) {
      for (const Proposal& proposal : group) {
        const auto& source = proposal.sources->all()[static_cast<std::size_t>(proposal.value->where.file)];
        if (!proposal.changes() || !seen.insert(source.get()).second) continue;
        folders_.insert(folder_of(source->path));
        if (has_variables(*source))
          targets_[std::string{base_name(source->path)}].try_emplace(identity_of(source->path), source);
      }
    }
  }

  void search(Root& root) {
    if (!heirs_.has_targets()) return;
    const std::string& folder = root.references.root;
    std::set<std::string> paths;
    if (root.is_walked)
      walk_folder(folder.empty() ? "." : folder, {},
                  [&](const std::string& path, const auto& /*error*/) { paths.insert(path); });
    // Settings with secrets in them are often hidden from git, but they stand beside what they are for.
    for (const std::string& near : folders_) {
      if (!starts_with(near, folder) || (!root.is_walked && near != folder)) continue;
      for (const std::string& name : root.references.list(near)) paths.insert(near + name);
    }
    for (const std::string& path : paths) visit(path, root);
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
    if (!source) return;
    std::set<std::string_view> seen;
    for (std::string_view rest = source->text; !targets_.empty() && !rest.empty();) {
      const std::string_view word = next_word(rest, ".-");
      const std::size_t start = offset_in(source->text, word);
      if (const auto named = targets_.find(word); named != targets_.end() && seen.insert(word).second)
        add_mention(reading_of(*source, root), {start, start + word.size()}, named->first);
    }
    if (language_named(path.substr(path.rfind('.') + 1)) != Language::source)
      heirs_.visit(*source, root.references, [&]() -> const InputFile& { return reading_of(*source, root); });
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
  std::set<std::string> folders_;  ///< Of all the files that are to change.
  Heirs heirs_;
};

}  // namespace

void plan_edits(std::vector<Proposals>& groups, const InputFiles& files, Roots& roots) {
  WriteRights rights{files, roots};
  std::map<const Sources*, const InputFile*> readers;
  for (const InputFile* file : files) readers[file->sources.get()] = file;
  for (Proposals& group : groups) {
    for (Proposal& proposal : group) {
      if (proposal.changes())
        proposal.obstacle = rights.obstacle_to(proposal.source(), *readers[proposal.sources]);
    }
  }
  OtherUsers users{groups, files};
  for (auto& [folder, root] : roots) users.search(root);
  std::vector<UsesInFile> all_uses;
  std::set<std::string> modules;
  for (InputFile* file : files) {
    if (file->language == Language::terraform && file->references != nullptr &&
        modules.insert(folder_of(file->path)).second)
      file->references->terraform_module(folder_of(file->path)).record_uses(*file->sources, file->uses);
    for (std::size_t id = 0; id < file->sources->all().size(); ++id) {
      // Compose and many programs load this one without being told.
      if (base_name(file->sources->all()[id]->path) == ".env")
        file->uses.add({{0, npos, static_cast<FileId>(id)}, {}, Uses::exported});
    }
    all_uses.push_back({file->sources.get(), &file->uses});
  }
  for (const InputFile& file : users.others) all_uses.push_back({file.sources.get(), &file.uses});
  edits_for(groups, all_uses, identity_of);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
