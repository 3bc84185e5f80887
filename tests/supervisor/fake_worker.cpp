#include <sys/prctl.h>
#include <sys/ptrace.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "harness/model/result/channel.hpp"
#include "harness/model/result/messages.hpp"

/// A worker whose behaviour is the name of the check that it is asked for: "fake.crash_2" crashes.
namespace gpuvet {
namespace {

[[noreturn]] void sleep_for_ever() {
  for (;;) pause();
}

/// The parent cannot reap a process while another traces it, which looks just like one that is
/// stuck in the kernel. The tracer leaves after a while.
void become_unreapable() {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  const pid_t worker = getpid();
  if (fork() != 0) return;
  setsid();
  if (ptrace(PTRACE_SEIZE, worker, nullptr, nullptr) != 0) write_all(STDERR_FILENO, "no ptrace\n");
  std::this_thread::sleep_for(std::chrono::seconds(3));
  _exit(0);
}

void misbehave(const std::string& how) {
  if (how.starts_with("crash")) {
    write_all(STDERR_FILENO, "last words\n");
    std::ignore = raise(SIGKILL);
  }
  if (how.starts_with("exit")) _exit(0);
  if (how.starts_with("stuck")) become_unreapable();
  if (how.starts_with("fork") && fork() == 0) {
    write_all(STDOUT_FILENO, std::to_string(getpid()) + "\n");
  }
  if (how.starts_with("close")) close(channel_descriptor);
  if (any_glob_matches({"hang*", "stuck*", "fork*", "close*"}, how)) sleep_for_ever();
  if (how.starts_with("rubbish")) write_all(channel_descriptor, "\xff\xfe not JSON\n");
  if (how.starts_with("wrong_type"))
    write_all(channel_descriptor, "{\"records\": [{\"id\": 5}]}\n");
  while (how.starts_with("flood")) write_all(channel_descriptor, std::string(65536, 'x'));
  while (how.starts_with("chatter")) write_all(STDOUT_FILENO, "noise\n");
  if (how.starts_with("noisy")) write_all(STDOUT_FILENO, std::string(1U << 20U, '{'));
  if (how.starts_with("slow")) std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

/// Ends only if eight workers are in this check at one time.
void meet_the_others(int gpu) {
  const std::filesystem::path place = variable("MEETING_PLACE");
  std::filesystem::create_directory(place / std::to_string(gpu));
  while (std::distance(std::filesystem::directory_iterator(place), {}) < 8)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void answer(const Request& request) {
  const std::string how = split(request.check, '.').back();
  misbehave(how);
  Reply reply{.reusable = true};
  for (const Gpu& gpu : request.gpus) {
    reply.records.push_back({.id = how.starts_with("other") ? "fake.else" : request.check,
                             .version = 1,
                             .gpus = {gpu.index},
                             .details = {{"pid", std::int64_t{getpid()}},
                                         {"filter", variable("BENCHMARK_FILTER")},
                                         {"visible", variable("CUDA_VISIBLE_DEVICES")}},
                             .verification = Verification{.bytes = 1}});
  }
  if (how.starts_with("meet")) meet_the_others(request.gpus.at(0).index);
  while (how.starts_with("endless")) {
    channel::send(Reply{.records = reply.records, .interim = true});
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  channel::send(reply);
}

void serve_checks() {
  Connection parent = channel::from_parent();
  while (const auto line = parent.await_line()) answer(from_json_text<Request>(*line, "request"));
}

}  // namespace
}  // namespace gpuvet

int main() try {
  gpuvet::serve_checks();
  return 0;
} catch (const std::exception&) {
  return 1;
}
