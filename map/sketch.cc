#include "map/sketch.h"

#include <algorithm>

#include "map/shading.h"

namespace worldkeep::map {

Pixel Pixel::Of(Rgb colour, uint8_t opacity, float height) {
  const auto byte = [](float part) { return static_cast<uint8_t>(std::clamp(part, 0.0F, 255.0F)); };
  return {byte(colour.red), byte(colour.green), byte(colour.blue), opacity,
          static_cast<int16_t>(std::clamp<float>(height, INT16_MIN, INT16_MAX))};
}

Pixel Sketch::Summary(int left, int top, int side) const {
  if (side == 1) return At(left, top);
  uint8_t opacity = 0;
  Rgb colour;
  float height = 0;
  float count = 0;
  for (int y = top; y < top + side; ++y) {
    for (int x = left; x < left + side; ++x) {
      const Pixel& each = At(x, y);
      if (each.opacity < opacity) continue;
      if (each.opacity > opacity) std::tie(colour, height, count) = std::tuple(Rgb(), 0.0F, 0.0F);
      opacity = each.opacity;
      colour = colour + each.colour();
      height += static_cast<float>(each.height);
      ++count;
    }
  }
  return Pixel::Of(colour * (1 / count), opacity, height / count);
}

void Sketch::Draw(const Sketch& from, int left, int top, int side, bool upside_down) {
  const int step = from.side_ / side;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x)
      At(left + x, top + (upside_down ? side - 1 - y : y)) = from.Summary(x * step, y * step, step);
  }
}

Sketch Sketch::Shaded(int64_t step, int sea_level) const {
  const auto rise = [](const Pixel& from, const Pixel& to) {
    return from.opacity == 0 || to.opacity == 0 ? 0 : to.height - from.height;
  };
  Sketch shaded(side_);
  for (int y = 0; y < side_; ++y) {
    for (int x = 0; x < side_; ++x) {
      const Pixel& own = At(x, y);
      if (own.opacity == 0) continue;
      // An edge has the slope of the next pixel within.
      const int east = std::max(x, 1);
      const int south = std::max(y, 1);
      const int slope = rise(At(east - 1, y), At(east, y)) + rise(At(x, south - 1), At(x, south));
      const float light = Brightness(static_cast<float>(slope), static_cast<float>(step),
                                     static_cast<float>(own.height - sea_level));
      shaded.At(x, y) = Pixel::Of(own.colour() * light, own.opacity);
    }
  }
  return shaded;
}

absl::StatusOr<std::string> Sketch::ToPng() const {
  std::vector<uint8_t> bytes;
  bytes.reserve(4 * pixels_.size());
  for (const Pixel& each : pixels_)
    bytes.insert(bytes.end(), {each.red, each.green, each.blue, each.opacity});
  return EncodePng(side_, side_, bytes, 1);
}

}  // namespace worldkeep::map
