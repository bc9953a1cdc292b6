// Values that one command or resource takes from another by its name.
#include <unordered_map>

#include "check/rules/across.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

class NamedValues {
 public:
  explicit NamedValues(const CheckedFiles& files) {
    for (const CheckedFile* file : files) {
      for (const NamedValue& named : file->facts.named_values) {
        for (std::string& key : keys_of_name(*file, static_cast<int>(named.kind), *named.name)) {
          Entry& entry = entries_.try_emplace(std::move(key), Entry{file, named.value}).first->second;
          if (entry.value.value != named.value.value) entry.value.value.reset();
        }
      }
    }
  }

  /// Fills `member` in, unless it is stated. False if nothing has the name.
  bool link(StatedText& member, NamedValue::Kind kind, const StatedText& name, CheckedFile& file) const {
    if (!member.absent() || !name) return !member.absent();
    for (const std::string& key : keys_of_name(file, static_cast<int>(kind), *name)) {
      const auto found = entries_.find(key);
      if (found == entries_.end()) continue;
      StatedText value = found->second.value;
      if (!value) {
        file.facts.complete(member, {std::nullopt, value.name, name.where, true});
        return true;
      }
      if (const CheckedFile* other = found->second.file; other != &file) {
        value.where = file.sources->adopt(value.where, *other->sources);
        file.places.add(value.where, file.sources->span_of(name.where));
        value = value.inferred();  // Nothing shows that the two files are run together.
      }
      file.facts.complete(member, value);
      return true;
    }
    return false;
  }

 private:
  struct Entry {
    const CheckedFile* file;
    StatedText value;  ///< None where two differ.
  };

  std::unordered_map<std::string, Entry> entries_;
};

StatedText unknown_topology(const StatedText& policy) {
  return {std::nullopt, "the policy's topology", policy.where, true};
}

}  // namespace

std::vector<std::string> keys_of_name(const CheckedFile& file, int kind, std::string_view name) {
  const std::string key = concat({kind, ":", name.size(), ":", name});
  if (is_local_name(name)) return {key + file.path};
  return {key + file.path, key + file.path.substr(0, file.path.rfind('/') + 1) + "/", key};
}

void link_names(const CheckedFiles& files) {
  using Kind = NamedValue::Kind;
  const NamedValues all{files};
  for (CheckedFile* file : files) {
    for (NodePool& pool : file->facts.pools) {
      all.link(pool.gke_version, Kind::gke_version, pool.cluster, *file);
      if (!all.link(pool.policy_topology, Kind::policy_topology, pool.policy_name, *file) &&
          !pool.policy_name.absent() && pool.nodes.value > 1)
        pool.policy_topology = unknown_topology(pool.policy_name);
    }
    for (Instances& group : file->facts.instances) {
      all.link(group.machine_type, Kind::template_machine, group.template_name, *file);
      if (!all.link(group.topology, Kind::policy_topology, group.policy_name, *file) &&
          !group.policy_name.absent())
        group.topology = unknown_topology(group.policy_name);
    }
    for (Pod& pod : file->facts.pods) {
      if (!pod.topology().absent()) continue;
      all.link(pod.given_topology, Kind::pool_topology, pod.pool, *file);
      all.link(pod.given_topology, Kind::class_topology, pod.compute_class, *file);
    }
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
