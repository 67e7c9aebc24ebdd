// Gathers terrain and an overlay at the scale of a picture, and draws them with axes and a legend.
// Its memory depends on the picture's size alone.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "map/terrain.h"

namespace worldkeep::map {

class Chart {
 public:
  // The area is scaled, by a power of two, to at most `size` pixels a side.
  Chart(Area area, int size, const Looks& looks);

  void AddTerrain(ColumnPos column, const std::array<Top, kMapCells>& tops);
  void AddUnread(ColumnPos column);
  // The overlay is of one of these two kinds. Where several columns share a pixel the largest
  // counts.
  void MarkColumn(ColumnPos column, double value);
  void MarkBlock(BlockPos block);

  struct Captions {
    std::string title;
    std::string overlay{};  // empty if there is none
    // For an overlay of columns whose values count from 1, what each stands for. Otherwise it is a
    // scale.
    std::vector<std::string> classes{};
    std::string largest{};  // the top of that scale
  };
  Canvas Draw(const Captions& captions) const;

  double blocks_per_pixel() const { return static_cast<double>(step_) / zoom_; }
  double largest() const { return largest_; }
  const std::map<std::string, uint64_t>& materials() const { return materials_; }
  // Of the terrain within the picture: left, top, width and height.
  std::array<int, 4> frame() const;

 private:
  struct Sample {
    Rgb colour{};  // these two are sums
    float height = 0;
    uint32_t count = 0;
    float mark = 0;
  };

  // How far down the picture a block is, in blocks. North is up.
  int64_t Down(int64_t z) const { return z_is_north_ ? -1 - z : z; }
  // Null outside.
  Sample* At(int64_t x, int64_t z);
  Rgb Shaded(int x, int z) const;
  void DrawTerrain(Canvas& canvas, const Captions& captions) const;
  void DrawAxes(Canvas& canvas) const;
  std::vector<std::pair<std::string, Rgb>> Legend(const Captions& captions) const;

  bool z_is_north_;
  float sea_level_;
  int64_t left_;  // these two are in blocks
  int64_t top_;
  int64_t step_ = 1;  // blocks a side in a sample
  int zoom_ = 1;      // pixels a side for a sample
  int width_ = 0;     // these two are in samples
  int height_ = 0;
  std::vector<Sample> samples_;
  std::map<std::string, uint64_t> materials_;
  std::map<std::string, Rgb> colours_;  // a running mean for each
  double largest_ = 0;
  bool marks_blocks_ = false;
};

}  // namespace worldkeep::map
