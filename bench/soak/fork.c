// fork() and waitpid() for Node. The soak compiles this when it starts.
#include <node_api.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

// V8 asks the kernel to leave its heap out of a fork, since Node forks only to start another program.
static void inherit_all_memory(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  unsigned long start, end;
  while (fscanf(maps, "%lx-%lx%*[^\n]", &start, &end) == 2) madvise((void *)start, end - start, MADV_DOFORK);
  fclose(maps);
}

// Returns true in the child. In the parent it returns false, once the child has ended.
static napi_value fork_and_wait(napi_env env, napi_callback_info info) {
  inherit_all_memory();
  pid_t child = fork();
  if (child < 0) {
    napi_throw_error(env, NULL, "fork failed");
    return NULL;
  }
  if (child == 0) {
    uv_loop_t *loop;
    napi_get_uv_event_loop(env, &loop);
    uv_loop_fork(loop);
  } else {
    waitpid(child, NULL, 0);
  }
  napi_value is_child;
  napi_get_boolean(env, child == 0, &is_child);
  return is_child;
}

NAPI_MODULE_INIT() {
  napi_value function;
  napi_create_function(env, "forkAndWait", NAPI_AUTO_LENGTH, fork_and_wait, NULL, &function);
  return function;
}
