#include <algorithm>

#include "check/mentions.hpp"
#include "platform/files.hpp"
#include "run/heirs.hpp"
#include "run/write_rights.hpp"
#include "syntax/settings.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool says_which_slice(std::string_view value) {
  return looks_like_topology(value) || looks_like_tpu_machine(value) || looks_like_slice_name(value) ||
         find_gke_name(value);
}

std::string place_of(std::string_view value, const SourceFile& source) {
  return concat({source.path, ":", source.located.locate(value).line});
}

bool may_inherit(const InputFile& file) {
  return file.language != Language::markdown && file.language != Language::source && !is_record(file);
}

/// Terraform loads such a file only when it is told to, so nothing inherits from it.
bool is_chosen_by_flag(std::string_view path) {
  strip_suffix(path, ".json");
  return ends_with(path, ".tfvars") && !ends_with(path, ".auto.tfvars") &&
         base_name(path) != "terraform.tfvars";
}

/// Empty if it has none, or is the value of a flag, which nothing can override.
std::string key_at(const std::vector<Setting>& settings, std::string_view written) {
  const auto after = std::partition_point(settings.begin(), settings.end(), [&](const Setting& one) {
    return one.value.data() < written.data() + written.size();
  });
  if (after == settings.begin()) return {};
  const auto& [name, key, value] = after[-1];
  return value.data() + value.size() > written.data() && !starts_with(name, "--") ? key : "";
}

bool is_manifest(const SourceFile& source, Language language) {
  return language == Language::yaml && contains(source.text, "apiVersion");
}

/// A folder, for the files that may inherit from each other without a word. Manifests need a kustomization.
std::string kin_in(const std::string& real_folder, const SourceFile& source, Language language) {
  if (is_manifest(source, language)) return {};
  return real_folder + (language == Language::terraform ? "/*.tf"
                        : language == Language::yaml    ? "/*.yaml"
                                                        : "/*.sh");
}

/// The real paths of the files and folders that a part of a text names. Some tools name their folder, or take
/// one by its bare name.
void add_named_paths(std::string_view text, const SourceFile& source, const std::string& root,
                     std::set<std::string>& paths) {
  std::set<std::string_view> words;
  bool has_tool = false;
  for (Fields lines{text, '\n'}; !lines.done() && words.size() < 1000;) {
    for (std::string_view line = trim(lines.next()); !line.empty() && line.front() != '#';)
      has_tool |= is_one_of(*words.insert(next_word(line, "./-")).first, "make,MAKE,terraform,tofu,helm");
  }
  if (has_tool) words.insert(".");
  for (const std::string_view word : words) {
    if (word.empty() || (!has_tool && word.find_first_of("./") == npos)) continue;
    // Before a slash at its start stands a variable, most often for the script's own folder.
    for (const std::string& folder : {folder_of(source.path), root})
      paths.insert(real_path(concat({folder, "./", word})));
  }
}

/// Whether it takes nothing from the files around it, unless it names them.
bool stands_alone(const InputFile& file) {
  if (file.language == Language::terraform)
    return !contains(file.path, ".tfvars") && !ends_with(file.path, ".hcl");
  const auto is_order = [](const auto& one) { return !one.is_loose; };
  const Facts& facts = file.facts;
  if (file.language != Language::yaml)
    return !facts.instances.empty() || std::any_of(facts.pools.begin(), facts.pools.end(), is_order) ||
           std::any_of(facts.tpu_vms.begin(), facts.tpu_vms.end(), is_order);
  return std::any_of(
             file.facts.pods.begin(), file.facts.pods.end(),
             [](const Pod& pod) { return pod.selectors.gke_accelerator && pod.topology() && pod.chips(); }) ||
         !file.facts.node_requests.empty() || contains(file.sources->checked().text, "deployment_groups:");
}

}  // namespace

Heirs::Heirs(std::vector<Proposals>& groups) {
  struct Scanned {
    std::vector<Setting> settings;
    std::vector<std::string> places;
  };
  std::map<const SourceFile*, Scanned> files;
  const auto scanned = [&](const SourceFile& source) -> const Scanned& {
    if (const auto found = files.find(&source); found != files.end()) return found->second;
    const std::string identity = identity_of(source.path);
    const std::string folder = identity.substr(0, identity.rfind('/'));
    const Language language = language_of_file(source.text, source.path);
    const bool is_used_by_folder = language != Language::shell && language != Language::environment;
    return files[&source] = {settings_in(source.text),
                             {identity, is_used_by_folder ? folder : "", kin_in(folder, source, language)}};
  };
  for (Proposals& group : groups) {
    if (std::none_of(group.begin(), group.end(), [](const Proposal& one) { return one.changes(); })) continue;
    Base& base = bases_.emplace_back(Base{&group, {}});
    std::set<std::string> places;
    for (const Proposal& proposal : group) {
      const Position where = proposal.value->where;
      const std::string& key = base.keys.emplace_back(
          where.line == 0 ? ""
                          : key_at(scanned(proposal.source()).settings, proposal.sources->text_at(where)));
      if (is_chosen_by_flag(proposal.source().path)) continue;
      keys_.insert(key);
      if (proposal.value->role != Expected::Role::follows) slice_keys_.insert(key);
      for (const SourceFile* source : {&proposal.source(), &proposal.sources->checked()})
        places.insert(scanned(*source).places.begin(), scanned(*source).places.end());
    }
    places.erase("");
    for (const std::string& place : places) at_[place].push_back(&base);
  }
}

