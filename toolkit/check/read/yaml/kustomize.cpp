#include <algorithm>
#include <map>
#include <set>

#include "check/read/references.hpp"
#include "check/read/yaml/kustomize.hpp"
#include "syntax/yaml.hpp"
#include "syntax/yaml_patch.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Kustomization {
  struct Object {
    YamlValue value;
    std::set<FileId> patched_by = {};  ///< The files that answer for it.
    bool is_known = true;              ///< False if something that is not modelled may change it.
  };

  explicit Kustomization(std::shared_ptr<const SourceFile> file) : sources(std::move(file)) {}

  Sources sources;
  std::vector<Object> objects;
  std::map<std::string, FileId> patches;  ///< By their paths.
};

namespace {

std::shared_ptr<const SourceFile> open_kustomization(const std::string& folder,
                                                     const References& references) {
  for (const char* name : {"kustomization.yaml", "kustomization.yml", "Kustomization"}) {
    if (auto file = references.open(folder + name)) return file;
  }
  return nullptr;
}

class KustomizeBuild {
 public:
  using Objects = std::vector<Kustomization::Object>;

  KustomizeBuild(Kustomization& top, const References& references) : top_(top), references_(references) {}

  void add_kustomization(const std::shared_ptr<const SourceFile>& file, Objects& objects, int depth) {
    constexpr int deepest = 8;
    constexpr int most_kustomizations = 256;
    const std::vector<YamlValue> documents = documents_in(file);
    if (documents.empty() || depth > deepest || ++kustomizations_ > most_kustomizations) return;
    const YamlValue& settings = documents[0];
    const std::string folder = folder_of(file->path);
    if (const auto schema = references_.open(folder + settings["openapi"]["path"].text())) {
      for (const YamlValue& document : documents_in(schema)) add_named_lists(document);
    }
    for (const char* list : {"bases", "resources"}) {
      for (const YamlValue& path : settings[list].items) add_resource(folder + path.text(), objects, depth);
    }
    for (Kustomization::Object& object : objects) {
      if (depth == 0) object.patched_by.clear();  // A base answers for its own patches.
    }
    for (const YamlValue& path : settings["components"].items) {
      const auto component = open_kustomization(folder + path.text() + "/", references_);
      if (component) add_kustomization(component, objects, depth + 1);
      for (Kustomization::Object& object : objects) object.is_known &= component != nullptr;
    }
    for (const char* list : {"patchesStrategicMerge", "patches", "patchesJson6902"}) {
      for (const YamlValue& entry : settings[list].items) add_patch(entry, folder, depth, objects);
    }
    for (const YamlValue& entry : settings["replacements"].items) {
      const auto listed = references_.open(folder + entry["path"].text());
      for (const YamlValue& one : listed ? documents_in(listed) : std::vector{entry})
        forget_replaced(one, objects);
    }
    for (Kustomization::Object& object : objects) {
      if (!settings["replicas"].items.empty()) make_unknown(object.value, "spec.replicas");
    }
    for (Kustomization::Object& object : objects) object.is_known &= settings["transformers"].items.empty();
  }

 private:
  /// None unless all of it can be read.
  std::vector<YamlValue> documents_in(const MappedText& text) {
    const auto read = [&] {
      std::vector<YamlValue> all;
      read_yaml({text, top_.sources.whole()}, {},
                [&](const Node& root) { all.push_back(copy_of(root, top_.sources)); });
      return all;
    };
    constexpr std::size_t most_bytes = std::size_t{8} << 20U;
    Result<std::vector<YamlValue>> all =
        (bytes_ += text.text().size()) < most_bytes ? guarded(read) : std::vector<YamlValue>{};
    return all ? *std::move(all) : std::vector<YamlValue>{};
  }

  std::vector<YamlValue> documents_in(const std::shared_ptr<const SourceFile>& file) {
    return documents_in(MappedText::written(file->text, {0, file->text.size(), top_.sources.include(file)}));
  }

  void add_resource(const std::string& path, Objects& objects, int depth) {
    if (const auto file = references_.open(path);
        file && !contains(file->text, "kind: CustomResourceDefinition")) {
      for (YamlValue& value : documents_in(file)) objects.push_back({std::move(value)});
    } else if (const auto base = open_kustomization(path + "/", references_)) {
      Objects own;
      add_kustomization(base, own, depth + 1);
      std::move(own.begin(), own.end(), std::back_inserter(objects));
    }
  }

  void add_patch(const YamlValue& entry, const std::string& folder, int depth, Objects& objects) {
    const YamlValue& given =
        entry.kind == Tree::Kind::scalar ? entry : entry[entry["path"].text().empty() ? "patch" : "path"];
    const auto file = contains(given.text(), ':') ? nullptr : references_.open(folder + given.text());
    const FileId id = file ? top_.sources.include(file) : 0;
    if (file && depth == 0) top_.patches[file->path] = id;
    std::vector<YamlValue> patches = file ? documents_in(file) : documents_in(given.scalar);
    if (patches.empty()) patches.emplace_back();
    const bool answers = file && depth == 0 && may_mention_tpus(file->text);
    for (const YamlValue& patch : patches) apply(patch, entry["target"], answers ? id : 0, objects);
  }

