// The TPU variables of one environment.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tputopo/check/stated.hpp"

TPUTOPO_BEGIN_NAMESPACE

class Dump;

namespace detail {

/// Every variable that a rule reads. No other is ever stored, so none can show in a message.
inline constexpr std::string_view checked_variables[] = {
    "TPU_ACCELERATOR_TYPE",
    "ACCELERATOR_TYPE",
    "TPU_TOPOLOGY",
    "TOPOLOGY",
    "TPU_HOST_BOUNDS",
    "HOST_BOUNDS",
    "TPU_CHIPS_PER_HOST_BOUNDS",
    "CHIPS_PER_HOST_BOUNDS",
    "TPU_PROCESS_BOUNDS",
    "TPU_CHIPS_PER_PROCESS_BOUNDS",
    "TPU_TOPOLOGY_WRAP",
    "WRAP",
    "TPU_TOPOLOGY_ALT",
    "ALT",
    "ENABLE_ICI_RESILIENCY",
    "TPU_RUNTIME_METRICS_PORTS",
    "TPU_WORKER_HOSTNAMES",
    "TPU_WORKER_ID",
    "WORKER_ID",
    "TPU_PROCESS_ADDRESSES",
    "TPU_PROCESS_ADDRESSES_PATH",
    "TPU_PROCESS_PORT",
    "CLOUD_TPU_TASK_ID",
    "TPU_VISIBLE_DEVICE_PATHS",
    "TPU_VISIBLE_CHIPS",
    "TPU_VISIBLE_DEVICES",
    "TPU_SKIP_MDS_QUERY",
    "MEGASCALE_NUM_SLICES",
    "MEGASCALE_SLICE_ID",
    "MEGASCALE_COORDINATOR_ADDRESS",
    "MEGASCALE_PORT",
    "PJRT_LOCAL_PROCESS_RANK",
    "PJRT_LOCAL_PROCESS_COUNT",
    "XRT_SHARD_WORLD_SIZE",
    "XRT_SHARD_ORDINAL",
    "XRT_SHARD_LOCAL_ORDINAL",
    "XRT_MESH_SERVICE_ADDRESS",
    "TORCH_TPU_TOPOLOGY",
    "TORCH_TPU_SLICEBUILDER_ADDRESSES",
    "RANK",
    "LOCAL_RANK",
    "WORLD_SIZE",
    "JAX_PROCESS_ID",
    "JAX_NUM_PROCESSES",
};

/// The table's own copy of `name`, which outlives any input; empty if no rule reads the variable.
constexpr std::string_view checked_variable(std::string_view name) {
  for (const std::string_view known : checked_variables) {
    if (known == name) return known;
  }
  return {};
}

struct DumpAccess;

}  // namespace detail

/// One process's environment, as far as it concerns TPUs. Other variables are dropped: dumps hold secrets.
class Dump {
 public:
  /// A later value replaces an earlier one. A placeholder, such as `${N}`, counts as a value that is not
  /// known.
  void set(std::string_view name, std::string_view value, Position where = {}) {
    if (Entry* entry = store(name, value, where))
      entry->stated.is_unknown = detail::is_placeholder(entry->value);
  }
  /// An empty value counts as unset too, as it does for JAX.
  void unset(std::string_view name) { set(name, {}); }

  /// Records that a variable is set, to a value that is not known.
  void set_unknown(std::string_view name, Position where = {}) {
    if (Entry* entry = store(name, "$", where)) entry->stated.is_unknown = true;
  }

  /// What the findings of check_together() call it; by default "dump 0", "dump 1" and so on.
  void set_label(std::string_view label) { label_ = label; }
  [[nodiscard]] std::string_view label() const TPUTOPO_LIFETIMEBOUND { return label_; }

  /// A NAME=value line for each variable that it kept.
  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Dump& dump) {
    for (const Entry& entry : dump.entries_) {
      if (!entry.value.empty()) out << entry.stated.name << '=' << entry.value << '\n';
    }
    return out;
  }

 private:
  friend struct detail::DumpAccess;

  struct Entry {
    std::string value;
    detail::StatedText stated;  ///< All but the value.
  };

  /// Null for a variable that no rule reads.
  Entry* store(std::string_view name, std::string_view value, Position where) {
    const std::string_view known = detail::checked_variable(name);
    if (known.empty()) return nullptr;
    // No TPU value has a '='. What follows one belongs to another variable, and may be a secret.
    if (const std::size_t equals = value.find('='); equals != detail::npos) {
      value = value.substr(0, equals + 1);
      if (where.length > static_cast<int>(value.size())) where.length = static_cast<int>(value.size());
    }
    Entry added{std::string{value}, {std::nullopt, known, where}};
    for (Entry& entry : entries_) {
      if (entry.stated.name == known) return &(entry = std::move(added));
    }
    return &entries_.emplace_back(std::move(added));
  }

  std::vector<Entry> entries_;
  std::string label_;
};

namespace detail {

struct DumpAccess {
  static std::vector<Dump::Entry>& entries(Dump& dump) { return dump.entries_; }

  static std::size_t count_set(const Dump& dump) {
    std::size_t count = 0;
    for (const Dump::Entry& entry : dump.entries_) count += entry.value.empty() ? 0U : 1U;
    return count;
  }

  /// Sets the variable that `stated` is named for. Its text is taken as it is, even if it looks like a
  /// placeholder.
  static void set(Dump& dump, const StatedText& stated) {
    Dump::Entry* entry =
        stated.absent() ? nullptr : dump.store(stated.name, stated.value.value_or("$"), stated.where);
    if (entry == nullptr) return;
    const StatedText stored = std::exchange(entry->stated, stated);
    entry->stated.value = std::nullopt;
    entry->stated.name = stored.name;
    entry->stated.where = stored.where;
  }

  static StatedText stated(const Dump::Entry& entry) {
    StatedText value = entry.stated;
    if (!value.is_unknown) value.value = entry.value;
    return value;
  }

  static StatedText find(const Dump& dump, std::string_view name) {
    for (const Dump::Entry& entry : dump.entries_) {
      if (entry.stated.name == name && !entry.value.empty()) return stated(entry);
    }
    return {std::nullopt, name};
  }

  /// Where a variable is set to nothing, as opposed to being unset.
  static std::optional<Position> set_to_nothing(const Dump& dump, std::string_view name) {
    for (const Dump::Entry& entry : dump.entries_) {
      if (entry.stated.name == name && entry.value.empty() && entry.stated.where.line != 0)
        return entry.stated.where;
    }
    return std::nullopt;
  }

  /// Where the first variable stands that can only be about TPUs; none if there is no such variable.
  static std::optional<Position> first_tpu_variable(const Dump& dump) {
    for (const Dump::Entry& entry : dump.entries_) {
      for (const std::string_view mark : {"TPU", "MEGASCALE", "XRT", "HOST_BOUNDS"}) {
        if (!entry.value.empty() && contains(entry.stated.name, mark)) return entry.stated.where;
      }
    }
    return std::nullopt;
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
