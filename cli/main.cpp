// The only file that includes CLI11, which is slow to compile.

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <new>

#include "arguments.hpp"
#include "kriga/error.hpp"
#include "kriga/execution.hpp"

namespace kriga::cli {
namespace {

constexpr int status_failed = 1;
constexpr int status_bad_usage = 2;

constexpr auto overview_examples = R"(Examples:
  kriga fit concrete.csv --y strength -o concrete.kriga --report concrete.html
  kriga predict concrete.kriga new.csv

`kriga SUBCOMMAND --help` says more. Exit status: 0 done, 1 bad data or failed fit, 2 bad usage.)";

void add_option(CLI::App& parser, const Option& option, const std::string& group) {
  const auto set = [option](const std::string& text) {
    try {
      option.set(text);
    } catch (const UsageError& error) {
      const std::string name = option.names.substr(option.names.find(',') + 1);
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  const bool positional = !option.names.starts_with('-');
  if (option.value.empty() && !positional) {
    parser
        .add_flag_callback(
            option.names, [set] { set(""); }, option.help)
        ->group(group);
    return;
  }
  const CLI::callback_t set_each = [set](const CLI::results_t& texts) {
    std::ranges::for_each(texts, set);
    return true;
  };
  CLI::Option* added = parser.add_option(option.names, set_each, option.help);
  added->type_name(option.value)->required(option.use == Option::Use::required)->group(group);
  if (option.use == Option::Use::repeated || option.use == Option::Use::several) added->take_all();
  if (option.use == Option::Use::several) added->expected(1, -1)->allow_extra_args();
}

void add_subcommand(CLI::App& parser, Subcommand& subcommand, Invocation& invocation) {
  const Help help = subcommand.help();
  CLI::App& own = *parser.add_subcommand(help.name, help.summary);
  own.footer("Examples:" + help.examples);
  for (const Option& option : subcommand.options()) add_option(own, option, "Options");
  for (const Option& option : general_options(invocation)) add_option(own, option, "Options");
  if (!help.reads_tables) return;
  for (const Option& option : table_options(invocation.reading)) {
    add_option(own, option, "Reading tables");
  }
}

std::string version_text() {
  const BuildInfo build = build_info();
  return fmt::format("kriga {}\nBLAS: {}\nSIMD: {}\n", build.version, build.blas, build.simd);
}

int parse_and_run(int argc, char** argv, const std::vector<std::unique_ptr<Subcommand>>& all) {
  Invocation invocation;
  CLI::App parser("Gaussian-process regression, from a table to predictions.", "kriga");
  parser.get_formatter()->column_width(32);
  [](auto& formatter) {  // A recent CLI11 would break the examples' lines anew.
    if constexpr (requires { formatter.enable_footer_formatting(false); })
      formatter.enable_footer_formatting(false);
  }(*parser.get_formatter());
  parser.require_subcommand(0, 1);
  bool wants_version = false;
  parser.add_flag("--version", wants_version, "Print the version, BLAS kernel and SIMD target");
  for (const auto& subcommand : all) add_subcommand(parser, *subcommand, invocation);
  parser.footer(overview_examples);

  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success&) {
    print(parser.help());
    return 0;
  } catch (const CLI::ParseError& error) {
    const auto chosen = parser.get_subcommands();
    throw UsageError(fmt::format("{}; see `kriga {}--help`", error.what(),
                                 chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  if (wants_version) {
    print(version_text());
    return 0;
  }
  for (const auto& subcommand : all) {
    if (!parser.got_subcommand(subcommand->help().name)) continue;
    const ExecutionScope scope(
        {invocation.threads, std::ref(invocation.progress), is_interrupted, invocation.device});
    subcommand->run(invocation);
    erase_progress();
    return 0;
  }
  tell(parser.help());
  return status_bad_usage;
}

}  // namespace

template <typename... Classes>
int run(int argc, char** argv) {
  handle_signals();
  try {
    std::vector<std::unique_ptr<Subcommand>> all;
    (all.push_back(make_subcommand<Classes>()), ...);
    return parse_and_run(argc, argv, all);
  } catch (const UsageError& error) {
    tell(fmt::format("kriga: {}", error.what()));
    return status_bad_usage;
  } catch (const std::bad_alloc&) {
    tell("kriga: out of memory");
  } catch (const std::exception& error) {
    tell(fmt::format("kriga: {}", error.what()));
  }
  return status_failed;
}

/// In the order of the help.
constexpr auto run_command =
    run<class Fit, class Predict, class Sample, class Score, class Cv, class Update, class Invert,
        class Suggest, class Sobol, class Show>;

}  // namespace kriga::cli

int main(int argc, char** argv) { return kriga::cli::run_command(argc, argv); }
