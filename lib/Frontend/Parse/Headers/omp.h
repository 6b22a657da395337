// The OpenMP routines that CUDA hosts call. GCC's header does not parse with
// Clang, and Clang's is a separate package.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CMEM_OMP_H
#define CMEM_OMP_H

typedef struct {
  int Word;
} omp_lock_t;
typedef struct {
  void *Words[2];
} omp_nest_lock_t;
typedef enum omp_sched_t {
  omp_sched_static = 1,
  omp_sched_dynamic,
  omp_sched_guided,
  omp_sched_auto
} omp_sched_t;

extern "C" {
int omp_get_num_threads(), omp_get_max_threads(), omp_get_thread_num();
int omp_get_num_procs(), omp_get_thread_limit(), omp_in_parallel();
int omp_get_dynamic(), omp_get_nested(), omp_get_max_active_levels();
int omp_get_level(), omp_get_active_level(), omp_get_team_size(int);
int omp_get_ancestor_thread_num(int), omp_get_num_devices();
void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_nested(int);
void omp_set_max_active_levels(int);
void omp_set_schedule(omp_sched_t, int), omp_get_schedule(omp_sched_t *, int *);
void omp_init_lock(omp_lock_t *), omp_destroy_lock(omp_lock_t *);
void omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
void omp_init_nest_lock(omp_nest_lock_t *);
void omp_destroy_nest_lock(omp_nest_lock_t *);
void omp_set_nest_lock(omp_nest_lock_t *);
void omp_unset_nest_lock(omp_nest_lock_t *);
int omp_test_lock(omp_lock_t *), omp_test_nest_lock(omp_nest_lock_t *);
double omp_get_wtime(), omp_get_wtick();
}

#endif // CMEM_OMP_H
