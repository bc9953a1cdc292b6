// Files that give a statement another slice and inherit the rest of it, such as prod.tfvars, Helm values, a
// kustomize patch, or a script that calls another with TOPOLOGY=8x8.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "edit/edits.hpp"
#include "run/inputs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class Heirs {
 public:
  explicit Heirs(std::vector<Proposals>& groups);

  [[nodiscard]] bool has_targets() const { return !bases_.empty(); }

  /// Gives an obstacle to each value that this file inherits. `read` gives the file with its facts.
  void visit(const SourceFile& source, const References& references,
             const std::function<const InputFile&()>& read);

 private:
  /// A group, with the key under which each of its values is written.
  struct Base {
    Proposals* group;
    std::vector<std::string> keys;
  };

  struct Assigned {
    int times = 0;
    std::string place = {};  ///< Of the first value that says which slice it is, if any does.
  };

  using Assignments = std::map<std::string, Assigned>;  ///< By their keys. The empty one may stand for any.

  [[nodiscard]] Assignments assignments_in(std::string_view part, const SourceFile& source) const;
  void visit_commands(const SourceFile& source, const std::string& root,
                      const std::function<const InputFile&()>& read);
  void hold_bases(const std::string& place, const std::string& heir, const Assignments& assigned);

  std::deque<Base> bases_;
  std::map<std::string, std::vector<Base*>>
      at_;  ///< By the real paths of their files, and of those files' folders.
  std::set<std::string> slice_keys_;
  std::set<std::string> keys_;
  std::map<std::string, int> visits_;  ///< Of each place, by heirs that assign the same keys.
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
