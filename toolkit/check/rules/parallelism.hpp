// The rules on a program's parallelism, against the hardware that it gets.
#pragma once

#include <optional>
#include <vector>

#include "check/read/reading.hpp"

namespace tputopo::detail {

/// The key=value settings of one run of MaxText, or of MaxDiffusion, which has the same keys.
struct MaxTextRun {
  enum class Program { trainer, reinforcement_learning, diffusion };
  Program program = Program::trainer;
  std::vector<StatedText> settings;
  bool has_other_config = false;  ///< A file other than base.yml may set what the command does not.
  bool open = false;              ///< Words or variables that are not known may set anything.
};

void check_maxtext(const MaxTextRun& run, const std::optional<Target>& target, FileCheck& file);

struct VllmRun {
  StatedNumber tensor;
  StatedNumber data;
  StatedNumber pipeline;
  bool may_span = false;  ///< Ray could give it the devices of other pods too.
};

void check_vllm(const VllmRun& run, const Target& target, FileCheck& file);

}  // namespace tputopo::detail
