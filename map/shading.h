// The light and the scale of colours that all maps have.
#pragma once

#include <algorithm>
#include <cmath>

#include "map/canvas.h"

namespace worldkeep::map {

// Lit from the north-west, and a little brighter where it is high. `rise` is the sum of those over
// the samples to the north and the west, which are `step` blocks away.
inline float Brightness(float rise, float step, float above_sea) {
  return 1 + 0.4F * std::tanh(0.25F * rise / std::sqrt(step)) +
         std::clamp(above_sea / 500, -0.12F, 0.15F);
}

// `share` is from 0 to 1.
inline Rgb Heat(double share) {
  const auto part = static_cast<float>(2 * share);
  return part < 1 ? Mix(Rgb::Of(0x3030a0), Rgb::Of(0xe02060), part)
                  : Mix(Rgb::Of(0xe02060), Rgb::Of(0xfff040), part - 1);
}

}  // namespace worldkeep::map
