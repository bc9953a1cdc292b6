// Checking files and folders. docs/inputs.md lists the kinds of file.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/check.hpp"
#include "tputopo/core/owning_result.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// Why a walk of a folder gives no report on a path. `excluded` is for a pattern, a .gitignore,
/// `node_modules` and a virtual environment.
enum class LeftOut { excluded, only_mentions_tpus, not_text };

/// False in a build without libyaml, which refuses YAML and reads everything else, JSON included.
bool reads_yaml();

/// What a check takes beside its files.
struct CheckOptions {
  /// The slice, for files that name none.
  std::optional<Slice> slice = {};
  /// Finding codes to drop.
  std::vector<std::string> ignore = {};
  /// Take the environments in the files as those of one job's processes.
  bool together = false;
  /// How a fix asks for the slice, in your own interface's words.
  std::string how_to_supply = "supply the slice to the check";
  /// Patterns as in a .gitignore, for what a walk of a folder leaves out.
  std::vector<std::string> exclude = {};
  /// Takes each path that a walk leaves out, and why.
  std::function<void(std::string_view path, LeftOut why)> on_left_out = {};
  /// With `together`: the slices of the job, which its logs and snapshots are held to.
  std::optional<int> num_slices = {};
};

/// The source line under a finding. Other values on that line may be secrets, so they are left out.
struct Excerpt {
  std::string text;       ///< Empty if there is nothing to show.
  std::size_t caret = 0;  ///< The characters before the value.
  std::size_t width = 1;
};

/// What a config may state of a slice.
inline constexpr std::string_view slice_aspects[] = {"name",        "topology",        "machine-type",
                                                     "hosts",       "chips",           "slices",
                                                     "parallelism", "runtime-version", "environment"};

/// One statement of a slice in a file, and what the verdict rests on there.
struct SliceStatement {
  ShortText name;  ///< Empty if it is not known, as the topology may be.
  ShortText topology;
  int line = 0;
  /// The `slice_aspects` that were held to the slice or to the catalogue, and those that are stated and not
  /// known.
  std::vector<std::string_view> compared = {};
  std::vector<std::string_view> unknown = {};
};

/// Another place that bears on a finding, such as the command that uses a variable's value.
struct Related {
  std::string file;
  Position where;
  std::string message;
  /// False for the value that the finding's own contradicts, as opposed to its use or its definition.
  bool is_same_value = true;
};

/// Puts `text` in place of the bytes from `begin` up to `end` of a file as it is saved. The text is ASCII,
/// and takes the file's encoding.
struct Edit {
  std::string file;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

/// The Report of one file, with its findings in the order of their lines.
struct FileReport : Report {
  std::string file;
  /// One for each finding.
  std::vector<Excerpt> excerpts = {};
  /// Why a file that was named could not be read to its end. What was found before that is still here.
  std::optional<Error> error = {};
  /// One list for each finding.
  std::vector<std::vector<Related>> related = {};
  /// In the order of their lines.
  std::vector<SliceStatement> slices = {};
  /// One list for each finding, which is empty unless it is the only way to mend that.
  std::vector<std::vector<Edit>> edits = {};
};

/// The reports of a file, or of the files in a folder that say something of TPUs.
struct PathReport {
  std::vector<FileReport> files;

  /// True if no file has an error, and at least one is consistent.
  [[nodiscard]] bool ok() const { return verdict() == Verdict::consistent; }
  explicit operator bool() const { return ok(); }
  [[nodiscard]] bool has_errors() const { return verdict() == Verdict::inconsistent; }
  /// Inconsistent if any file is; else consistent if any is; else unknown.
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] bool has(std::string_view code) const;

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const PathReport& report) {
    for (const FileReport& file : report.files)
      out << file.file << ": " << static_cast<const Report&>(file) << '\n';
    return out;
  }
};

/// Checks the bytes of one file. The ending of `name` helps to tell its kind. Text that cannot be read is the
/// error, unless an earlier part of it already has an error of its own.
Result<Report> check_text(std::string_view text, std::string_view name = "<text>",
                          const CheckOptions& options = {});
/// The same, with all that the report of a file has.
Result<FileReport> report_on_text(std::string_view text, std::string_view name,
                                  const CheckOptions& options = {});

/// Checks a file, or every file in a folder and below. "-" is standard input.
Result<PathReport> check_path(std::string_view path, const CheckOptions& options = {});

/// The same for several, which `together` needs.
Result<PathReport> check_paths(const std::vector<std::string>& paths, const CheckOptions& options = {});

/// Checks files and folders, and hands over each report as it is ready. It fails only on bad options.
[[nodiscard]] std::optional<Error> check_each(const std::vector<std::string>& paths,
                                              const CheckOptions& options,
                                              const std::function<void(const FileReport&)>& visit);

TPUTOPO_END_NAMESPACE
