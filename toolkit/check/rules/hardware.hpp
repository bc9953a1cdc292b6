// The rules on ordering hardware. Shell, Terraform and blueprints only fill these claims in.
#pragma once

#include <string_view>
#include <vector>

#include "check/read/reading.hpp"
#include "tputopo/dialects.hpp"

namespace tputopo::detail {

struct NodePool {
  StatedText machine_type = {};
  StatedText topology = {};
  StatedNumber nodes = {};
  StatedNumber max_nodes = {};
  StatedNumber total_max_nodes = {};
  StatedNumber zones = {};
  StatedNumber slices = {};
  StatedText placement_type = {};
  StatedText policy_name = {};
  /// Settings may come from elsewhere too, so that none counts as missing.
  bool open = false;
};

/// Says nothing of a pool that has no TPUs.
void check_node_pool(const NodePool& pool, FileCheck& file);

struct TpuVm {
  StatedText accelerator = {};  ///< A name, or with a topology a generation.
  StatedText topology = {};
  StatedText runtime_version = {};
  StatedNumber slices = {};
  /// False where the verdict rests on something that the caller compares with the slice.
  bool is_all_there_is = true;
};

/// The slice, with the count of its slices if that is stated.
std::optional<Target> check_tpu_vm(const TpuVm& tpu, FileCheck& file);

/// The slice that a name stands for to one tool. If the tool lacks the name, it warns and gives `known`.
KnownSlice in_dialect(const StatedText& name, const KnownSlice& known, Dialect dialect, Findings& findings);

/// Warns of an image that is known not to work on the generation.
void check_runtime_version(const StatedText& version, const GenerationRow& row, Findings& findings);

/// The Cloud TPU API takes only the platform's own name for a generation.
void check_platform_spelling(const StatedText& name, const std::optional<Target>& target, Findings& findings);

/// Values under names that are private to a module or a script. Each is taken for what it looks like.
void check_loose_values(const std::vector<StatedText>& values, FileCheck& file);

/// A value that people write where the reader is to put their own: TPU_TYPE, <zone>, v4-N, my-topology.
StatedText unless_stand_in(StatedText text);

/// A count, which is unknown unless it is all digits.
StatedNumber count_of(const StatedText& text);

}  // namespace tputopo::detail
