// Logs as a viewer gives them: Cloud Logging's JSON, YAML, CSV and values, stern's, and any with the newest
// line first.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

using LinesVisitor = std::function<void(std::string_view lines)>;
/// Hands over a text in pieces, each of whole lines unless one line is longer than a piece.
using LinesSource = std::function<void(const LinesVisitor& take)>;

enum class ExportForm { none, json, yaml, csv, columns, newest_first };

/// By the first few kilobytes. The last two forms have no mark of their own, and are found only if `is_log`.
ExportForm export_form_of(std::string_view start, bool is_log);

/// Hands the entries to `take` as the lines of `kubectl logs --prefix --timestamps`, with those of each
/// container in the order of their times. It returns the line of the file that each came from. Past 256 MiB
/// of entries, the older ones of each container are left out.
std::vector<int> replay_export(ExportForm form, std::string_view name, const LinesSource& read,
                               const LinesVisitor& take);

}  // namespace detail
TPUTOPO_END_NAMESPACE
