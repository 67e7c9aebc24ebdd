// A picture in memory, with lettering.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep::map {

struct Rgb {
  float red = 0;
  float green = 0;
  float blue = 0;

  static constexpr Rgb Of(uint32_t hex) {
    return {static_cast<float>(hex >> 16 & 255), static_cast<float>(hex >> 8 & 255),
            static_cast<float>(hex & 255)};
  }
  friend Rgb operator+(Rgb a, Rgb b) { return {a.red + b.red, a.green + b.green, a.blue + b.blue}; }
  friend Rgb operator*(Rgb a, float k) { return {a.red * k, a.green * k, a.blue * k}; }
};

// `share` is that of `b`.
inline Rgb Mix(Rgb a, Rgb b, float share) { return a * (1 - share) + b * share; }

// Takes three bytes for each pixel, or four with its opacity. `effort` is from 1 to 9.
absl::StatusOr<std::string> EncodePng(int width, int height, const std::vector<uint8_t>& pixels,
                                      int effort = 6);

class Canvas {
 public:
  static constexpr int kLetterWidth = 8;
  static constexpr int kLetterHeight = 10;

  Canvas(int width, int height, Rgb background);

  // What lies outside is cut off.
  void Fill(int x, int y, int width, int height, Rgb colour);
  // In capitals. What the font lacks is a question mark.
  void Write(int x, int y, std::string_view text, Rgb colour);

  absl::StatusOr<std::string> ToPng() const;

 private:
  int width_;
  int height_;
  std::vector<uint8_t> pixels_;
};

}  // namespace worldkeep::map
