#include "arguments.hpp"

namespace kriga::cli {

class Show final : public Subcommand {
 public:
  Help help() const override {
    return {"show", "Print a model's summary, or write its report", R"(
  kriga show concrete.kriga --json
  kriga show co2.kriga --report co2.html)",
            /*reads_tables=*/false};
  }

  std::vector<Option> options() override {
    return {model_argument(model_), report_option(report_)};
  }

  void run(Invocation& invocation) override {
    check_outputs({{report_, Content::page}}, {model_});
    const Posterior model = load(model_);
    invocation.write_report(model, report_);
    invocation.print_summary(model);
  }

 private:
  std::string model_;
  std::string report_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Show>() {
  return std::make_unique<Show>();
}

}  // namespace kriga::cli
