// What every reader of one file works with.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/rules/inventory.hpp"
#include "check/statements.hpp"
#include "check/uses.hpp"
#include "source/passage.hpp"
#include "syntax/defaults.hpp"
#include "syntax/failure.hpp"
#include "syntax/shell/state.hpp"
#include "tputopo/check/together.hpp"

namespace tputopo::detail {

class Definitions;

struct FileCheck {
  const Passage& whole;
  std::string_view name;  ///< For messages.
  const std::optional<Slice>& supplied;
  Findings& findings;
  Uses& uses;
  /// Set if its environments belong to one job with those of other files.
  JobCheck* job = nullptr;
  /// What the other Terraform files of its folder define, if it has a folder.
  std::function<const Definitions&()> neighbours = {};

  Defaults defaults = {};
  Inventory inventory = {};
  Statements statements = {};
  shell::Budget budget{name, (std::size_t{16} << 20U) + 8 * whole.text().size(),
                       500'000 + 16 * whole.text().size()};
  bool is_guide = false;  ///< Its commands are shown to a reader, among prose and output.
  std::size_t depth = 0;  ///< Of texts within texts.
  int environments = 0;
  /// The slice of its last environment, if that is of a whole one. A listing beside it is held to that.
  std::optional<Slice> environment_slice = {};
};

/// Counts one level of text within text while it lives, and fails past the limit.
class Nesting {
 public:
  explicit Nesting(FileCheck& file) : depth_(file.depth) {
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

enum class Kind { environment, log, yaml, shell, terraform, markdown, source, binary };

/// The kind of a text, by the ending of its name where that settles it, and else by its content.
Kind kind_of_file(std::string_view text, std::string_view name);
/// The same for a fenced block, by its language.
Kind kind_of_fence(std::string_view text, std::string_view language);

/// Runs the reader of `kind`, and the rules that it feeds.
void check_passage(const Passage& passage, Kind kind, FileCheck& file);
/// The same for a text inside the file, which gets a note if it is broken.
void check_inner_passage(const Passage& passage, Kind kind, FileCheck& file);

/// Whether something else may still add variables to a set of them.
enum class Completeness { whole, partial };
void check_dump(const Dump& dump, Completeness completeness, FileCheck& file);

// The readers.
void check_yaml(const Passage& passage, FileCheck& file);
void check_terraform(const Passage& passage, FileCheck& file);
void check_listing(const Passage& passage, FileCheck& file);
void check_log(const Passage& passage, Findings& findings);
inline constexpr std::string_view libtpu_summary_mark = "[libtpu] init:";
void check_libtpu_summaries(const Passage& passage, FileCheck& file);
bool has_startup_error(std::string_view text);

}  // namespace tputopo::detail
