// The line that libtpu prints at start-up, which states that worker's environment as it was read.
#include <set>

#include "logs/logs.hpp"
#include "logs/marks.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The variable that wins for each key of the line.
constexpr std::pair<std::string_view, std::string_view> summary_keys[] = {
    {" accelerator_type=", "TPU_ACCELERATOR_TYPE"},
    {" worker_id=", "TPU_WORKER_ID"},
    {"_chips_per_host_bounds=", "TPU_CHIPS_PER_PROCESS_BOUNDS"},
    {"deepsea_host_bounds=", "TPU_PROCESS_BOUNDS"},
    {"_hal_included_devicepaths=", "TPU_VISIBLE_DEVICE_PATHS"},
    {"_hal_included_devs=", "TPU_VISIBLE_CHIPS"},
    {"_slice_builder_worker_port=", "TPU_PROCESS_PORT"},
    {"_slice_builder_worker_addresses=", "TPU_PROCESS_ADDRESSES"},
};

/// The words that say which libtpu this is. No source gives their keys, so it takes those that could.
std::string build_in(std::string_view line) {
  Words build;
  bool is_in_head = true;
  for (Fields words{line.substr(libtpu_summary_mark.size()), ' '}; !words.done();) {
    const std::string_view word = words.next();
    const std::string_view key = word.substr(0, word.find('='));
    is_in_head = is_in_head && key != "accelerator_type" && !starts_with(word, "--");
    const bool is_keyed =
        key.size() < word.size() && (contains(key, "build") || contains(key, "version") ||
                                     is_one_of_any_case(key, "cl,changelist,commit,libtpu,label"));
    const bool is_bare = is_in_head && key == word && word.find_first_not_of("0123456789:,()[]") != npos;
    if (!starts_with(word, "--") && (is_keyed || is_bare)) build.push_back(word);
  }
  return listed(build, " ");
}

void read_summary(std::string_view line, const std::string& worker, const SourceText& input, bool is_repeat,
                  FileReading& file) {
  StatedText abridged;
  Dump dump;
  StatedNumber addresses{std::nullopt, "the number of addresses"};
  for (const auto& [key, name] : summary_keys) {
    const std::size_t at = line.find(key);
    if (at == npos) continue;
    std::string_view value = line.substr(at + key.size());
    // Bounds and lists may have blanks in them, and a failed look-up leaves its whole warning.
    value = value.substr(0, std::min(value.find(" --"), value.find(" worker_id=")));
    if (starts_with(value, "(")) {  // "(16)[a:8476,a:8477,...,d:8479]"
      addresses = {read_natural(value.substr(1, value.find(')') - 1)), addresses.name,
                   input.locate(value.substr(0, value.find(')') + 1))};
      value = value.substr(value.find('[') + 1);
      value = value.substr(0, value.find(']'));
      if (contains(value, "...")) abridged = {value, {}, addresses.where};
    }
    if (!starts_with(value, "WARNING")) dump.set(name, trim(value), input.locate(value));
  }
  const std::optional<Extents> grid =
      read_extents(DumpAccess::find(dump, "TPU_PROCESS_BOUNDS").value.value_or(""), ',');
  const std::optional<Extents> chips =
      read_extents(DumpAccess::find(dump, "TPU_CHIPS_PER_PROCESS_BOUNDS").value.value_or(""), ',');
  // With several processes to a host, the id is that of the host or of the process, and the line does not say
  // which.
  if (chips && chips->product() < fewest_chips_of_a_peer && grid && grid->product() > 1)
    dump.set_unknown("TPU_WORKER_ID");
  const std::string build = build_in(line);
  const StatedText stated_build{build.empty() ? std::nullopt : std::optional<std::string_view>{build},
                                {},
                                input.locate(line.substr(0, 0))};
  ProcessEnvironment summary{std::move(dump), ProcessEnvironment::Completeness::partial};
  summary.addresses = addresses;
  summary.is_repeat = is_repeat;
  summary.worker = worker;
  summary.build = stated_build;
  summary.abridged_list = abridged;
  add_environment(std::move(summary), file);
}

}  // namespace

void read_libtpu_summaries(const SourceText& input, const LogFacts& logs, FileReading& file) {
  constexpr std::size_t most_summaries = 50'000;
  const std::string_view text = input.text();
  // A process that also printed its variables, or that was started again, is still one member of its job.
  const bool is_repeat = !file.facts.environments.empty();
  const std::optional<WorkerName> of_file = worker_of_file(file.name);
  std::set<std::pair<std::optional<WorkerName>, std::string_view>> seen;
  for (std::size_t at = text.find(libtpu_summary_mark); at != npos; at = text.find(libtpu_summary_mark, at)) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    const std::optional<WorkerName> speaker = speaker_of(line_around(text, at), of_file).name;
    at += line.size();
    if (seen.size() == most_summaries)
      fail({file.name, " is past the limit of 50,000 summaries of libtpu; split it"});
    if (seen.emplace(speaker, line).second)
      read_summary(line, speaker ? text_of(*speaker, names_several_slices(logs.workers)) : "", input,
                   is_repeat, file);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