  /// A replacement's source is often generated, so what it writes is left unknown.
  static void forget_replaced(const YamlValue& replacement, Objects& objects) {
    for (std::size_t i = 0; replacement.kind == Tree::Kind::sequence && i < replacement.items.size(); ++i)
      forget_replaced(replacement.items[i], objects);
    for (const YamlValue& target : replacement["targets"].items) {
      const std::string& kind = target["select"]["kind"].text();
      for (Kustomization::Object& object : objects) {
        if (!kind.empty() && object.value["kind"].text() != kind) continue;
        for (const YamlValue& path : target["fieldPaths"].items) make_unknown(object.value, path.text());
      }
    }
  }

  void add_named_lists(const YamlValue& schema) {
    for (std::size_t i = 0; i < schema.keys.size(); ++i) {
      if (schema.items[i]["x-kubernetes-patch-merge-key"].text() == "name")
        named_lists_ += schema.keys[i].text() + ",";
      add_named_lists(schema.items[i]);
    }
  }

  void apply(const YamlValue& patch, const YamlValue& target, FileId by, Objects& objects) const {
    const bool has_target = !target.keys.empty();
    const std::string& kind = (has_target ? target : patch)["kind"].text();
    const std::string& name = (has_target ? target : patch["metadata"])["name"].text();
    const auto is_of_kind = [&](const YamlValue& object) {
      return kind.empty() || object["kind"].text() == kind;
    };
    const auto is_named = [&](const YamlValue& object) {
      return name.empty() || name == ".*" || object["metadata"]["name"].text() == name;
    };
    // A pattern, a selector or a name with a prefix may mean any object of its kind.
    const bool is_clear =
        target["labelSelector"].text().empty() && target["annotationSelector"].text().empty() &&
        patch.kind != Tree::Kind::scalar && patch["$patch"].text().empty() &&
        std::any_of(objects.begin(), objects.end(),
                    [&](const auto& one) { return is_named(one.value) && is_of_kind(one.value); });
    for (auto& [object, patched_by, is_known] : objects) {
      if ((is_clear && !is_named(object)) || !is_of_kind(object)) continue;
      patched_by.insert(by);
      is_known &= is_clear;
      if (patch.kind == Tree::Kind::sequence) {
        for (const YamlValue& operation : patch.items) is_known &= apply_operation(object, operation);
      } else if (is_clear) {
        // A patch keeps the name and the kind of its target.
        YamlValue kept{Tree::Kind::mapping};
        for (std::size_t i = 0; i < patch.keys.size(); ++i) {
          if (is_one_of(patch.keys[i].text(), "apiVersion,kind,metadata")) continue;
          kept.keys.push_back(patch.keys[i]);
          kept.items.push_back(patch.items[i]);
        }
        // Without a schema, kustomize knows the lists only of Kubernetes' own kinds.
        merge_into(object, kept,
                   contains(object["apiVersion"].text(), '.')
                       ? std::string_view{named_lists_}
                       : "containers,initContainers,env,resourceClaims");
      }
    }
  }

  Kustomization& top_;
  const References& references_;
  std::string named_lists_;  ///< By the schemas that the kustomizations give.
  std::size_t bytes_ = 0;
  int kustomizations_ = 0;
};

/// Null if the folder has none that patches anything.
const Kustomization* kustomization_in(const std::string& folder, References& references) {
  const auto [entry, is_new] = references.kustomizations.try_emplace(folder);
  const auto file = is_new ? open_kustomization(folder, references) : nullptr;
  if (file && (contains(file->text, "patches") || contains(file->text, "components"))) {
    const auto built = std::make_shared<Kustomization>(file);
    KustomizeBuild{*built, references}.add_kustomization(file, built->objects, 0);
    entry->second = built;
  }
  return entry->second.get();
}

MappedText objects_of(const Kustomization& built, FileId patch, FileReading& file) {
  MappedText text;
  for (const auto& [object, patched_by, is_known] : built.objects) {
    if (patched_by.count(patch) == 0 || (patch == 0 && patched_by.size() > 1)) continue;
    if (!is_known && patch != 0) return {};
    const MappedText own = text_of(object);
    if (!is_known || !may_mention_tpus(own.text())) continue;
    text.append(own.in_files(
        [&](FileId id) { return file.sources.include(built.sources.all()[static_cast<std::size_t>(id)]); }));
  }
  return text;
}

}  // namespace

std::optional<MappedText> patched_objects(FileReading& file) {
  if (file.references == nullptr || file.depth > 0) return std::nullopt;
  const std::string& path = file.sources.checked().path;
  for (std::string folder = folder_of(path); folder.size() >= file.references->root.size();) {
    if (const Kustomization* built = kustomization_in(folder, *file.references)) {
      if (built->sources.checked().path == path) return objects_of(*built, 0, file);
      if (const auto own = built->patches.find(path); own != built->patches.end())
        return objects_of(*built, own->second, file);
    }
    if (folder.empty()) break;
    folder = folder_of(folder.substr(0, folder.size() - 1));
  }
  return std::nullopt;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
