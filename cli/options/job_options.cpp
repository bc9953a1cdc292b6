#include "options/job_options.hpp"

#include "io/failure.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

const std::vector<JobOption>& job_table() {
  static const std::vector<JobOption> table = tputopo::job_options();
  return table;
}

Option option_of(const JobOption& row) {
  Option option{row.name.c_str(), row.value, row.help, {}, row.repeatable, row.heading};
  if (row.name != "profile") return option;
  for (const Profile profile : all_profiles) option.choices.push_back(name_of(profile));
  return option;
}

}  // namespace

Option job_option(std::string_view name) {
  return option_of(*std::find_if(job_table().begin(), job_table().end(),
                                 [&](const JobOption& row) { return row.name == name; }));
}

Options job_options(Placed placed) {
  Options options = slice_options();
  for (const JobOption& row : job_table()) {
    if (!row.is_placed || placed == Placed::too) options.push_back(option_of(row));
  }
  return options;
}

JobSpec job_from(const Arguments& arguments, const Slice& slice) {
  JobSpec job{slice};
  for (const JobOption& row : job_table()) {
    for (const std::string_view value : arguments.all(row.name)) {
      if (const std::optional<Error> error = row.read(job, value)) fail({error->message()});
    }
  }
  return job;
}

}  // namespace tputopo::cli
