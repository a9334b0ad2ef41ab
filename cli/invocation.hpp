#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kriga/execution.hpp"
#include "kriga/posterior.hpp"
#include "outputs.hpp"
#include "table/table.hpp"
#include "table/writer.hpp"
#include "terminal.hpp"

namespace kriga::cli {

/// What every subcommand has: the general options, notes, progress, and files in and out.
class Invocation {
 public:
  bool json = false;
  int threads = 0;
  Device device = Device::automatic;
  table::Options reading;
  ProgressLine progress;

  /// To standard error; a summary in JSON and a report repeat it.
  void note(const std::string& text);

  /// Loads a model. Tables are then read as its own was, and held to its spelling of times.
  Posterior load_model(const std::string& path);
  /// With the notes so far, which its report repeats.
  Posterior with_notes(const Posterior& model, Provenance provenance) const;

  /// `expected` are the columns that will be asked for.
  std::unique_ptr<table::Table> open_table(const std::string& path,
                                           std::vector<std::string> expected);
  /// The same, whatever --where says.
  std::unique_ptr<table::Table> open_whole_table(const std::string& path,
                                                 std::vector<std::string> expected);
  /// One that should hold the model's inputs, and perhaps its targets.
  std::unique_ptr<table::Table> open_table(const std::string& path, const Posterior& model);
  /// Of labels in `used` that are not in the model's columns.
  void note_unseen_labels(const Posterior& model, const std::vector<Column>& used);

  Content table_content() const { return json ? Content::json : Content::table; }
  /// Calls `fill` with a writer to standard output or, all or nothing, to the file at `path`.
  void write_table(const std::string& path, const std::vector<std::string>& header,
                   const std::function<void(table::Writer&)>& fill) const;

  /// Prints one summary a target: with blank lines between, or in JSON an array if there are
  /// several.
  void print_summaries(const std::vector<std::string>& summaries) const;
  void print_summary(const Posterior& model) const;

 private:
  std::unique_ptr<table::Table> open(const std::string& path, std::vector<std::string> expected,
                                     table::Options options);

  std::vector<std::string> notes_;
};

/// The model's inputs, and then its optional columns.
std::vector<Column> known_columns(const Posterior& model);

/// All or nothing, whatever signal comes meanwhile.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace kriga::cli
