// The C interface. It only converts arguments, and keeps exceptions on this side.
#include "tputopo/tputopo.h"

#include <cstring>
#include <new>

#include "tputopo/core/concat.hpp"
#include "tputopo/toolkit.hpp"

// NOLINTBEGIN(readability-identifier-naming): C's names.
struct tputopo_error {
  tputopo::Error value;
};
struct tputopo_slice {
  tputopo::Slice value;
};
struct tputopo_job {
  tputopo::JobRequest value;
};
struct tputopo_plan {
  tputopo::Placement value;
  tputopo::Notices notices;
};
struct tputopo_environment {
  tputopo::Environment value;
};
struct tputopo_report {
  tputopo::FileReport value;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace tputopo;

static_assert(all_profiles[TPUTOPO_PROFILE_SPLIT] == Profile::split &&
              all_profiles.size() == TPUTOPO_PROFILE_SPLIT + 1);
static_assert(all_formats[TPUTOPO_FORMAT_JSON] == Format::json &&
              all_formats.size() == TPUTOPO_FORMAT_JSON + 1);
static_assert(all_ports.size() == TPUTOPO_JOB_JAX_COORDINATOR_PORT - TPUTOPO_JOB_BASE_PORT + 1);
static_assert(all_verdicts[TPUTOPO_UNKNOWN] == Verdict::unknown);

tputopo_error out_of_memory{{ErrorCode::capacity, {"out of memory; try a smaller input"}}};

/// Carries an Error to the edge of the library.
struct Refusal {
  Error error;
};

template <class Work>
tputopo_error* attempt(const Work& work) noexcept {
  try {
    work();
    return nullptr;
  } catch (const Refusal& refusal) {
    auto* error = new (std::nothrow) tputopo_error{refusal.error};
    return error == nullptr ? &out_of_memory : error;
  } catch (...) {
    return &out_of_memory;
  }
}

[[noreturn]] void refuse(ErrorCode code, detail::Pieces message) { throw Refusal{{code, message}}; }

[[noreturn]] void refuse_enum(const char* name, int value) {
  refuse(ErrorCode::invalid_option,
         {value, " is no value for `", name, "`; use one of the constants that tputopo.h gives for it"});
}

template <class T>
T* given(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(ErrorCode::invalid_option, {"`", name, "` is NULL; pass a pointer"});
  return pointer;
}

template <class T>
T unwrap(Result<T>&& result) {
  if (!result) throw Refusal{result.error()};
  return *std::move(result);
}

template <class List>
auto item_of(const List& list, int index, const char* name) {
  if (index < 0 || static_cast<std::size_t>(index) >= std::size(list)) refuse_enum(name, index);
  return list[static_cast<std::size_t>(index)];
}

void copy_out(const std::string& text, char* buffer, std::size_t capacity, std::size_t* needed) {
  if (needed != nullptr) *needed = text.size() + 1;
  if (capacity <= text.size())
    refuse(ErrorCode::capacity, {"this text needs a capacity of ", text.size() + 1, ", not ", capacity});
  std::memcpy(given(buffer, "buffer"), text.c_str(), text.size() + 1);
}

std::vector<std::string> list_of(std::string_view text) {
  return text.empty() ? std::vector<std::string>{} : split_hosts(text).hosts;
}

Block block_of(const tputopo_plan* plan, Process process) {
  return unwrap(given(plan, "plan")->value.plan.find_block(process));
}

}  // namespace

// Each of these views a string literal, so it ends in a NUL.
const char* tputopo_version() { return version.data(); }
const char* tputopo_error_code(const tputopo_error* error) {
  return error == nullptr ? "" : name_of(error->value.code()).data();
}
const char* tputopo_error_message(const tputopo_error* error) {
  return error == nullptr ? "" : error->value.message().c_str();
}

void tputopo_error_free(tputopo_error* error) {
  if (error != &out_of_memory) delete error;
}

tputopo_error* tputopo_parse(const char* name, const char* topology, int chips_per_host, int twisted,
                             tputopo_slice** slice) {
  return attempt([&] {
    given(slice, "slice");
    *slice = new tputopo_slice{unwrap(
        parse(given(name, "name"), {topology == nullptr ? "" : topology, chips_per_host, twisted != 0}))};
  });
}

tputopo_error* tputopo_slice_count(const tputopo_slice* slice, int which, int* count) {
  return attempt([&] {
    const Slice& own = given(slice, "slice")->value;
    const int counts[] = {own.hosts(),   own.chips(),          own.cores(),
                          own.devices(), own.chips_per_host(), own.devices_per_host()};
    *given(count, "count") = item_of(counts, which, "which");
  });
}

