#include "invocation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "cell/text.hpp"
#include "data/file.hpp"
#include "kriga/error.hpp"

namespace kriga::cli {

void Invocation::note(const std::string& text) {
  notes_.push_back(text);
  tell("note: " + text);
}

Posterior Invocation::load_model(const std::string& path) {
  Posterior model = load(path);
  for (const std::string& warning : model.warnings()) note(warning);
  const Provenance& provenance = model.provenance();
  reading.missing.insert(reading.missing.end(), provenance.missing.begin(),
                         provenance.missing.end());
  reading.known = provenance;
  reading.known_names = reading.known_targets = model.target_names();
  for (const Column& column : known_columns(model)) {
    reading.known_names.push_back(column.name);
    reading.known_labels.insert(reading.known_labels.end(), column.labels.begin(),
                                column.labels.end());
  }
  for (const std::string& name : model.target_names()) {
    const std::vector<std::string> classes = model.target(name).classes();
    reading.known_labels.insert(reading.known_labels.end(), classes.begin(), classes.end());
  }
  return model;
}

Posterior Invocation::with_notes(const Posterior& model, Provenance provenance) const {
  provenance.notes.insert(provenance.notes.end(), notes_.begin(), notes_.end());
  return model.with_provenance(std::move(provenance));
}

void Invocation::note_unseen_labels(const Posterior& model, const std::vector<Column>& used) {
  for (const Column& known : model.columns()) {
    const std::set seen(known.labels.begin(), known.labels.end());
    std::vector<std::string> unseen = std::ranges::find(used, known.name, &Column::name)->labels;
    std::erase_if(unseen, [&](const std::string& label) { return seen.contains(label); });
    if (unseen.empty()) continue;
    note(fmt::format("the model has not seen {} in column {}", table::shown(unseen),
                     table::shown(known.name)));
  }
}

std::unique_ptr<table::Table> Invocation::open(const std::string& path,
                                               std::vector<std::string> expected,
                                               table::Options options) {
  options.expected = std::move(expected);
  options.note = [this, path](const std::string& text) {
    tell("note: " + text);
    // A model and its report are for passing on, and the user's folders are not.
    notes_.push_back(text.substr(text.starts_with(path) ? path.rfind('/') + 1 : 0));
  };
  return std::make_unique<table::Table>(path, std::move(options));
}

std::unique_ptr<table::Table> Invocation::open_table(const std::string& path,
                                                     std::vector<std::string> expected) {
  return open(path, std::move(expected), reading);
}

std::unique_ptr<table::Table> Invocation::open_whole_table(const std::string& path,
                                                           std::vector<std::string> expected) {
  table::Options options = reading;
  options.where.clear();
  return open(path, std::move(expected), std::move(options));
}

std::unique_ptr<table::Table> Invocation::open_table(const std::string& path,
                                                     const Posterior& model) {
  std::vector<std::string> expected = model.target_names();
  for (const Column& column : model.columns()) expected.push_back(column.name);
  return open_table(path, std::move(expected));
}

void Invocation::write_table(const std::string& path, const std::vector<std::string>& header,
                             const std::function<void(table::Writer&)>& fill) const {
  const auto write = [&](table::Writer::Sink sink) {
    using Format = table::Writer::Format;
    table::Writer writer(header,
                         json                   ? Format::json
                         : names_workbook(path) ? Format::xlsx
                                                : Format::csv,
                         std::move(sink));
    fill(writer);
    writer.finish();
  };
  if (path.empty() || path == "-") return write(print);

  const Cleanup cleanup;
  AtomicFile file(path);
  write([&](std::string_view bytes) {
    if (is_interrupted()) throw Interrupted();
    file.write(bytes);
  });
  file.commit();
}

void Invocation::print_summaries(const std::vector<std::string>& summaries) const {
  std::vector<std::string_view> parts(summaries.begin(), summaries.end());
  for (std::string_view& part : parts) {
    if (part.ends_with('\n')) part.remove_suffix(1);
  }
  const std::string joined = fmt::to_string(fmt::join(parts, json ? ",\n" : "\n\n"));
  print(json && parts.size() > 1 ? "[\n" + joined + "\n]\n" : joined + "\n");
}

void Invocation::print_summary(const Posterior& model) const {
  if (!json) return print(model.summary());
  std::vector<std::string> summaries;
  for (const std::string& name : model.target_names()) {
    Report report = model.target(name).report();
    const std::vector<std::string>& notes = model.provenance().notes;
    report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
    summaries.push_back(report.json());
  }
  print_summaries(summaries);
}

std::vector<Column> known_columns(const Posterior& model) {
  std::vector<Column> columns = model.columns();
  std::ranges::move(model.optional_columns(), std::back_inserter(columns));
  return columns;
}

void write_file(const std::string& path, std::string_view bytes) {
  const Cleanup cleanup;
  write_atomically(path, bytes);
}

}  // namespace kriga::cli
