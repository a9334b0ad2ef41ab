#include "arguments.hpp"
#include "data/file_lock.hpp"
#include "observed.hpp"

namespace kriga::cli {

class Update final : public Subcommand {
 public:
  Help help() const override {
    return {"update", "Add rows to a model, keeping its hyperparameters", R"(
  kriga update co2.kriga this_year.csv -o co2.kriga)"};
  }

  std::vector<Option> options() override {
    return with_fact_options(
        {
            model_argument(model_),
            {"MORE", "", "A table with the model's inputs and targets", into(table_),
             Option::Use::required},
            slopes_option(columns_),
            {"-o,--output", "MODEL", "Where to save the new model; may be the old one",
             file_into(output_), Option::Use::required},
        },
        columns_);
  }

  void run(Invocation& invocation) override {
    check_outputs({{output_, Content::model}}, {table_});
    invocation.print_summary(update(invocation));
  }

 private:
  Posterior update(Invocation& invocation) const {
    // From before the model is read, or of two updates at once the later would undo the earlier.
    const FileLock lock(output_);
    const Posterior model = invocation.load_model(model_);
    const table::Observations more =
        read_observations(invocation, table_, model, table::Purpose::update, columns_);
    Posterior updated =
        invocation.with_notes(model.update(more.x, more.y, more.facts), model.provenance());
    write_file(output_, updated.serialize());
    return updated;
  }

  std::string model_;
  std::string table_;
  FactColumns columns_;
  std::string output_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Update>() {
  return std::make_unique<Update>();
}

}  // namespace kriga::cli
