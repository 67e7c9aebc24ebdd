// A square of pixels: what one column shows in a layer of a map, or a tile that is made of many.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "map/canvas.h"

namespace worldkeep::map {

struct Pixel {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;
  uint8_t opacity = 0;
  int16_t height = 0;  // of terrain

  static Pixel Of(Rgb colour, uint8_t opacity, float height = 0);
  Rgb colour() const {
    return {static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue)};
  }
};

class Sketch {
 public:
  explicit Sketch(int side, Pixel fill = {})
      : side_(side), pixels_(static_cast<size_t>(side) * side, fill) {}

  Pixel& At(int x, int y) { return pixels_[y * side_ + x]; }
  const Pixel& At(int x, int y) const { return pixels_[y * side_ + x]; }
  size_t bytes() const { return sizeof(Sketch) + pixels_.size() * sizeof(Pixel); }

  // Draws `from` into a square whose side divides its own. Each pixel is the mean of the most
  // opaque ones that it stands for, so that a small mark stays visible.
  void Draw(const Sketch& from, int left, int top, int side, bool upside_down = false);

  // Takes the blocks a pixel.
  Sketch Shaded(int64_t step, int sea_level) const;
  absl::StatusOr<std::string> ToPng() const;

 private:
  Pixel Summary(int left, int top, int side) const;

  int side_;
  std::vector<Pixel> pixels_;
};

}  // namespace worldkeep::map
