// What every reader of one file works with. A reader turns a tree into facts, and judges nothing.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/failure.hpp"
#include "check/facts/facts.hpp"
#include "check/mentions.hpp"
#include "check/places.hpp"
#include "source/sources.hpp"
#include "syntax/shell/state.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct ConfigMaps;
struct References;

struct FileReading {
  Sources& sources;
  std::string_view name;  ///< For messages.
  Facts& facts;
  Places& places;
  Uses& uses;
  References* references;  ///< Null for a text that is in no folder.
  /// Reads a text that a script holds, in whichever language it turns out to be.
  std::function<void(const SourceText&)> read_embedded;

  const SourceText& whole = sources.whole();
  shell::Budget budget{name, (std::size_t{16} << 20U) + 8 * whole.text().size(),
                       500'000 + 16 * whole.text().size()};
  bool is_documentation = false;  ///< Its commands are shown to a reader, among prose and output.

  std::size_t depth = 0;  ///< Of texts within texts.
  std::size_t sourced_bytes = 0;
  std::size_t programs = 0;  ///< How many its scripts have started so far.
  /// Into Facts::tpu_vms, for those that it has created so far; npos for a name that was created in two ways.
  std::map<std::string, std::size_t> tpu_vms = {};

  /// The names of the claims for TPUs that it has made through dynamic resource allocation.
  std::set<std::string, std::less<>> tpu_claims = {};
  std::shared_ptr<ConfigMaps> config_maps = {};  ///< Its own.

  /// Notes a text that a reader leaves unread, if it states something of TPUs.
  void decline(const SourceText& input, std::string_view reason) {
    if (const std::string_view mention = first_tpu_statement(input.text()); !mention.empty())
      add_problem(FormatProblem::Kind::declined, {reason, {}, input.locate(mention)});
  }

  void add_problem(FormatProblem::Kind kind, const StatedText& text) {
    facts.add(facts.format_problems, {kind, text});
  }
};

/// A file that asks for TPUs, and is neither YAML nor a template.
struct BrokenManifest : Failure {
  using Failure::Failure;
};

/// Counts one level of text within text while it lives, and fails past the limit.
class Nesting {
 public:
  explicit Nesting(FileReading& file) : depth_(file.depth) {
    constexpr std::size_t deepest = 8;
    if (++depth_ > deepest)
      fail({file.name, ": its commands are nested past the limit of ", deepest, " levels"});
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  std::size_t& depth_;
};

/// Adds nothing for variables that have nothing to do with TPUs.
void add_environment(ProcessEnvironment environment, FileReading& file);

// The readers.
void read_dumps_in(const SourceText& input, FileReading& file);
void read_settings_in(const SourceText& input, FileReading& file);  ///< A launcher's env file.
void read_dockerfile(const SourceText& input, FileReading& file);
void read_configs(const SourceText& input, FileReading& file);
void read_makefile(const SourceText& input, FileReading& file);
void read_notebook(const SourceText& input, FileReading& file);
void read_terraform(const SourceText& input, FileReading& file);

}  // namespace detail
TPUTOPO_END_NAMESPACE
