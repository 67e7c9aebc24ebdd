// Seeded values for property tests. WORLDKEEP_TEST_SEED chooses another seed.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>

#include "worldkeep/chunks/schema.h"

namespace worldkeep {

class Random {
 public:
  // Prints the seed.
  Random();

  uint64_t Bits() { return engine_(); }
  // Both included.
  int Between(int least, int most) { return least + static_cast<int>(Bits() % (most - least + 1)); }
  bool OneIn(int count) { return Bits() % count == 0; }

  std::string Noise(size_t size);
  std::string Text();
  Document AnyDocument(int depth = 4);

  // With palettes of every width, and ten sections unless `any_height`.
  Holder<ChunkStore> Column(bool any_height);

  // `bytes` with one byte changed, or cut short.
  std::string Damage(std::string bytes);

 private:
  Value AnyValue(int depth);
  Holder<ChunkStore> Section();

  std::mt19937_64 engine_;
};

// The address of one that is empty, if the tests have a MongoDB cluster.
std::optional<std::string> NewDatabase();

}  // namespace worldkeep
