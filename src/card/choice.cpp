#include "card/choice.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

#include "card/triangle.hpp"
#include "kriga/error.hpp"
#include "numeric/threads.hpp"

namespace kriga::card {
namespace {

/// Opening a card takes a third of a second or more, which these many rows win back on 16 cores.
constexpr Size fewest_rows(bool repeated) { return repeated ? 2000 : 5000; }
/// No card holds more, so none is opened to ask.
constexpr Size most_rows = 250'000;
/// For one evaluation. It binds on the cards that are slow in double precision.
constexpr double most_seconds = 40;

struct Opening {
  Card* card = nullptr;
  std::string failure;
  int process = getpid();
};

Opening open_module() {
  void* module = dlopen("libkriga_cuda.so", RTLD_NOW | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, "kriga_open_card") : nullptr;
  if (entry == nullptr) {
    return {nullptr, fmt::format("the CUDA module cannot be loaded ({}); it is built with "
                                 "-DKRIGA_CUDA=ON, and needs cuBLAS and cuSOLVER",
                                 dlerror())};  // NOLINT(concurrency-mt-unsafe)
  }
  try {
    return {reinterpret_cast<decltype(&kriga_open_card)>(entry)(KRIGA_VERSION), ""};
  } catch (const Error& error) {
    return {nullptr, error.what()};
  }
}

/// With a slab to solve, and as much again for the sweeps and the libraries.
double bytes_for(const Card& card, const Job& job) {
  const Size slab = job.rows * std::min(job.rows, card.properties().slab_width);
  return 8 * static_cast<double>(job.copies * Triangle::entries(card, job.rows) + 2 * slab);
}

}  // namespace

Card* open_card() {
  static Lazy<Opening> once;
  const Opening& opening = once.get(open_module);
  if (opening.card != nullptr && opening.process == getpid()) return opening.card;
  if (device_wanted() != Device::cuda) return nullptr;
  throw UnsupportedError(fmt::format(
      "the device is cuda, but {}",
      opening.card == nullptr ? opening.failure : "a fork cannot use its parent's GPU: spawn it"));
}

Card* card_for(const Job& job, const std::function<Card*()>& open) {
  const Device device = device_wanted();
  const bool asked = device == Device::cuda;
  const bool gains = job.rows >= fewest_rows(job.repeated) && job.rows <= most_rows;
  Card* card = asked || (device == Device::automatic && gains) ? open() : nullptr;
  if (card == nullptr) return nullptr;
  const double flops = static_cast<double>(job.copies) * std::pow(job.rows, 3);
  if (!asked && flops > most_seconds * card->properties().flops) return nullptr;
  const double room = card->room();
  const double bytes = bytes_for(*card, job);
  if (bytes <= room) return card;
  if (!asked || !job.insists) return nullptr;
  throw LimitError(fmt::format(
      "the matrix of {} rows needs {:.3g} GB, and the GPU ({}) has {:.3g} GB free beside the "
      "models that it holds; with the device auto, the CPU takes what does not fit",
      job.rows, bytes / 1e9, card->properties().name, room / 1e9));
}

void refuse_missing_card() {
  if (device_wanted() == Device::cuda) open_card();
}

}  // namespace kriga::card
