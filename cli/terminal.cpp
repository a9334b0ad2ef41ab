#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "kriga/error.hpp"

namespace kriga::cli {
namespace {

constexpr std::string_view erase_line = "\r\033[K";

std::atomic<int> cleanups = 0;
std::atomic<int> pending_signal = 0;
std::atomic<bool> progress_is_shown = false;

/// Returns 0, or the error number.
int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(written);
  }
  return 0;
}

/// A shell stops its loop or script only if the command died of the signal, whatever its status.
[[noreturn]] void exit_on(int signal) {
  erase_progress();
  std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::raise(signal);
  _exit(128 + signal);  // The first process of a container cannot die of its own signal.
}

void on_signal(int signal) {
  if (pending_signal.exchange(signal) != 0 || cleanups == 0) exit_on(signal);
}

std::string rough_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void handle_signals() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, on_signal);  // Spares nohup.
  // A closed pipe or a full quota then comes back as an error from `write`.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

Cleanup::Cleanup() { ++cleanups; }

Cleanup::~Cleanup() {
  if (--cleanups == 0 && pending_signal != 0) exit_on(pending_signal);
}

bool is_interrupted() { return pending_signal != 0; }

void print(std::string_view bytes) {
  if (progress_is_shown && isatty(STDOUT_FILENO) != 0) erase_progress();
  const int error = write_all(STDOUT_FILENO, bytes);
  if (error == EPIPE) {
    erase_progress();
    _exit(0);
  }
  if (error != 0) {
    throw FileError("cannot write to standard output: " + std::generic_category().message(error));
  }
}

void tell(std::string_view line) {
  erase_progress();
  write_all(STDERR_FILENO, fmt::format("{}\n", line));
}

void erase_progress() {
  if (progress_is_shown.exchange(false)) write_all(STDERR_FILENO, erase_line);
}

void ProgressLine::operator()(const Progress& progress) {
  const auto now = Clock::now();
  if (progress.stage != stage_) {
    stage_ = progress.stage;
    stage_start_ = now;
  }
  if (now - drawn_ < std::chrono::milliseconds(100) || isatty(STDERR_FILENO) == 0) return;
  drawn_ = now;

  const double elapsed = std::chrono::duration<double>(now - stage_start_).count();
  const double done = progress.fraction.value_or(0);
  std::string line = fmt::format("{}{}…", erase_line, stage_);
  if (progress.fraction) line += fmt::format(" {:.0f}%", 100 * done);
  if (elapsed > 1) {
    line += done > 0 ? fmt::format(", about {} left", rough_duration(elapsed * (1 - done) / done))
                     : fmt::format(" {}", rough_duration(elapsed));
  }
  progress_is_shown = true;
  write_all(STDERR_FILENO, line);
}

}  // namespace kriga::cli