tputopo_error* tputopo_slice_text(const tputopo_slice* slice, int which, char* buffer, size_t capacity,
                                  size_t* needed) {
  return attempt([&] {
    const Slice& own = given(slice, "slice")->value;
    const std::string texts[] = {own.name(), own.topology(), own.machine_type(), to_json(own)};
    copy_out(item_of(texts, which, "which"), buffer, capacity, needed);
  });
}

void tputopo_slice_free(tputopo_slice* slice) { delete slice; }

tputopo_error* tputopo_job_new(const tputopo_slice* slice, int profile, tputopo_job** job) {
  return attempt([&] {
    given(job, "job");
    *job = new tputopo_job{{{given(slice, "slice")->value, item_of(all_profiles, profile, "profile")}}};
  });
}

tputopo_error* tputopo_detect(int profile, tputopo_job** job) {
  return attempt([&] {
    given(job, "job");
    const Profile chosen = item_of(all_profiles, profile, "profile");
    const Detection found = unwrap(detect());
    *job = new tputopo_job{{{found.slice, chosen}, {}, {}, found}};
  });
}

tputopo_error* tputopo_job_set_text(tputopo_job* job, int setting, const char* value) {
  return attempt([&] {
    JobSpec& spec = given(job, "job")->value.spec;
    const std::string_view text = given(value, "value");
    if (setting < TPUTOPO_JOB_HOSTS || setting > TPUTOPO_JOB_SUBSLICE) refuse_enum("setting", setting);
    if (setting == TPUTOPO_JOB_HOSTS) spec.hosts = list_of(text);
    if (setting == TPUTOPO_JOB_SERVICE_HOSTS) spec.service_hosts = list_of(text);
    if (setting == TPUTOPO_JOB_UNSET) spec.unset = list_of(text);
    if (setting == TPUTOPO_JOB_COORDINATOR) spec.coordinator = text;
    if (setting == TPUTOPO_JOB_SUBSLICE) spec.subslice = text;
  });
}

tputopo_error* tputopo_job_set_number(tputopo_job* job, int setting, int value) {
  return attempt([&] {
    JobSpec& spec = given(job, "job")->value.spec;
    const bool is_port = setting >= TPUTOPO_JOB_BASE_PORT && setting <= TPUTOPO_JOB_JAX_COORDINATOR_PORT;
    if (!is_port && (setting < TPUTOPO_JOB_NUM_SLICES || setting > TPUTOPO_JOB_NO_METADATA))
      refuse_enum("setting", setting);
    if (is_port) spec.ports[item_of(all_ports, setting - TPUTOPO_JOB_BASE_PORT, "setting")] = value;
    if (setting == TPUTOPO_JOB_NUM_SLICES) spec.num_slices = value;
    if (setting == TPUTOPO_JOB_SLICE_ID) job->value.slice_id = value;
    if (setting == TPUTOPO_JOB_PROCESSES_PER_HOST) spec.processes_per_host = value;
    if (setting == TPUTOPO_JOB_CHIPS_PER_JOB) spec.chips_per_job = value;
    if (setting == TPUTOPO_JOB_NO_METADATA) spec.no_metadata = value != 0;
  });
}

tputopo_error* tputopo_job_set_numbers(tputopo_job* job, int setting, const int* values, size_t count) {
  return attempt([&] {
    JobSpec& spec = given(job, "job")->value.spec;
    if (setting < TPUTOPO_JOB_CHIPS || setting > TPUTOPO_JOB_BOUNDS) refuse_enum("setting", setting);
    given(values, "values");
    if (setting == TPUTOPO_JOB_CHIPS) spec.chips = std::vector<int>{values, values + count};
    if (setting == TPUTOPO_JOB_WORKER_MAP) spec.worker_map = std::vector<int>{values, values + count};
    if (setting != TPUTOPO_JOB_BOUNDS) return;
    if (count != 3) refuse(ErrorCode::invalid_option, {"job bounds are three numbers, not ", count});
    spec.job_bounds = {values[0], values[1], values[2]};
  });
}

tputopo_error* tputopo_job_add_variable(tputopo_job* job, const char* name, const char* value) {
  return attempt([&] {
    given(job, "job")->value.spec.extra_variables.emplace_back(given(name, "name"), given(value, "value"));
  });
}

void tputopo_job_free(tputopo_job* job) { delete job; }

