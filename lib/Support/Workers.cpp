//===- Workers.cpp - Tasks in child processes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Support/Workers.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/thread.h"
#include <csignal>
#include <cstring>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cmem {
namespace {
struct Worker {
  pid_t Process;
  int Socket;
  size_t Task = 0;
};
} // namespace

/// Clang recurses over expressions, and generated code has very long ones.
constexpr unsigned StackBytes = 512U << 20;

static bool sendAll(int Socket, const void *Data, size_t Size) {
  return send(Socket, Data, Size, MSG_NOSIGNAL) == static_cast<ssize_t>(Size);
}

static bool receiveAll(int Socket, void *Data, size_t Size) {
  for (char *Next = static_cast<char *>(Data); Size;) {
    ssize_t Got = llvm::sys::RetryAfterSignal(-1, read, Socket, Next, Size);
    if (Got <= 0)
      return false;
    Next += Got;
    Size -= Got;
  }
  return true;
}

[[noreturn]] static void serve(int Socket, unsigned TimeoutSeconds,
                               function_ref<std::string(size_t)> Work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // LLVM's handlers would remove the parent's temporary files.
  for (int Signal :
       {SIGSEGV, SIGABRT, SIGILL, SIGBUS, SIGFPE, SIGTRAP, SIGALRM})
    signal(Signal, SIG_DFL);
  llvm::thread(std::optional<unsigned>(StackBytes), [&] {
    for (size_t Task = 0; receiveAll(Socket, &Task, sizeof Task);) {
      alarm(TimeoutSeconds);
      std::string Result = Work(Task);
      alarm(0);
      size_t Size = Result.size();
      if (!sendAll(Socket, &Size, sizeof Size) ||
          !sendAll(Socket, Result.data(), Size))
        break;
    }
  }).join();
  _exit(0);
}

static Expected<Worker> spawn(unsigned TimeoutSeconds,
                              function_ref<std::string(size_t)> Work) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, Ends))
    return makeError("cannot start a worker: " + llvm::sys::StrError());
  pid_t Process = fork();
  if (Process == 0)
    serve(Ends[1], TimeoutSeconds, Work);
  close(Ends[1]);
  if (Process > 0)
    return Worker{Process, Ends[0]};
  close(Ends[0]);
  return makeError("cannot start a worker: " + llvm::sys::StrError());
}

/// Ends a worker and returns its wait status.
static int retire(const Worker &W) {
  shutdown(W.Socket, SHUT_RDWR);
  close(W.Socket);
  int Status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, W.Process, &Status, 0);
  return Status;
}

static Error describeDeath(int Status, unsigned TimeoutSeconds) {
  if (!WIFSIGNALED(Status))
    return makeError("the analysis stopped with status " +
                     Twine(WEXITSTATUS(Status)));
  if (WTERMSIG(Status) == SIGALRM)
    return makeError("the analysis took more than " + Twine(TimeoutSeconds) +
                     " s; raise --timeout");
  return makeError(Twine("the analysis crashed: ") +
                   strsignal(WTERMSIG(Status)));
}

static std::optional<std::string> receiveResult(const Worker &W) {
  size_t Size = 0;
  if (!receiveAll(W.Socket, &Size, sizeof Size))
    return std::nullopt;
  std::string Result(Size, '\0');
  if (!receiveAll(W.Socket, Result.data(), Size))
    return std::nullopt;
  return Result;
}

void runInWorkers(size_t Count, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done) {
  std::vector<Worker> Busy;
  size_t Next = 0;
  auto Assign = [&](Worker W) {
    W.Task = Next++;
    // A worker that has died shows as a closed socket when polled.
    sendAll(W.Socket, &W.Task, sizeof W.Task);
    Busy.push_back(W);
  };
  while (Next < Count || !Busy.empty()) {
    if (Next < Count && Busy.size() < Limits.Jobs) {
      if (Expected<Worker> W = spawn(Limits.TimeoutSeconds, Work))
        Assign(*W);
      else
        Done(Next++, W.takeError());
      continue;
    }
    std::vector<pollfd> Watched;
    Watched.reserve(Busy.size());
    for (const Worker &W : Busy)
      Watched.push_back({W.Socket, POLLIN, 0});
    if (poll(Watched.data(), Watched.size(), -1) <= 0)
      continue;
    size_t Ready =
        llvm::find_if(Watched, [](const pollfd &P) { return P.revents; }) -
        Watched.begin();
    Worker W = Busy[Ready];
    Busy.erase(Busy.begin() + Ready);
    std::optional<std::string> Result = receiveResult(W);
    if (!Result) {
      Done(W.Task, describeDeath(retire(W), Limits.TimeoutSeconds));
      continue;
    }
    if (Next < Count)
      Assign(W);
    else
      retire(W);
    Done(W.Task, std::move(*Result));
  }
}

} // namespace cmem
