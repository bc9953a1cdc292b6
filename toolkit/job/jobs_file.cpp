// The jobs of a sweep.
#include "base/encoding.hpp"
#include "base/failure.hpp"
#include "platform/files.hpp"
#include "tputopo/toolkit/jobs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::vector<JobLine> jobs_of_file(std::string_view path) {
  const std::string name{display_name(path)};
  const std::string text = decode_text(read_bytes(std::string{path}), name);
  if (contains(text, '\0')) refuse_binary(name);
  std::vector<JobLine> jobs;
  int number = 1;
  for (Fields lines{text, '\n'}; !lines.done(); ++number) {
    const std::string_view line = trim(lines.next());
    if (!line.empty() && line.front() != '#') jobs.push_back({number, std::string{line}});
  }
  if (jobs.empty()) fail({name, " has no jobs; write one on each line"});
  return jobs;
}

}  // namespace

}  // namespace detail

Result<std::vector<JobLine>> read_jobs_file(std::string_view path) {
  return detail::guarded([&] { return detail::jobs_of_file(path); });
}

TPUTOPO_END_NAMESPACE
