
#include "tests/fuzz/target.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace worldkeep::fuzz {
namespace {

TEST(Fuzz, EachSeedIsAcceptedAndDamageToItBreaksNothing) {
  Random random;
  const std::vector<std::string> seeds = Seeds();
  int refused = 0;
  for (size_t i = 0; i < seeds.size(); ++i) EXPECT_TRUE(Try(seeds[i])) << "seed " << i;
  for (size_t i = 0; i < 500; ++i) {
    std::string input = seeds[i % seeds.size()];
    for (int times = random.Between(1, 3); times > 0; --times) input = random.Damage(input);
    refused += Try(input) ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
}

}  // namespace

}  // namespace worldkeep::fuzz
