// A length of time, and its one stored form: ISO 8601 text such as "PT1M30S", as Hytale writes it.
// That is Java's notation, which abseil neither reads nor prints.
#pragma once

#include <chrono>

#include "worldkeep/codecs/codec.h"

namespace worldkeep {

using Duration = std::chrono::nanoseconds;

constexpr double Seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

Codec<Duration> DurationCodec();

}  // namespace worldkeep
