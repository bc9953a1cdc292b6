/* Starts one worker's processes, each with its own environment.
 *
 *   launcher_c v4-16 10.0.0.2,10.0.0.3 1 /usr/bin/python3 train.py
 */
#define _POSIX_C_SOURCE 200809L

#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <tputopo/tputopo.h>

extern char** environ;

/* Stops at the first error, and leaves the rest to main(). */
static tputopo_error* plan_job(const char* name, const char* hosts, tputopo_plan** plan) {
  tputopo_slice* slice = NULL;
  tputopo_job* job = NULL;
  tputopo_error* error = tputopo_parse(name, NULL, 0, 0, &slice);
  if (!error) error = tputopo_job_new(slice, TPUTOPO_PROFILE_PJRT, &job);
  if (!error) error = tputopo_job_set_text(job, TPUTOPO_JOB_HOSTS, hosts);
  if (!error) error = tputopo_make_plan(job, plan);
  tputopo_job_free(job);
  tputopo_slice_free(slice);
  return error;
}

/* The other ranks would wait for a failed one for ever, so the first failure stops them. */
static int wait_for_all(pid_t* ranks, int count, int failed) {
  int stopped = 0;
  for (;;) {
    for (int rank = 0; failed && !stopped && rank < count; ++rank) {
      if (ranks[rank] > 0) kill(ranks[rank], SIGTERM);
    }
    stopped = failed;
    int status = 0;
    const pid_t ended = wait(&status);
    if (ended < 0) return failed;
    for (int rank = 0; rank < count; ++rank) {
      if (ranks[rank] == ended) ranks[rank] = 0;
    }
    failed |= status != 0;
  }
}

int main(int argc, char** argv) {
  if (argc < 5) {
    (void)fputs("usage: launcher_c SLICE HOSTS WORKER PROGRAM [ARGUMENT...]\n", stderr);
    return 2;
  }
  /* A mistyped worker must not run as worker 0. */
  char* end = NULL;
  const long number = strtol(argv[3], &end, 10);
  if (end == argv[3] || *end != '\0' || number < 0 || number > INT_MAX) {
    (void)fputs("WORKER must be this host's index in HOSTS, from 0\n", stderr);
    return 2;
  }
  const int worker = (int)number;
  tputopo_plan* plan = NULL;
  int processes = 0;
  int failed = 0;
  tputopo_error* error = plan_job(argv[1], argv[2], &plan);
  if (!error) error = tputopo_plan_processes_per_host(plan, &processes);
  pid_t* ranks = calloc((size_t)processes + 1, sizeof *ranks);
  if (!ranks) return 2;
  for (int rank = 0; !error && rank < processes; ++rank) {
    tputopo_environment* environment = NULL;
    error = tputopo_block_environment(plan, 0, worker, rank, environ, &environment);
    if (!error)
      failed |= posix_spawn(&ranks[rank], argv[4], NULL, NULL, argv + 4,
                            tputopo_environment_envp(environment)) != 0;
    tputopo_environment_free(environment);
  }
  failed = wait_for_all(ranks, processes, failed || error);
  free(ranks);
  if (error) {
    (void)fprintf(stderr, "%s\n", tputopo_error_message(error));
    failed = 2;
  }
  tputopo_error_free(error);
  tputopo_plan_free(plan);
  return failed;
}
