// Prints the seconds and the peak bytes of one job, for the suites `survey` and `files`.
//
//     kriga_survey command ARGUMENT...   runs a program
//     kriga_survey read TABLE            reads all its columns, with y as the target
//     kriga_survey write TABLE           writes those out again
//     kriga_survey OPERATION KERNEL SOLVER LIKELIHOOD
//
// The last calls the library, in a folder that holds the files which suites/survey.py writes.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <functional>
#include <kriga/kriga.hpp>
#include <map>

#include "report/page.hpp"
#include "roles/observations.hpp"
#include "table/writer.hpp"

namespace kriga {
namespace {

using Work = std::function<void()>;

double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void measure(const Work& work) {
  std::ofstream("/proc/self/clear_refs") << "5";  // Forgets the peak so far.
  const double seconds = seconds_of(work);
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  long kilobytes = 0;
  status >> kilobytes;
  fmt::print("{} {}\n", seconds, 1024 * kilobytes);
}

/// A process's peak counts that of the one which started it, so Python cannot measure this itself.
int measure_program(char** arguments) {
  int status = 0;
  rusage usage{};
  const double seconds = seconds_of([&] {
    const unsigned time_left = alarm(0);
    if (const pid_t child = fork(); child != 0) return void(wait4(child, &status, 0, &usage));
    alarm(time_left);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    execvp(arguments[0], arguments);
    _exit(127);
  });
  if (WIFSIGNALED(status)) raise(WTERMSIG(status));
  fmt::print("{} {}\n", seconds, 1024 * usage.ru_maxrss);
  return WEXITSTATUS(status);
}

table::Observations read_table(const std::string& path) {
  table::Table file(path, {.expected = {"y"}});
  return table::read_training(file, {.targets = {"y"}});
}

void write_table(const table::Observations& data) {
  std::vector<std::string> header;
  for (const Column& column : data.x.columns) header.push_back(column.name);
  header.emplace_back("y");
  std::ofstream file("out.csv");
  table::Writer writer(header, table::Writer::Format::csv,
                       [&](std::string_view bytes) { file << bytes; });
  for (Index i = 0; i < data.x.rows(); ++i) {
    for (const double value : data.x.values.row(i)) writer.number(value);
    writer.number(data.y.values(i, 0));
  }
  writer.finish();
}

/// Its two sizes and then its columns, all as doubles.
Matrix stored(const std::string& name) {
  std::ifstream file(name + ".doubles", std::ios::binary);
  const auto fill = [&](Matrix values) {
    file.read(reinterpret_cast<char*>(values.data()), values.size() * Index{sizeof(double)});
    return values;
  };
  const Matrix sizes = fill(Matrix(2, 1));
  return fill(Matrix(static_cast<Index>(sizes(0)), static_cast<Index>(sizes(1))));
}

void measure_library(const std::string& operation, const std::string& kernel,
                     const std::string& solver, const std::string& likelihood) {
  const Matrix x = stored("x");
  const Matrix y = stored("y");
  const Matrix points = stored("points");
  const Matrix few = stored("few");
  const Matrix one = points.topRows(1);
  const Joining joint = solver == "mixed" ? Joining::yes : Joining::automatic;
  const std::string named = solver == "mixed" ? "auto" : solver;
  const bool is_gaussian = likelihood == "gaussian";
  const auto each = [](const Posterior& all, const std::function<void(const Posterior&)>& use) {
    for (const std::string& name : all.target_names()) use(all.target(name));
  };
  const auto ready = [&](Posterior model) {
    each(model, [&](const Posterior& target) { target.predict(one); });
    return model;
  };
  const auto condition = [&] {
    const bool has_noise = is_gaussian || likelihood == "student";
    const GP gp{.kernel = kernel, .noise = has_noise ? std::optional(0.1) : std::nullopt};
    const auto shape = likelihood == "negative_binomial" ? std::optional(5.0) : std::nullopt;
    return ready(gp.condition(x, y, {.solver = named, .likelihood = likelihood, .shape = shape}));
  };

  const std::map<std::string, Work> from_rows = {
      {"fit",
       [&] {
         const GP gp{.kernel = kernel};
         ready(gp.fit(x, y, {.solver = named, .likelihood = likelihood, .joint = joint}));
       }},
      {"automatic",
       [&] {
         ready(fit(x, y, {.likelihood = is_gaussian ? "auto" : likelihood, .joint = joint}));
       }},
      {"condition", condition},
      {"suggest", [&] { suggest(x, y, {}); }},
      {"load", [&] { ready(load("model.kriga")); }},
  };
  if (from_rows.contains(operation)) return measure(from_rows.at(operation));

  const Posterior model = operation == "summary" ? condition() : ready(load("model.kriga"));
  const std::map<std::string, Work> on_model = {
      {"predict", [&] { each(model, [&](const Posterior& target) { target.predict(points); }); }},
      {"means",
       [&] {
         each(model, [&](const Posterior& target) { target.predict(points, {.mean_only = true}); });
       }},
      {"sample", [&] { model.sample_targets(few, {.n = 10}); }},
      {"covariance",
       [&] { each(model, [&](const Posterior& target) { target.covariance(few); }); }},
      {"average", [&] { each(model, [&](const Posterior& target) { target.average(points); }); }},
      {"summary", [&] { model.summary(); }},
      {"cv", [&] { each(model, [](const Posterior& target) { target.cv({.folds = 10}); }); }},
      {"update", [&] { ready(model.update(one, y.topRows(1))); }},
      {"save", [&] { model.save("out.kriga"); }},
      {"report", [&] { report::model_page(model); }},
      {"invert", [&] { model.invert(y.topRows(1)); }},
      {"sobol", [&] { each(model, [](const Posterior& target) { target.sobol(); }); }},
  };
  if (!on_model.contains(operation)) throw UsageError("there is no operation " + operation);
  measure(on_model.at(operation));
}

}  // namespace
}  // namespace kriga

int main(int count, char** arguments) try {
  using namespace kriga;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.at(0) == "command") return measure_program(arguments + 2);
  if (words[0] == "read") {
    measure([&] { read_table(words.at(1)); });
  } else if (words[0] == "write") {
    measure([data = read_table(words.at(1))] { write_table(data); });
  } else {
    measure_library(words[0], words.at(1), words.at(2), words.at(3));
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
