#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "kriga/execution.hpp"

// The process's signals and standard streams.

namespace kriga::cli {

/// Ctrl-C ends the process at once, by its signal, unless a `Cleanup` is alive.
void handle_signals();

/// While one lives, a signal only makes `is_interrupted` true, so that unwinding can remove a
/// half-written file. A second signal does not wait.
class Cleanup {
 public:
  Cleanup();
  ~Cleanup();
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
};

bool is_interrupted();

/// Writes to standard output. When its reader has gone, the process ends quietly with status 0.
void print(std::string_view bytes);

/// Writes a line to standard error.
void tell(std::string_view line);

/// Shows what is going on in one line of a terminal, until something else is written.
class ProgressLine {
 public:
  void operator()(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  std::string stage_;
  Clock::time_point stage_start_;
  Clock::time_point drawn_ = Clock::now();
};

void erase_progress();

}  // namespace kriga::cli
