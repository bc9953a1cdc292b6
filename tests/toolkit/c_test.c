/* Every function of the C interface, and how each refuses a null pointer, a bad enum value or a short buffer.
 */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tputopo/tputopo.h>

static int failures = 0;

static void expect(int holds, int line) {
  if (!holds) failures += printf("line %d failed\n", line);
}

static void expect_code(tputopo_error* error, const char* code, int line) {
  expect(strcmp(tputopo_error_code(error), code) == 0 && (!error || *tputopo_error_message(error)), line);
  tputopo_error_free(error);
}

#define HOLDS(condition) expect(condition, __LINE__)
#define GIVES(call, code) expect_code(call, code, __LINE__)
#define WORKS(call) GIVES(call, "")
#define MISUSE(call) GIVES(call, "invalid_option")

static char text[4096];

static void test_slice(const tputopo_slice* slice) {
  int count = 0;
  size_t needed = 0;
  WORKS(tputopo_slice_count(slice, TPUTOPO_HOSTS, &count));
  MISUSE(tputopo_slice_count(slice, -1, &count));
  MISUSE(tputopo_slice_count(NULL, TPUTOPO_CHIPS, &count));
  MISUSE(tputopo_slice_count(slice, TPUTOPO_CHIPS, NULL));
  GIVES(tputopo_slice_text(slice, TPUTOPO_TOPOLOGY, NULL, 0, &needed), "capacity");
  GIVES(tputopo_slice_text(slice, TPUTOPO_TOPOLOGY, text, 5, NULL), "capacity");
  HOLDS(count == 2 && needed == 6 && text[0] == '\0');
  MISUSE(tputopo_slice_text(slice, TPUTOPO_TOPOLOGY, NULL, 6, NULL));
  WORKS(tputopo_slice_text(slice, TPUTOPO_TOPOLOGY, text, 6, NULL));
  HOLDS(strcmp(text, "2x2x2") == 0);
}

static void test_plan(const tputopo_slice* slice) {
  const int map[] = {1, 0};
  tputopo_job* job = NULL;
  tputopo_plan* plan = NULL;
  tputopo_environment* environment = NULL;
  int count = 0;
  MISUSE(tputopo_job_new(slice, 99, &job));
  WORKS(tputopo_job_new(slice, TPUTOPO_PROFILE_HOST, &job));
  GIVES(tputopo_make_plan(job, &plan), "host_count");
  MISUSE(tputopo_job_set_text(job, TPUTOPO_JOB_HOSTS, NULL));
  MISUSE(tputopo_job_set_text(job, TPUTOPO_JOB_NUM_SLICES, "2"));
  MISUSE(tputopo_job_set_number(job, TPUTOPO_JOB_HOSTS, 2));
  MISUSE(tputopo_job_set_numbers(job, TPUTOPO_JOB_BOUNDS, map, 2));
  WORKS(tputopo_job_set_text(job, TPUTOPO_JOB_HOSTS, "a,b"));
  WORKS(tputopo_job_set_text(job, TPUTOPO_JOB_SUBSLICE, "2x2x2"));
  WORKS(tputopo_job_set_numbers(job, TPUTOPO_JOB_WORKER_MAP, map, 2));
  WORKS(tputopo_job_set_number(job, TPUTOPO_JOB_METRICS_PORT, 9000));
  WORKS(tputopo_job_add_variable(job, "A", "it's"));
  WORKS(tputopo_make_plan(job, &plan));
  tputopo_job_free(job);

  WORKS(tputopo_plan_processes_per_host(plan, &count));
  WORKS(tputopo_plan_notes(plan, text, sizeof text, NULL));
  MISUSE(tputopo_block_text(plan, 0, 0, 0, 6, text, sizeof text, NULL));
  GIVES(tputopo_block_text(plan, 0, 2, 0, TPUTOPO_FORMAT_SH, text, sizeof text, NULL), "out_of_range");
  WORKS(tputopo_block_text(plan, 0, 0, 0, TPUTOPO_FORMAT_DOCKER, text, sizeof text, NULL));
  HOLDS(count == 1 && strstr(text, "TPU_WORKER_ID=1\nTPU_WORKER_HOSTNAMES=b,a\nA=it's\n") &&
        strstr(text, "=9000,"));
  WORKS(tputopo_block_environment(plan, 0, 0, 0, NULL, &environment));
  tputopo_plan_free(plan);
  HOLDS(strcmp(tputopo_environment_envp(environment)[0], "TPU_SKIP_MDS_QUERY=true") == 0 &&
        !tputopo_environment_envp(NULL));
  tputopo_environment_free(environment);
}

static void test_check(const tputopo_slice* slice) {
  tputopo_report* report = NULL;
  int verdict = TPUTOPO_UNKNOWN;
  MISUSE(tputopo_check_text(NULL, 0, "f", NULL, &report));
  GIVES(tputopo_check_text("a: b: c", 7, "f", NULL, &report), "unreadable");
  WORKS(tputopo_check_text("TPU_WORKER_ID=2", 15, "f", slice, &report));
  WORKS(tputopo_report_verdict(report, &verdict));
  WORKS(tputopo_report_json(report, text, sizeof text, NULL));
  HOLDS(verdict == TPUTOPO_INCONSISTENT && strstr(text, "\"code\":\"worker-id\""));
  tputopo_report_free(report);
}

static void test_detection(void) {
  tputopo_job* job = NULL;
  tputopo_plan* plan = NULL;
  tputopo_slice* slice = NULL;
  int slice_id = -1;
  int worker = -1;
  int rank = 0;
  /* With all three, no metadata server is asked. */
  HOLDS(!setenv("TPU_ACCELERATOR_TYPE", "v4-16", 1) && !setenv("TPU_WORKER_HOSTNAMES", "a,b", 1) &&
        !setenv("TPU_WORKER_ID", "1", 1));
  HOLDS(!setenv("GCE_METADATA_HOST", "127.0.0.1:9", 1));
  MISUSE(tputopo_detect(-1, &job));
  MISUSE(tputopo_detect(TPUTOPO_PROFILE_HOST, NULL));
  WORKS(tputopo_detect(TPUTOPO_PROFILE_HOST, &job));
  WORKS(tputopo_make_plan(job, &plan));
  MISUSE(tputopo_plan_own_process(plan, &slice_id, NULL, &rank));
  WORKS(tputopo_plan_own_process(plan, &slice_id, &worker, &rank));
  WORKS(tputopo_plan_notices(plan, text, sizeof text, NULL));
  HOLDS(slice_id == 0 && worker == 1 && rank == -1 && strstr(text, "note: auto: v4-16"));
  WORKS(tputopo_plan_slice(plan, &slice));
  WORKS(tputopo_slice_text(slice, TPUTOPO_NAME, text, sizeof text, NULL));
  HOLDS(strcmp(text, "v4-16") == 0);
  tputopo_slice_free(slice);
  tputopo_plan_free(plan);
  tputopo_job_free(job);
}

int main(void) {
  tputopo_slice* slice = NULL;
  GIVES(tputopo_parse("v4-12", NULL, 0, 0, &slice), "no_such_size");
  MISUSE(tputopo_parse(NULL, NULL, 0, 0, &slice));
  MISUSE(tputopo_parse("v4-16", NULL, 0, 0, NULL));
  HOLDS(!slice && strchr(tputopo_version(), '.'));
  WORKS(tputopo_parse("v4-16", NULL, 0, 0, &slice));
  test_slice(slice);
  test_plan(slice);
  test_check(slice);
  test_detection();
  tputopo_slice_free(slice);
  tputopo_slice_free(NULL);
  return failures != 0;
}
