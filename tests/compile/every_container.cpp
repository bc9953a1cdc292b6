// Hosts and variables in every kind of container and view give the blocks of the plain form. The containers
// are filled only after the job has taken them. Run it under ASan.
#include <array>
#include <cstdio>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory_resource>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>
#if __cplusplus >= 202002L
#include <ranges>
#include <span>
#endif

#include "tputopo/env.hpp"

namespace {

using namespace tputopo;
using Strings = std::vector<std::string>;
using Pair = std::pair<std::string, std::string>;

/// The span of a library for C++17.
struct Span {
  const std::string* first;
  std::size_t count;

  [[nodiscard]] const std::string* data() const { return first; }
  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] const std::string* begin() const { return first; }
  [[nodiscard]] const std::string* end() const { return first + count; }
};

[[gnu::noinline]] Job over(const Job& job, Span hosts) { return job.hosts(hosts); }

class Trial {
 public:
  explicit Trial(std::mt19937& random) {
    // Short and long, since only a long string is on the heap. They are made in order, for the sets.
    const auto text = [&](char first) {
      return first + std::string(random() % 40, static_cast<char>('a' + random() % 26));
    };
    for (char i = 0; i < 4; ++i) {
      hosts_.push_back(text(static_cast<char>('a' + i)));
      joined_ += (i == 0 ? "" : ",") + hosts_.back();
    }
    for (auto i = static_cast<char>(random() % 6); i >= 0; --i)
      pairs_.insert(pairs_.begin(), {text(static_cast<char>('A' + i)), text('$')});
  }

  /// Gives the number of forms that it tried.
  int run() {
    hosts_in<Strings, std::deque<std::string>, std::list<std::string>, std::forward_list<std::string>,
             std::set<std::string>, std::vector<std::string_view>, std::deque<std::string_view>,
             std::vector<std::pmr::string>>();
    variables_in<std::vector<Pair>, std::list<Pair>, std::map<std::string, std::string>,
                 std::multimap<std::string, std::string>, std::unordered_map<std::string, std::string>,
                 std::vector<std::tuple<std::string, std::string>>>();
    try_arrays_and_text();
    try_views();
    return forms_;
  }

 private:
  void expect(const Job& job, bool has_variables = false) {
    const Result<Plan> plan = make_plan(job);
    for (const Block& block : plan->blocks()) {
      const auto variables = block.to_map();
      auto wanted = plain_->block(block.process().worker).to_map();
      wanted["TPU_WORKER_HOSTNAMES"] = joined_;
      if (has_variables) wanted.insert(pairs_.begin(), pairs_.end());
      if (variables != wanted) detail::abort_with(Text<40>{"form ", forms_, " differs"}.c_str());
    }
    ++forms_;
  }

  template <class... Containers>
  void hosts_in() {
    const auto one = [&](auto container) {
      const Job job = job_.hosts(container);
      container = decltype(container)(hosts_.begin(), hosts_.end());
      expect(job);
    };
    (one(Containers{}), ...);
  }

  template <class... Containers>
  void variables_in() {
    const auto one = [&](auto container) {
      const Job job = job_.hosts(joined_).extra_variables(container);
      container = decltype(container)(pairs_.begin(), pairs_.end());
      expect(job, /*has_variables=*/true);
    };
    (one(Containers{}), ...);
  }

  void try_arrays_and_text() {
    std::string text;
    Text<199> fixed;
    char buffer[200] = {};
    char rows[4][48] = {};
    std::array<std::string, 4> array;
    std::vector<const char*> pointers;
    std::vector<Variable> variables;
    const Job jobs[] = {job_.hosts(text), job_.hosts(fixed), job_.hosts(buffer),  job_.hosts(&buffer[0]),
                        job_.hosts(rows), job_.hosts(array), job_.hosts(pointers)};
    const Job with_variables = job_.hosts(joined_).extra_variables(variables);
    text = joined_;
    fixed.append(joined_);
    joined_.copy(buffer, sizeof buffer);
    for (std::size_t i = 0; i < array.size(); ++i) {
      hosts_[i].copy(rows[i], sizeof rows[i]);
      array[i] = hosts_[i];
      pointers.push_back(hosts_[i].c_str());
    }
    for (const auto& [name, value] : pairs_) variables.push_back({name, value});
    for (const Job& job : jobs) expect(job);
    expect(with_variables, /*has_variables=*/true);
    expect(job_.hosts(std::string_view{joined_}));
    expect(job_.hosts({hosts_[0] + "," + hosts_[1], hosts_[2], hosts_[3]}));
    expect(over(job_, {hosts_.data(), hosts_.size()}));

    Job replaced = job_.hosts({joined_});
    for (int i = 0; i < 300; ++i) replaced = replaced.unset({"A", joined_}).hosts({joined_}).unset("");
    expect(replaced);

    std::vector<int> indexes;
    const Job mapped = job_.hosts(joined_).worker_map(indexes);
    indexes = {3, 2, 1, 0};
    expect(mapped);
  }

  void try_views() {
#if __cplusplus >= 202002L
    namespace views = std::views;
    const Strings reversed(hosts_.rbegin(), hosts_.rend());
    std::map<std::string, std::size_t> numbered;
    for (const std::string& host : hosts_) numbered.emplace(host, numbered.size());
    const std::vector<Strings> halves{{hosts_[0], hosts_[1]}, {hosts_[2], hosts_[3]}};
    const auto as_hosts = [&](const auto&... view) { (expect(job_.hosts(view)), ...); };
    as_hosts(
        reversed | views::reverse, numbered | views::keys, halves | views::join,
        hosts_ | views::transform([](const std::string& host) { return host.c_str(); }),
        hosts_ | views::transform([](const std::string& host) { return std::string_view{host}; }),
        views::iota(0U, 4U) | views::transform([&](unsigned i) -> const std::string& { return hosts_[i]; }));
    expect(job_.hosts(std::span{hosts_}));
    expect(job_.hosts(hosts_ | views::take(4)));
    expect(job_.hosts(std::ranges::subrange{hosts_.begin(), hosts_.end()}));

    const Job job = job_.hosts(joined_);
    const auto as_variables = [&](const auto&... view) { (expect(job.extra_variables(view), true), ...); };
    as_variables(
        pairs_ | views::reverse, pairs_ | views::transform([](const Pair& pair) {
                                   return Variable{pair.first, pair.second};
                                 }),
        pairs_ | views::transform([](const Pair& pair) { return std::tie(pair.first, pair.second); }));
    expect(job.extra_variables(std::span{pairs_}), true);
    const std::vector<int> indexes{3, 2, 1, 0, 9};
    expect(job.worker_map(std::span{indexes}.first(4)));
#endif
  }

  const Job job_{"v4-32"_tpu};
  const Result<Plan> plain_ = make_plan(job_.hosts("a,b,c,d"));
  Strings hosts_;
  std::string joined_;
  std::vector<Pair> pairs_;
  int forms_ = 0;
};

}  // namespace

int main() {
  std::mt19937 random{20261231};  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run must be the same.
  int forms = 0;
  for (int trial = 0; trial < 50; ++trial) forms = Trial{random}.run();
  std::printf("%d forms agree\n", forms);
}
