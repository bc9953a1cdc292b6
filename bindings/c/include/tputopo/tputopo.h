/* The C interface of tputopo, in C99. docs/c.md has an example.
 *
 * A function that can fail returns NULL, or an error that the caller frees; after an error it has written no
 * result. No call aborts or throws. Handles do not depend on each other, and each *_free takes NULL. A
 * function that writes text ends it with a NUL, and sets *needed (if `needed` is not NULL) to the capacity
 * that it takes; a smaller buffer is the error "capacity". */
#ifndef TPUTOPO_TPUTOPO_H
#define TPUTOPO_TPUTOPO_H

/* NOLINTBEGIN(modernize-use-using,readability-identifier-naming): this is C. */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tputopo_error tputopo_error;
typedef struct tputopo_slice tputopo_slice;
typedef struct tputopo_job tputopo_job;
typedef struct tputopo_plan tputopo_plan;
typedef struct tputopo_environment tputopo_environment;
typedef struct tputopo_report tputopo_report;

/** The release, as MAJOR.MINOR.PATCH. */
const char* tputopo_version(void);

/** The name of the error's code, as in C++: "no_such_size". A null pointer or a bad enum value is
 * "invalid_option". */
const char* tputopo_error_code(const tputopo_error* error);
/** A sentence that names the cause and the remedy. */
const char* tputopo_error_message(const tputopo_error* error);
void tputopo_error_free(tputopo_error* error);

/** The counts of a slice. */
enum {
  TPUTOPO_HOSTS,
  TPUTOPO_CHIPS,
  TPUTOPO_CORES,
  TPUTOPO_DEVICES,
  TPUTOPO_CHIPS_PER_HOST,
  TPUTOPO_DEVICES_PER_HOST
};
/** The texts of a slice. The JSON has every fact. */
enum { TPUTOPO_NAME, TPUTOPO_TOPOLOGY, TPUTOPO_MACHINE_TYPE, TPUTOPO_SLICE_JSON };

/** The slice of any accelerator name. `topology` may be NULL, and `chips_per_host` 0, for the defaults. */
tputopo_error* tputopo_parse(const char* name, const char* topology, int chips_per_host, int twisted,
                             tputopo_slice** slice);
tputopo_error* tputopo_slice_count(const tputopo_slice* slice, int which, int* count);
tputopo_error* tputopo_slice_text(const tputopo_slice* slice, int which, char* buffer, size_t capacity,
                                  size_t* needed);
void tputopo_slice_free(tputopo_slice* slice);

enum {
  TPUTOPO_PROFILE_HOST,
  TPUTOPO_PROFILE_PJRT,
  TPUTOPO_PROFILE_XRT,
  TPUTOPO_PROFILE_XRT_NODE,
  TPUTOPO_PROFILE_TORCH_TPU,
  TPUTOPO_PROFILE_SPLIT
};
/** The settings of a job that are text. The first three are comma lists. */
enum {
  TPUTOPO_JOB_HOSTS,
  TPUTOPO_JOB_SERVICE_HOSTS,
  TPUTOPO_JOB_UNSET,
  TPUTOPO_JOB_COORDINATOR,
  TPUTOPO_JOB_SUBSLICE
};
/** The settings of a job that are one number. */
enum {
  TPUTOPO_JOB_NUM_SLICES = 100,
  TPUTOPO_JOB_SLICE_ID, /**< With a coordinator, the slice whose hosts are given. */
  TPUTOPO_JOB_PROCESSES_PER_HOST,
  TPUTOPO_JOB_CHIPS_PER_JOB,
  TPUTOPO_JOB_NO_METADATA, /**< Not 0, for a place with no metadata server. */
  TPUTOPO_JOB_BASE_PORT = 200,
  TPUTOPO_JOB_MESH_SERVICE_PORT,
  TPUTOPO_JOB_SERVICE_PORT,
  TPUTOPO_JOB_MASTER_PORT,
  TPUTOPO_JOB_MEGASCALE_PORT,
  TPUTOPO_JOB_METRICS_PORT,
  TPUTOPO_JOB_JAX_COORDINATOR_PORT
};
/** The settings of a job that are a list of numbers. */
enum { TPUTOPO_JOB_CHIPS = 300, TPUTOPO_JOB_WORKER_MAP, TPUTOPO_JOB_BOUNDS };