Heirs::Assignments Heirs::assignments_in(std::string_view part, const SourceFile& source) const {
  Assignments assigned;
  for (const auto& [name, key, value] : settings_in(part)) {
    if (key.empty() || keys_.count(key) == 0) continue;
    Assigned& own = assigned[key];
    ++own.times;
    if (own.place.empty() && slice_keys_.count(key) != 0 && says_which_slice(value))
      own.place = place_of(value, source);
  }
  return assigned;
}

/// A command that runs a base with a slice's name or shape among its words, under no key that is known here,
/// may override any value and inherit the others.
void Heirs::visit_commands(const SourceFile& source, const std::string& root,
                           const std::function<const InputFile&()>& read) {
  for (std::string_view rest = source.text; !rest.empty();) {
    const std::string_view line = trim(next_continued_line(rest));
    const bool is_make = contains(line, "$(MAKE)");
    if (starts_with(line, "#") || starts_with(line, "echo ") || !(is_make || contains(line, '.'))) continue;
    std::string_view given;
    std::set<std::string_view> names;
    for (std::string_view words = line; !words.empty();) {
      const std::string_view word = next_word(words, "./-");
      if (contains(word, '.')) names.insert(word);
      // The parts of a path are no arguments, but those of sed's s/a/b/ are.
      for (Fields parts{!contains(word, '/') || starts_with(word, "s/") ? word : "", '/'}; !parts.done();) {
        if (const std::string_view part = parts.next(); says_which_slice(part)) given = part;
      }
    }
    if (given.empty() || (names.empty() && !is_make) || !may_inherit(read())) continue;
    Assignments assigned = assignments_in(line, source);
    if (std::none_of(assigned.begin(), assigned.end(),
                     [](const auto& one) { return !one.second.place.empty(); }))
      assigned = {{"", {1, place_of(given, source)}}};
    std::set<std::string> places;
    for (const std::string_view name : names) add_named_paths(name, source, root, places);
    if (is_make) places.insert(identity_of(source.path));
    for (const std::string& place : places) {
      if (is_regular_file(place)) hold_bases(place, is_make ? "" : source.path, assigned);
    }
  }
}

void Heirs::visit(const SourceFile& source, const References& references,
                  const std::function<const InputFile&()>& read) {
  visit_commands(source, references.root, read);
  const Assignments assigned = assignments_in(source.text, source);
  if (std::all_of(assigned.begin(), assigned.end(),
                  [](const auto& one) { return one.second.place.empty(); }) ||
      !may_inherit(read()))
    return;
  const InputFile& file = read();
  std::set<std::string> places;
  if (!is_manifest(source, file.language)) add_named_paths(source.text, source, references.root, places);
  for (std::string folder = folder_of(source.path);
       !stands_alone(file) && folder.size() >= references.root.size();) {
    const auto kustomization = references.open(folder + "kustomization.yaml");
    if (kustomization && contains(kustomization->text, "patch"))
      add_named_paths(kustomization->text, *kustomization, references.root, places);
    const std::string real = *places.insert(kin_in(real_path(folder + "."), source, file.language)).first;
    // It belongs to the nearest folder that has something for it to change.
    if (kustomization || folder.empty() || (at_.count(real) != 0 && folder != folder_of(source.path)) ||
        is_regular_file(folder + "variables.tf"))
      break;
    folder = folder_of(folder.substr(0, folder.size() - 1));
  }
  for (const std::string& place : places) hold_bases(place, source.path, assigned);
}

void Heirs::hold_bases(const std::string& place, const std::string& heir, const Assignments& assigned) {
  const auto bases = at_.find(place);
  std::string visit = place;
  for (const auto& [key, own] : assigned)
    visit += concat({"\n", key, own.times, own.place.empty() ? "" : "!"});
  // A file is no heir of itself, so a second one may find more. A third cannot.
  if (bases == at_.end() || ++visits_[visit] > 2) return;
  for (const Base* base : bases->second) {
    const auto& [group, keys] = *base;
    const auto& own_files = group->front().sources->all();
    if (std::any_of(own_files.begin(), own_files.end(), [&](const auto& own) { return own->path == heir; }))
      continue;
    Assigned most = assigned.count("") != 0 ? assigned.at("") : Assigned{};
    const auto own_of = [&](const std::string& key) {
      return key.empty() || assigned.count(key) == 0 ? Assigned{} : assigned.at(key);
    };
    for (const std::string& key : keys) {
      if (const Assigned own = own_of(key); !own.place.empty() && own.times > most.times) most = own;
    }
    for (std::size_t i = 0; i < keys.size(); ++i) {
      Proposal& proposal = (*group)[i];
      if (!proposal.changes() || !proposal.obstacle.empty() || own_of(keys[i]).times >= most.times) continue;
      proposal.obstacle = concat({most.place, " chooses a slice of its own, and may inherit this value"});
      proposal.is_essential = true;  // The defaults work together as they are.
    }
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
