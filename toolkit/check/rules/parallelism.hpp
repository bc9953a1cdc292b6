// The rules on a program's parallelism, against the hardware that it gets.
#pragma once

#include <optional>
#include <vector>

#include "check/file_check.hpp"

namespace tputopo::detail {

/// The key=value settings of one MaxText run.
struct MaxTextRun {
  std::vector<StatedText> settings;
  bool has_other_config = false;  ///< A file other than base.yml may set what the command does not.
  bool open = false;              ///< Words or variables that are not known may set anything.
};

void check_maxtext(const MaxTextRun& run, const std::optional<Target>& target, Findings& findings);

/// `may_span` says that Ray could give it the devices of other pods too.
void check_tensor_parallel_size(const StatedNumber& size, const Target& target, bool may_span,
                                Findings& findings);

}  // namespace tputopo::detail
