#include "arguments.hpp"
#include "page_request.hpp"

namespace kriga::cli {

class Show final : public Subcommand {
 public:
  Help help() const override {
    return {"show", "Print a model's summary, or write its report", R"(
  kriga show concrete.kriga --json
  kriga show co2.kriga --report co2.html
  kriga show zinc.kriga --report zinc.html --title 'Zinc in the topsoil' --above 500)",
            /*reads_tables=*/false};
  }

  std::vector<Option> options() override { return page_.after({model_argument(model_)}); }

  void run(Invocation& invocation) override {
    check_outputs({{page_.path(), Content::page}}, {model_});
    const Posterior model = load(model_);
    page_.check(model.target_names());
    page_.write(invocation, model);
    invocation.print_summary(model);
  }

 private:
  std::string model_;
  PageRequest page_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Show>() {
  return std::make_unique<Show>();
}

}  // namespace kriga::cli
