// A finding, with all that belongs to it.
#pragma once

#include <deque>
#include <list>
#include <string>
#include <vector>

#include "tputopo/check/stated.hpp"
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

struct Diagnostic {
  Finding finding;
  StatementId about = npos;
  std::string worker = {};  ///< Whose log or snapshot it is in, where a file has several.
  std::vector<RelatedPlace> related = {};
  std::vector<Edit> edits = {};
};

/// What a rule reports to. It marks each finding with the statement or the worker that it is about.
class DiagnosticWriter final : FindingSink, public Findings {
 public:
  DiagnosticWriter(std::deque<Diagnostic>& list, std::string_view how_to_supply, StatementId about = npos,
                   std::string worker = {})
      : Findings(how_to_supply, this), list_(list), about_(about), worker_(std::move(worker)) {}
  DiagnosticWriter(const DiagnosticWriter&) = delete;
  DiagnosticWriter& operator=(const DiagnosticWriter&) = delete;

  /// Adds a place to the latest finding.
  void relate(Position where, const char* message) { list_.back().related.push_back({where, message}); }

 private:
  void receive(const Finding& finding) override;
  void receive(const StatedNumber& /*value*/, int /*right*/) override {}
  void receive(const StatedText& /*value*/, std::string_view /*right*/) override {}

  std::deque<Diagnostic>& list_;
  StatementId about_;
  std::string worker_;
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
