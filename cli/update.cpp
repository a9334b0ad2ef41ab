#include "arguments.hpp"
#include "data/file_lock.hpp"
#include "kriga/error.hpp"
#include "observed.hpp"

namespace kriga::cli {

class Update final : public Subcommand {
 public:
  Help help() const override {
    return {"update", "Add rows to a model, drop old ones, or learn it again", R"(
  kriga update co2.kriga this_year.csv -o co2.kriga
  kriga update sensor.kriga today.csv --window 2000 --refit -o sensor.kriga

The hyperparameters stay as they are, unless --refit is given.)"};
  }

  std::vector<Option> options() override {
    return with_fact_options(
        {
            model_argument(model_),
            {"MORE", "", "A table with the model's inputs and targets", into(table_)},
            {"--window", "N", "Keep only the latest N rows", count_into(window_, 1)},
            {"--refit", "", "Then learn the hyperparameters again, from where they are",
             into(refit_)},
            slopes_option(columns_),
            {"-o,--output", "MODEL", "Where to save the new model; may be the old one",
             file_into(output_), Option::Use::required},
        },
        columns_);
  }

  void run(Invocation& invocation) override {
    if (table_.empty() && window_ == 0 && !refit_)
      throw UsageError("give a table of more rows, --window or --refit; see `kriga update --help`");
    check_outputs({{output_, Content::model}}, {table_});
    invocation.print_summary(update(invocation));
  }

 private:
  Posterior update(Invocation& invocation) const {
    // From before the model is read, or of two updates at once the later would undo the earlier.
    const FileLock lock(output_);
    Posterior updated = invocation.load_model(model_);
    if (!table_.empty()) {
      const table::Observations more =
          read_observations(invocation, table_, updated, table::Purpose::update, columns_);
      updated = updated.update(more.x, more.y, more.facts);
    }
    if (window_ > 0) updated = updated.window(window_);
    if (refit_) updated = updated.refit();
    // A model that is updated without end keeps the notes on its latest tables.
    constexpr std::ptrdiff_t most_notes = 50;
    Provenance provenance = updated.provenance();
    std::vector<std::string>& notes = provenance.notes;
    if (std::ssize(notes) > most_notes) notes.erase(notes.begin(), notes.end() - most_notes);
    updated = invocation.with_notes(updated, std::move(provenance));
    write_file(output_, updated.serialize());
    return updated;
  }

  std::string model_;
  std::string table_;
  FactColumns columns_;
  Index window_ = 0;
  bool refit_ = false;
  std::string output_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Update>() {
  return std::make_unique<Update>();
}

}  // namespace kriga::cli
