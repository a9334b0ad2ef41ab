// The stand-in as a module, which a process finds through LD_LIBRARY_PATH before any real one.
#include "card/stand_in.hpp"

#include <cstdlib>

kriga::card::Card* kriga_open_card(const char* /*version*/) {
  const auto setting = [](const char* name, double usual) {
    const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    return text != nullptr ? std::strtod(text, nullptr) : usual;
  };
  return new kriga::card::StandIn(static_cast<kriga::card::Size>(setting("STAND_IN_SIDE", 24)),
                                  setting("STAND_IN_BYTES", 1e9));
}
