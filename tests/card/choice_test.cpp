#include "card/choice.hpp"

#include <gmock/gmock.h>

#include "card/stand_in.hpp"
#include "kriga/execution.hpp"
#include "numeric/threads.hpp"

namespace kriga::card {
namespace {

bool takes(Card& card, const Job& job, Device device = Device::automatic) {
  const ExecutionScope scope({.device = device});
  return card_for(job, [&] { return &card; }) != nullptr;
}

TEST(CardChoice, NoCardIsOpenedForAJobThatCannotGain) {
  const auto open = []() -> Card* { throw Error("opened"); };
  for (const Job& job : {Job{1000, true}, Job{4000}, Job{1'000'000, true}})
    EXPECT_EQ(card_for(job, open), nullptr);
  const ExecutionScope scope({.device = Device::cpu});
  EXPECT_EQ(card_for({20'000}, open), nullptr);
}

TEST(CardChoice, FollowsTheCardsMemoryAndSpeed) {
  StandIn small(2048, 2e9);
  EXPECT_TRUE(takes(small, {3000, true}));
  EXPECT_TRUE(takes(small, {12'000}));
  EXPECT_FALSE(takes(small, {12'000, false, 2}));
  EXPECT_FALSE(takes(small, {25'000}));
  StandIn slow(2048, 80e9);
  EXPECT_TRUE(takes(slow, {30'000}));
  EXPECT_FALSE(takes(slow, {100'000}));
  EXPECT_TRUE(takes(slow, {100'000}, Device::cuda));
}

TEST(CardChoice, ACardThatIsAskedForTakesTheJobOrRefusesIt) {
  StandIn card(2048, 2e9);
  EXPECT_TRUE(takes(card, {10}, Device::cuda));
  EXPECT_FALSE(takes(card, {25'000}, Device::cuda));
  EXPECT_THAT([&] { takes(card, {.rows = 25'000, .insists = true}, Device::cuda); },
              testing::ThrowsMessage<LimitError>(testing::HasSubstr("2 GB free")));
}

TEST(CardChoice, EveryThreadOfATeamKnowsTheDevice) {
  const ExecutionScope scope({.threads = 2, .device = Device::cpu});
  parallel_for(200, [](Index) { EXPECT_EQ(device_wanted(), Device::cpu); });
}

}  // namespace
}  // namespace kriga::card
