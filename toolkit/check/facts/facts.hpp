// All that the readers find in one file. Facts own their text and hold no tree, so they outlive the reading.
#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "check/facts/names.hpp"
#include "check/facts/workloads.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Something in how a file is written, whatever its slice.
struct FormatProblem {
  enum class Kind {
    no_number,
    quoted_count,
    unquoted_value,  ///< The text is its key, because the value may be a secret.
    repeated_key,
    misspelt_kind,
    repeated_address,
    foreign_resource,
    unrendered,
    no_workload,
    broken_block,    ///< The text is the parser's reason.
    broken_command,  ///< The same.
    declined,        ///< The text is why a reader left it.
  };

  Kind kind;
  StatedText text;

  auto values() { return std::tie(text); }
};

/// Calls `visit` with each Stated and each Dump of a fact. A fact lists those in `values()`.
template <class Visit, class T>
void visit_values(Stated<T>& value, const Visit& visit) {
  visit(value);
}
template <class Visit>
void visit_values(Dump& variables, const Visit& visit) {
  visit(variables);
}
template <class Visit, class Fact>
void visit_values(std::vector<Fact>& list, const Visit& visit);
template <class Visit, class Fact>
void visit_values(Fact& fact, const Visit& visit) {
  std::apply([&](auto&... values) { (visit_values(values, visit), ...); }, fact.values());
}
template <class Visit, class Fact>
void visit_values(std::vector<Fact>& list, const Visit& visit) {
  for (Fact& fact : list) visit_values(fact, visit);
}

/// What the content of a file shows it to be, from the safest to edit to the least.
enum class Nature {
  source,
  unknown,  ///< It names a slice, but that may be a setting or a result.
  record,   ///< Of what exists, or once ran.
};

class Facts {
 public:
  /// `file` is for the message on a limit.
  explicit Facts(std::string file) : file_(std::move(file)) {}

  /// Adds a fact to one of the lists below, with a copy of its texts, and gives its index there.
  template <class Fact>
  std::size_t add(std::vector<Fact>& list, Fact fact) {
    count_fact();
    visit_values(fact, [&](auto& value) { adopt(value); });
    list.push_back(std::move(fact));
    return list.size() - 1;
  }

  /// Fails past the limit on the facts of one file.
  void count_fact();

  /// `is_known` is false if the slice is left to a value that is not.
  StatementId new_statement(bool is_known) {
    known_statements_ += is_known ? 1 : 0;
    return statements_++;
  }
  [[nodiscard]] std::size_t statements() const { return statements_; }
  [[nodiscard]] std::size_t known_statements() const { return known_statements_; }

  /// A copy that lasts as long as the facts.
  std::string_view keep(std::string_view text);
  /// Gives a fact that has been added a further value.
  void complete(StatedText& member, const StatedText& value) { adopt(member = value); }

  /// Whether another file may bear on these facts, or they on another's.
  [[nodiscard]] bool has_names() const {
    return !(pools.empty() && instances.empty() && named_values.empty() && offers.empty() &&
             demands.empty() && quotas.empty());
  }

  [[nodiscard]] bool has(Certainty certainty) const { return certainties_.count(certainty) != 0; }
  /// The same facts, in which every value that is no more certain than `doubted` is unknown.
  [[nodiscard]] Facts without(Certainty doubted) const;

  Nature nature = Nature::source;
  std::vector<FormatProblem> format_problems;
  std::vector<NodePool> pools;
  std::vector<TpuVm> tpu_vms;
  std::vector<Instances> instances;
  std::vector<NamedValue> named_values;
  std::vector<NodeRequest> node_requests;
  std::vector<Capacity> offers;
  std::vector<Capacity> demands;
  std::vector<Quota> quotas;
  std::vector<Pod> pods;
  std::vector<BatchJob> jobs;
  std::vector<PodNames> pod_names;
  std::vector<LeaderWorkerGroup> leader_worker_groups;
  std::vector<RayGroup> ray_groups;
  std::vector<PlainPods> plain_pods;
  std::vector<PathwaysHead> pathways_heads;
  std::vector<MaxTextRun> maxtext_runs;
  std::vector<VllmRun> vllm_runs;
  std::vector<Torchrun> torchruns;
  std::vector<SmokeTest> smoke_tests;
  std::vector<AccelerateConfig> accelerate_configs;
  std::vector<NarrowedChips> narrowed_chips;
  std::vector<ProcessEnvironment> environments;
  std::vector<ContainerRun> container_runs;

  /// The lists that may hold an uncertain value on which an error rests.
  auto values() {
    return std::tie(format_problems, pools, tpu_vms, instances, node_requests, pods, jobs, pod_names,
                    leader_worker_groups, ray_groups, pathways_heads, maxtext_runs, vllm_runs, torchruns,
                    accelerate_configs, environments);
  }

 private:
  template <class T>
  void adopt(Stated<T>& value) {
    value.name = keep(value.name);
    if (value.certainty != Certainty::certain) certainties_.insert(value.certainty);
    if constexpr (std::is_same_v<T, std::string_view>) {
      if (value) value.value = keep(*value);
    }
  }
  void adopt(Dump& variables) {
    for (auto& entry : DumpAccess::entries(variables)) {
      if (entry.stated.certainty != Certainty::certain) certainties_.insert(entry.stated.certainty);
    }
  }

  using Texts = std::set<std::string, std::less<>>;

  std::string file_;
  std::shared_ptr<Texts> texts_ = std::make_shared<Texts>();
  std::size_t count_ = 0;
  std::size_t statements_ = 0;
  std::size_t known_statements_ = 0;
  std::set<Certainty> certainties_;
};

/// A count, which is unknown unless it is all digits.
StatedNumber count_of(const StatedText& text);

/// A count that Kubernetes takes as 1 when it is left out.
StatedNumber one_by_default(const StatedNumber& count, std::string_view unset_name);

}  // namespace detail
TPUTOPO_END_NAMESPACE
