// Terraform's language, as a tree with positions.
#pragma once

#include <string_view>

#include "source/source_text.hpp"
#include "syntax/tree.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The keys under which a block holds its labels.
inline constexpr std::string_view block_labels[] = {"#0", "#1"};

/// Calls `visit` with the file's body. A body is a mapping, in which a block stands under its type. Nothing
/// is evaluated: a reference is the scalar "${var.x}", and any other expression has a "?" before it, as "${?1
/// + 1}".
void read_hcl(const SourceText& input, std::string_view name, const NodeVisitor& visit);

}  // namespace detail
TPUTOPO_END_NAMESPACE
