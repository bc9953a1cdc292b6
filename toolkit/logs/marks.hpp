// The texts that make a line of a log worth reading.
#pragma once

#include <cstddef>
#include <string_view>

#include "logs/messages.hpp"
#include "syntax/multi_search.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The marks start with the fragments of `log_messages`. These follow, and then those of other readers.
enum LogMark : std::size_t {
  exit_status_mark = std::size(log_messages),
  job_end_line_mark,
  script_status_mark,
  gcloud_status_mark,
  srun_status_mark,
  gcloud_start_mark,
  first_other_mark
};

inline constexpr std::string_view exit_status_words = ") failed with status ";
/// What a launch script of `config` prints, after the label of the host.
inline constexpr std::string_view script_status_words = "tputopo: job failed with status ";
inline constexpr std::string_view gcloud_status_words = "Command execution on worker ";
inline constexpr std::string_view gcloud_start_words = "SSH: Attempting to connect to worker ";
inline constexpr std::string_view libtpu_summary_mark = "[libtpu] init:";

const MultiSearch& log_marks();

/// The line around an offset. Of a very long one it gives only the part nearby.
std::string_view line_around(std::string_view text, std::size_t offset);

/// False if its line shows that another program has used the message's words.
bool is_meant(const LogMessage& message, std::string_view line);

}  // namespace detail
TPUTOPO_END_NAMESPACE
