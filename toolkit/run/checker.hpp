// The way of a run: each file is read and judged, then all are held to each other, and then reported.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "logs/job_logs.hpp"
#include "run/report.hpp"
#include "tputopo/toolkit/edits.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Sees all the files at once, with their facts, after the last rule has run.
using Inspection = std::function<void(const InputFiles& files, Roots& roots)>;

class Checker {
 public:
  using Visitor = std::function<void(const FileReport&)>;

  /// It has an overlay, even an empty one, only if edits are to be made.
  Checker(const CheckOptions& options, Visitor visit, std::optional<Overlay> overlay = {},
          Inspection inspect = {});

  void add_path(const std::string& path);
  void add_text(std::string_view text, std::string_view name);
  void finish();

  std::vector<Chore> unmade_edits;  ///< With their reasons, if edits are to be made.

 private:
  /// Reports are handed over in the order of the files, and some must wait for the last of those.
  struct Pending {
    std::unique_ptr<InputFile> file;  ///< Null once it has been reported on.
    bool is_judged = false;
    std::optional<FileReport> report = {};
  };

  void add_file(const std::string& path, bool is_found, References* references,
                const std::function<std::string()>& read);
  void add_compressed(std::unique_ptr<InputFile> file);
  bool is_worth_reading(InputFile& file) const;
  void take(std::unique_ptr<InputFile> file);
  void judge(InputFile& file);
  void conclude(Pending& one);

  const CheckOptions& options_;
  const Visitor visit_;
  const bool is_for_edits_;
  const Overlay overlay_;
  const Inspection inspect_;
  std::deque<Pending> pending_;
  std::size_t kept_bytes_ = 0;
  JobCheck job_;
  JobHosts hosts_;
  JobLogs logs_;
  OwnFindings reported_;
  Roots roots_;
};

/// As check_paths(), but it fails by throwing, and on any named file that it cannot read to its end. It
/// changes no file.
Changes check_over(const Overlay& overlay, const std::vector<std::string>& paths, const CheckOptions& options,
                   const Inspection& inspect = {});

}  // namespace detail
TPUTOPO_END_NAMESPACE