/** A job copies what it is given. Its settings mean what the flags of `tputopo env` do. */
tputopo_error* tputopo_job_new(const tputopo_slice* slice, int profile, tputopo_job** job);
/** The job of this machine's slice, as `auto` finds it. What you then set wins over what was found. */
tputopo_error* tputopo_detect(int profile, tputopo_job** job);
tputopo_error* tputopo_job_set_text(tputopo_job* job, int setting, const char* value);
tputopo_error* tputopo_job_set_number(tputopo_job* job, int setting, int value);
tputopo_error* tputopo_job_set_numbers(tputopo_job* job, int setting, const int* values, size_t count);
tputopo_error* tputopo_job_add_variable(tputopo_job* job, const char* name, const char* value);
void tputopo_job_free(tputopo_job* job);

enum {
  TPUTOPO_FORMAT_SH,
  TPUTOPO_FORMAT_FISH,
  TPUTOPO_FORMAT_DOTENV,
  TPUTOPO_FORMAT_DOCKER,
  TPUTOPO_FORMAT_K8S,
  TPUTOPO_FORMAT_JSON
};

/** Validates the job. Any number of threads may read a plan. */
tputopo_error* tputopo_make_plan(const tputopo_job* job, tputopo_plan** plan);
tputopo_error* tputopo_plan_processes_per_host(const tputopo_plan* plan, int* count);
tputopo_error* tputopo_plan_slice(const tputopo_plan* plan, tputopo_slice** slice);
/** Which host of the plan this machine is: the one that was detected, or else as `--worker auto` finds it.
 * `local_rank` is -1 unless the platform has given this container one process of the host. */
tputopo_error* tputopo_plan_own_process(const tputopo_plan* plan, int* slice_id, int* worker,
                                        int* local_rank);
/** The doubts about its hosts and its detection, a line each that starts with "note: " or "warning: "; often
 * empty. */
tputopo_error* tputopo_plan_notices(const tputopo_plan* plan, char* buffer, size_t capacity, size_t* needed);
/** Where the plan rests on weak evidence, a line each; often empty. */
tputopo_error* tputopo_plan_notes(const tputopo_plan* plan, char* buffer, size_t capacity, size_t* needed);
/** The block of one process, as text. */
tputopo_error* tputopo_block_text(const tputopo_plan* plan, int slice_id, int worker, int local_rank,
                                  int format, char* buffer, size_t capacity, size_t* needed);
/** The block of one process over `parent`, which is `environ` or NULL, less the names to unset. */
tputopo_error* tputopo_block_environment(const tputopo_plan* plan, int slice_id, int worker, int local_rank,
                                         char* const* parent, tputopo_environment** environment);
void tputopo_plan_free(tputopo_plan* plan);

/** For execve. It lasts as long as the environment; NULL for NULL. */
char* const* tputopo_environment_envp(const tputopo_environment* environment);
void tputopo_environment_free(tputopo_environment* environment);

enum { TPUTOPO_CONSISTENT, TPUTOPO_INCONSISTENT, TPUTOPO_UNKNOWN };

/** Checks the bytes of a file. `slice` may be NULL; it is for a file that names none. */
tputopo_error* tputopo_check_text(const char* text, size_t size, const char* name, const tputopo_slice* slice,
                                  tputopo_report** report);
tputopo_error* tputopo_report_verdict(const tputopo_report* report, int* verdict);
/** 1 only if something was compared and all of it agrees; 0 for NULL. */
int tputopo_report_ok(const tputopo_report* report);
/** 1 if a finding is an error, and for NULL. */
int tputopo_report_has_errors(const tputopo_report* report);
/** The findings, as `tputopo check --format json` writes them. */
tputopo_error* tputopo_report_json(const tputopo_report* report, char* buffer, size_t capacity,
                                   size_t* needed);
void tputopo_report_free(tputopo_report* report);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

#endif
