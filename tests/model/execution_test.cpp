#include <sys/wait.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <thread>

#include "comparison.hpp"
#include "model/table_of_waves.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

Matrix fit_and_predict(int threads, Index rows) {
  const ExecutionScope scope({.threads = threads});
  const Waves waves(rows);
  const Posterior posterior = fit(waves.x, waves.y);
  const Prediction p = posterior.predict(Waves(600, 1).x);
  return stack_rows(stack_rows(p.mean, p.sd_f), posterior.loo().mean);
}

TEST(Threads, AnyCountGivesTheSameBits) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 8);
  for (const Index rows : {60, 420}) {
    const Matrix alone = fit_and_predict(1, rows);
    EXPECT_TRUE(close(fit_and_predict(2, rows), alone, 0));
    EXPECT_TRUE(close(fit_and_predict(8, rows), alone, 0));
  }
}

TEST(Threads, SeveralMayUseOneLoadedPosterior) {
  const Waves waves(200);
  const Posterior original = GP{.kernel = "matern52()"}.fit(waves.x, waves.y);
  const Posterior loaded = deserialize(original.serialize());
  std::vector<Vector> results(4);
  {
    std::vector<std::jthread> threads;
    for (Vector& result : results)
      threads.emplace_back([&] { result = loaded.predict(waves.x).sd_y; });
  }
  for (const Vector& result : results)
    EXPECT_TRUE(close(result, original.predict(waves.x).sd_y, 0));
}

TEST(Threads, AnInterruptStopsAFit) {
  const Waves waves(500);
  bool started = false;
  const ExecutionScope scope({.progress = [&](const Progress&) { started = true; },
                              .interrupted = [&] { return started; }});
  EXPECT_THROW(while (true) fit(waves.x, waves.y), Interrupted);
}

TEST(Fork, TheChildsThreadsWork) {
  const Waves waves(300);
  const GP gp{.kernel = "rbf()", .noise = 0.1};
  for (int round = 0; round < 20; ++round) {
    const double expected = gp.log_marginal_likelihood(waves.x, waves.y);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(gp.log_marginal_likelihood(waves.x, waves.y) == expected ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace kriga
