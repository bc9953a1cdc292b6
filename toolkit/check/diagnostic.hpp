// A finding, with all that belongs to it.
#pragma once

#include <deque>
#include <list>
#include <string>
#include <vector>

#include "tputopo/check/stated.hpp"
#include "tputopo/core/concat.hpp"
#include "tputopo/toolkit/checks.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Numbers the statements of a slice in one file, so that a fact can say which it belongs to. npos is none.
using StatementId = std::size_t;

struct RelatedPlace {
  Position where;
  const char* message;
  bool is_same_value = false;  ///< As opposed to one that the diagnostic's own contradicts.
};

/// What a rule held a value to, whether or not it was right.
struct Expected {
  enum class Role {
    follows,  ///< A count or an image.
    defines,  ///< A label, a machine type or a shape: it says which slice this is.
    names,    ///< The name of a whole slice, which means that slice wherever it is used.
  };

  std::string name;
  Position where;
  std::uint32_t use;
  Certainty certainty;
  std::string stated;  ///< Empty if it is not known.
  std::string text;
  std::string doubt = {};  ///< In place of the text: why a person must choose it.
  Role role = Role::follows;
};

struct Diagnostic {
  Finding finding;
  StatementId about = npos;
  std::string worker = {};  ///< Whose log or snapshot it is in, where a file has several.
  std::vector<RelatedPlace> related = {};
  std::vector<Expected> expected = {};  ///< The values that change together to mend it.
  std::vector<Edit> edits = {};
  std::string obstacle = {};  ///< Why those values get no edits.
};

/// What a rule reports to. It marks each finding with the statement or the worker that it is about.
class DiagnosticWriter final : FindingSink, public Findings {
 public:
  /// `all` takes every expected value, and not only those that mend a finding.
  DiagnosticWriter(std::deque<Diagnostic>& list, std::string_view how_to_supply, StatementId about = npos,
                   std::string worker = {}, std::vector<Expected>* all = nullptr)
      : Findings(how_to_supply, this), list_(list), about_(about), worker_(std::move(worker)), all_(all) {}
  DiagnosticWriter(const DiagnosticWriter&) = delete;
  DiagnosticWriter& operator=(const DiagnosticWriter&) = delete;

  [[nodiscard]] StatementId about() const { return about_; }

  /// As expect(), for a value that changes together with the one that was expected last.
  void expect_too(const StatedNumber& value, int right);

  /// For a value that has no one right text on the slice that it is moved to.
  template <class T>
  void leave(const Stated<T>& value, Pieces reason) {
    if (all_ != nullptr)
      all_->push_back({std::string{value.name},
                       value.where,
                       value.use,
                       value.certainty,
                       value ? concat({*value}) : "",
                       {},
                       concat(reason)});
  }

  /// Adds a place to the latest finding.
  void relate(Position where, const char* message) { list_.back().related.push_back({where, message}); }

 private:
  void receive(const Finding& finding) override;
  void receive(const StatedNumber& value, int right) override;
  void receive(const StatedText& value, std::string_view right) override;
  void follow_finding_on(Position where, bool is_derived);
  template <class T>
  void record(const Stated<T>& value, const T& right);

  std::deque<Diagnostic>& list_;
  StatementId about_;
  std::string worker_;
  std::vector<Expected>* all_;
  Diagnostic* latest_ = nullptr;  ///< Until a value is expected.
  Diagnostic* mended_ = nullptr;  ///< By the value that was expected last.
};

/// Those of one file.
struct Diagnostics {
  explicit Diagnostics(std::string_view how_to_supply) : findings(list, how_to_supply) {}

  /// A writer that lasts as long as these do, as the check of a whole job needs. An empty name is no
  /// worker's.
  Findings& of_worker(const std::string& name);
  [[nodiscard]] bool has(Code code) const;
  [[nodiscard]] bool has_errors() const;

  std::deque<Diagnostic> list;
  DiagnosticWriter findings;

 private:
  std::list<DiagnosticWriter> of_workers_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
