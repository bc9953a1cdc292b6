// What the rest of the toolkit may ask of the reader of logs and its rules.
#pragma once

#include <string_view>

#include "check/read/reading.hpp"
#include "check/rules/context.hpp"
#include "logs/job_logs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Whether it has a message that only the log of a job would.
bool has_startup_error(std::string_view text);

/// With `is_log`, even a text with nothing that the check knows counts as a worker's log.
void read_messages(const SourceText& input, bool is_log, FileReading& file, LogFacts& logs);

/// It adds each as an environment, and comes after read_messages().
void read_libtpu_summaries(const SourceText& input, const LogFacts& logs, FileReading& file);

/// `first_beside` is the first statement that stands in the same text.
void read_listing(const SourceText& input, StatementId first_beside, FileReading& file, LogFacts& logs);

// These come after the rules on environments, which tell the slice.

void check_listings(const LogFacts& logs, bool asks_for_slice, RuleContext& context);

/// With a `job`, who failed is left to a check of all its logs.
void check_messages(const LogFacts& logs, const Facts& facts, RuleContext& context, JobLogs* job);

}  // namespace detail
TPUTOPO_END_NAMESPACE
