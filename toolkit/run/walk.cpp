#include "run/walk.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "platform/files.hpp"
#include "platform/git_index.hpp"
#include "platform/ignore_rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

struct FolderWalk {
  const CheckOptions& options;
  const std::function<void(const std::string&, const std::optional<Error>&)>& visit;
  IgnoreRules excluded = {};
  IgnoreRules ignored = {};
  /// `ignored` takes paths from the top of the repository: `inside`, and what follows the named folder's
  /// prefix.
  std::string inside = {};
  std::size_t named_size = 0;

  /// The innermost one. Its index is read only once a pattern matches.
  struct Repository {
    std::string top;
    std::size_t prefix_size;  ///< Of its top, in the paths that `ignored` takes.
    std::optional<std::vector<std::string>> tracked = {};
  };
  std::vector<Repository> repositories = {};

  /// No pattern applies to a file that git tracks.
  bool is_tracked(const std::string& path, bool is_folder) {
    if (repositories.empty()) return false;
    auto& [top, prefix_size, tracked] = repositories.back();
    if (!tracked) tracked = tracked_files(top);
    const std::string own = in_repository(path).substr(prefix_size) + (is_folder ? "/" : "");
    const auto found = std::lower_bound(tracked->begin(), tracked->end(), own);
    return found != tracked->end() && (is_folder ? starts_with(*found, own) : *found == own);
  }

  [[nodiscard]] std::string in_repository(const std::string& path) const {
    return inside + path.substr(named_size);
  }

  void add_ignore_file(const std::string& path, std::string_view holds_in) {
    if (!is_regular_file(path)) return;
    const Result<std::string> text = guarded([&] { return decode_text(read_bytes(path), {}); });
    if (text) ignored.add(holds_in, *text);
  }

  /// In a repository, git also follows its own list and the files in the folders above.
  void add_outer_rules(const std::string& folder) {
    const std::string own = prefix_of(real_path(folder));
    std::string top = own;
    while (top.size() > 1 && real_path(top + ".git").empty()) top.resize(top.rfind('/', top.size() - 2) + 1);
    named_size = prefix_of(folder).size();
    if (real_path(top + ".git").empty()) return;
    inside = own.substr(top.size());
    repositories.push_back({top, 0});
    add_ignore_file(top + ".git/info/exclude", "");
    for (std::size_t end = 0; end < inside.size(); end = inside.find('/', end) + 1) {
      add_ignore_file(top + inside.substr(0, end) + ".gitignore", inside.substr(0, end));
      // A folder that was named is read, even if git ignores it.
      if (ignored.ignores(inside.substr(0, inside.find('/', end)), true)) return ignored.truncate(0);
    }
  }

  static std::string prefix_of(const std::string& folder) {
    if (folder == ".") return "";
    return ends_with(folder, "/") ? folder : folder + "/";
  }

  void leave_out(const std::string& path) const {
    if (options.on_left_out) options.on_left_out(path, LeftOut::excluded);
  }

  void enter(const std::string& folder, bool is_named, bool is_ignored = false) {
    const Result<std::vector<FolderEntry>> entries = guarded([&] { return list_folder(folder); });
    if (!entries) return visit(folder, entries.error());
    const auto has = [&](std::string_view name) {
      return std::any_of(entries->begin(), entries->end(),
                         [&](const FolderEntry& entry) { return entry.name == name; });
    };
    if (!is_named && (has("pyvenv.cfg") || has("conda-meta"))) return leave_out(folder);
    const std::string prefix = prefix_of(folder);
    const std::size_t outer_rules = ignored.size();
    if (has(".git")) repositories.push_back({prefix, in_repository(prefix).size()});
    if (has(".gitignore")) add_ignore_file(prefix + ".gitignore", in_repository(prefix));
    for (const FolderEntry& entry : *entries) {
      const std::string path = prefix + entry.name;
      if (entry.is_folder ? entry.name.front() == '.' && entry.name != ".github" : !entry.is_file) continue;
      const bool matches = is_ignored || ignored.ignores(in_repository(path), entry.is_folder);
      if (entry.name == "node_modules" || excluded.ignores(path, entry.is_folder) ||
          (matches && !is_tracked(path, entry.is_folder))) {
        leave_out(path);
      } else if (entry.is_folder) {
        enter(path, false, matches);
      } else {
        visit(path == "-" ? "./-" : path, std::nullopt);
      }
    }
    ignored.truncate(outer_rules);
    if (has(".git")) repositories.pop_back();
  }
};

}  // namespace

void walk_folder(const std::string& path, const CheckOptions& options,
                 const std::function<void(const std::string&, const std::optional<Error>&)>& visit) {
  FolderWalk walk{options, visit};
  // A pattern may start at the folder, or be the path as a report shows it.
  for (std::string_view pattern : options.exclude) {
    strip_prefix(pattern, "./");
    walk.excluded.add(FolderWalk::prefix_of(path), pattern);
    if (contains(pattern, '/'))
      walk.excluded.add(
          starts_with(path, "./") || starts_with(path, "/") ? path.substr(0, path.find('/') + 1) : "",
          pattern);
  }
  walk.add_outer_rules(path);
  walk.enter(path, true);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