tputopo_error* tputopo_make_plan(const tputopo_job* job, tputopo_plan** plan) {
  return attempt([&] {
    given(plan, "plan");
    JobRequest request = given(job, "job")->value;
    // Each call for a block names its slice, and is refused unless that is this one.
    const bool lacks_slice_id = !request.spec.coordinator.empty() && !request.slice_id && !request.detection;
    if (lacks_slice_id) request.slice_id = 0;
    Notices notices = request.detection ? request.detection->notices : Notices{};
    Placement placed = unwrap(place_job(std::move(request), notices));
    if (lacks_slice_id) {
      placed.lacks_slice_id = {ErrorCode::invalid_option,
                               {"a coordinator needs TPUTOPO_JOB_SLICE_ID, to say whose hosts these are"}};
    }
    *plan = new tputopo_plan{std::move(placed), std::move(notices)};
  });
}

tputopo_error* tputopo_plan_slice(const tputopo_plan* plan, tputopo_slice** slice) {
  return attempt([&] {
    given(slice, "slice");
    *slice = new tputopo_slice{given(plan, "plan")->value.plan.slice()};
  });
}

tputopo_error* tputopo_plan_own_process(const tputopo_plan* plan, int* slice_id, int* worker,
                                        int* local_rank) {
  return attempt([&] {
    given(slice_id, "slice_id");
    given(worker, "worker");
    given(local_rank, "local_rank");
    const ChosenProcess own =
        unwrap(choose_process(given(plan, "plan")->value, {std::nullopt, /*finds_worker=*/true}));
    *slice_id = own.process.slice;
    *worker = own.process.worker;
    *local_rank = own.whole_host ? -1 : own.process.local_rank;
  });
}

tputopo_error* tputopo_plan_notices(const tputopo_plan* plan, char* buffer, size_t capacity, size_t* needed) {
  return attempt([&] {
    std::string lines;
    for (const Notice& notice : given(plan, "plan")->notices)
      lines += detail::concat({name_of(notice.severity), ": ", notice.message, "\n"});
    copy_out(lines, buffer, capacity, needed);
  });
}

tputopo_error* tputopo_plan_processes_per_host(const tputopo_plan* plan, int* count) {
  return attempt([&] { *given(count, "count") = given(plan, "plan")->value.plan.processes_per_host(); });
}

tputopo_error* tputopo_plan_notes(const tputopo_plan* plan, char* buffer, size_t capacity, size_t* needed) {
  return attempt([&] {
    std::string lines;
    for (const Note& note : given(plan, "plan")->value.plan.notes())
      lines += detail::concat({note.text(), "\n"});
    copy_out(lines, buffer, capacity, needed);
  });
}

tputopo_error* tputopo_block_text(const tputopo_plan* plan, int slice_id, int worker, int local_rank,
                                  int format, char* buffer, size_t capacity, size_t* needed) {
  return attempt([&] {
    copy_out(unwrap(to_string(block_of(plan, {slice_id, worker, local_rank}),
                              item_of(all_formats, format, "format"))),
             buffer, capacity, needed);
  });
}

tputopo_error* tputopo_block_environment(const tputopo_plan* plan, int slice_id, int worker, int local_rank,
                                         char* const* parent, tputopo_environment** environment) {
  return attempt([&] {
    given(environment, "environment");
    *environment =
        new tputopo_environment{block_of(plan, {slice_id, worker, local_rank}).merged_over(parent)};
  });
}

void tputopo_plan_free(tputopo_plan* plan) { delete plan; }

char* const* tputopo_environment_envp(const tputopo_environment* environment) {
  return environment == nullptr ? nullptr : environment->value.envp();
}
void tputopo_environment_free(tputopo_environment* environment) { delete environment; }

tputopo_error* tputopo_check_text(const char* text, size_t size, const char* name, const tputopo_slice* slice,
                                  tputopo_report** report) {
  return attempt([&] {
    given(report, "report");
    CheckOptions options;
    if (slice != nullptr) options.slice = slice->value;
    *report =
        new tputopo_report{unwrap(report_on_text({given(text, "text"), size}, given(name, "name"), options))};
  });
}

tputopo_error* tputopo_report_verdict(const tputopo_report* report, int* verdict) {
  return attempt(
      [&] { *given(verdict, "verdict") = static_cast<int>(given(report, "report")->value.verdict()); });
}

int tputopo_report_ok(const tputopo_report* report) {
  return report != nullptr && report->value.ok() ? 1 : 0;
}

int tputopo_report_has_errors(const tputopo_report* report) {
  return report == nullptr || report->value.has_errors() ? 1 : 0;
}

tputopo_error* tputopo_report_json(const tputopo_report* report, char* buffer, size_t capacity,
                                   size_t* needed) {
  return attempt([&] {
    given(report, "report");
    copy_out(to_json(report->value), buffer, capacity, needed);
  });
}

void tputopo_report_free(tputopo_report* report) { delete report; }
