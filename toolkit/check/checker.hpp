// A check of files as they would be after some edits.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check/checked_file.hpp"
#include "check/read/references.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Sees all the files at once, with their facts, after the last rule has run.
using Inspection = std::function<void(const CheckedFiles& files)>;

/// As check_paths(), but it fails by throwing, and on any named file that it cannot read to its end.
PathReport check_over(const Overlay& overlay, const std::vector<std::string>& paths,
                      const CheckOptions& options, const Inspection& inspect = {});

}  // namespace detail
TPUTOPO_END_NAMESPACE
