#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "invocation.hpp"

namespace kriga::cli {

/// An option or, where its name has no dash, a positional argument.
struct Option {
  enum class Use {
    optional,
    required,
    repeated,  ///< May be given again.
    several,   ///< May be given again, and takes every word up to the next option.
  };
  /// Takes what the user typed, or throws `UsageError`.
  using Setter = std::function<void(const std::string&)>;

  std::string names;  ///< "-o,--output"
  std::string value;  ///< What the help calls its value; empty for a flag or a positional.
  std::string help;
  Setter set;
  Use use = Use::optional;
};

struct Help {
  std::string name;
  std::string summary;
  std::string examples;
  bool reads_tables = true;  ///< Then it takes the options that say how to read one.
};

/// A subcommand holds the values of its options, which are set before it runs.
class Subcommand {
 public:
  virtual ~Subcommand() = default;
  virtual Help help() const = 0;
  virtual std::vector<Option> options() = 0;
  virtual void run(Invocation& invocation) = 0;
};

/// Each subcommand's file defines this for its class, and main.cpp lists the classes.
template <typename Class>
std::unique_ptr<Subcommand> make_subcommand();

}  // namespace kriga::cli
