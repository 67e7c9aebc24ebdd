#include "map/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "map/shading.h"

namespace worldkeep::map {
namespace {

constexpr int kLeft = 13 * Canvas::kLetterWidth / 2 + 30;
constexpr int kTop = 56;
constexpr int kLegendWidth = 26 * Canvas::kLetterWidth;
constexpr int kLine = 18;
constexpr size_t kMaterialsShown = 16;
constexpr int kLargestZoom = 4;
constexpr const char* kUnread = "cannot be read";

constexpr Rgb kPaper = Rgb::Of(0x202226);
constexpr Rgb kVoid = Rgb::Of(0x121316);
constexpr Rgb kInk = Rgb::Of(0xe0e0e0);
constexpr Rgb kMark = Rgb::Of(0xff2fd0);
constexpr std::array<uint32_t, 8> kClasses = {0xff2fd0, 0xffd21f, 0x1fe0ff, 0xff7020,
                                              0x8a5cff, 0x30f080, 0xff8fa0, 0xffffff};

Rgb ClassColour(size_t index) { return Rgb::Of(kClasses[index % kClasses.size()]); }

}  // namespace

Chart::Chart(Area area, int size, const Looks& looks)
    : z_is_north_(looks.z_is_north),
      sea_level_(static_cast<float>(looks.sea_level)),
      left_(int64_t{area.min.x} * kSectionSize),
      top_(Down(z_is_north_ ? area.max.z : area.min.z) * kSectionSize) {
  const int64_t wide = (int64_t{area.max.x} + 1) * kSectionSize - left_;
  const int64_t deep = (int64_t{area.max.z} + 1 - area.min.z) * kSectionSize;
  while (std::max(wide, deep) > size * step_) step_ *= 2;
  while (zoom_ < kLargestZoom && std::max(wide, deep) * zoom_ * 2 <= size) zoom_ *= 2;
  width_ = static_cast<int>((wide + step_ - 1) / step_);
  height_ = static_cast<int>((deep + step_ - 1) / step_);
  samples_.resize(static_cast<size_t>(width_) * height_);
}

std::array<int, 4> Chart::frame() const { return {kLeft, kTop, width_ * zoom_, height_ * zoom_}; }

Chart::Sample* Chart::At(int64_t x, int64_t z) {
  z = Down(z);
  if (x < left_ || z < top_ || (x - left_) / step_ >= width_ || (z - top_) / step_ >= height_)
    return nullptr;
  return &samples_[(z - top_) / step_ * width_ + (x - left_) / step_];
}

void Chart::AddTerrain(ColumnPos column, const std::array<Top, kMapCells>& tops) {
  constexpr uint32_t kEnough = 1 << 16;  // for a mean, and a float can still add to that many
  std::map<std::string_view, std::pair<uint64_t, Rgb>> seen;
  for (int at = 0; at < kMapCells; ++at) {
    const Top& top = tops[at];
    Sample* sample = At(int64_t{column.x} * kSectionSize + at % kSectionSize,
                        int64_t{column.z} * kSectionSize + at / kSectionSize);
    if (top.material.empty() || sample == nullptr) continue;
    auto& [count, sum] = seen[top.material];
    ++count;
    sum = sum + top.colour;
    if (sample->count < kEnough)
      *sample = {sample->colour + top.colour, sample->height + top.height, sample->count + 1,
                 sample->mark};
  }
  for (const auto& [name, each] : seen) {
    const auto count = static_cast<float>(each.first);
    const uint64_t total = materials_[std::string(name)] += each.first;
    Rgb& mean = colours_[std::string(name)];
    mean = Mix(mean, each.second * (1 / count), count / static_cast<float>(total));
  }
}

void Chart::AddUnread(ColumnPos column) {
  std::array<Top, kMapCells> tops{};
  tops.fill({kUnread, Rgb::Of(0xff0000)});
  AddTerrain(column, tops);
}

void Chart::MarkColumn(ColumnPos column, double value) {
  largest_ = std::max(largest_, value);
  for (int64_t x = 0; x < kSectionSize; x += step_) {
    for (int64_t z = 0; z < kSectionSize; z += step_) {
      Sample* sample =
          At(int64_t{column.x} * kSectionSize + x, int64_t{column.z} * kSectionSize + z);
      if (sample != nullptr) sample->mark = std::max(sample->mark, static_cast<float>(value));
    }
  }
}

void Chart::MarkBlock(BlockPos block) {
  marks_blocks_ = true;
  if (Sample* sample = At(block.x, block.z)) sample->mark = 1;
}

Rgb Chart::Shaded(int x, int z) const {
  const Sample& own = samples_[static_cast<size_t>(z) * width_ + x];
  if (own.count == 0) return kVoid;
  const auto mean = [](const Sample& sample) {
    return sample.height / static_cast<float>(sample.count);
  };
  const auto rise = [&](int from_x, int from_z) {
    const Sample& other =
        samples_[static_cast<size_t>(std::max(from_z, 0)) * width_ + std::max(from_x, 0)];
    return other.count == 0 ? 0 : mean(own) - mean(other);
  };
  const float light = Brightness(rise(x - 1, z) + rise(x, z - 1), static_cast<float>(step_),
                                 mean(own) - sea_level_);
  return own.colour * (light / static_cast<float>(own.count));
}

void Chart::DrawTerrain(Canvas& canvas, const Captions& captions) const {
  for (int z = 0; z < height_; ++z) {
    for (int x = 0; x < width_; ++x) {
      Rgb colour = Shaded(x, z);
      const float mark = samples_[static_cast<size_t>(z) * width_ + x].mark;
      if (!captions.overlay.empty())
        colour =
            Mix(colour, Rgb::Of(0x010101) * ((colour.red + colour.green + colour.blue) / 4), 0.7F);
      if (mark > 0 && !marks_blocks_)
        colour = Mix(colour,
                     captions.classes.empty() ? Heat(std::sqrt(mark / largest_))
                                              : ClassColour(static_cast<size_t>(mark) - 1),
                     0.65F);
      canvas.Fill(kLeft + x * zoom_, kTop + z * zoom_, zoom_, zoom_, colour);
    }
  }
  for (size_t i = 0; marks_blocks_ && i < samples_.size(); ++i) {
    if (samples_[i].mark > 0)
      canvas.Fill(kLeft + static_cast<int>(i % width_) * zoom_ - 1,
                  kTop + static_cast<int>(i / width_) * zoom_ - 1, zoom_ + 2, zoom_ + 2, kMark);
  }
}

void Chart::DrawAxes(Canvas& canvas) const {
  constexpr int kLeastPixelsApart = 100;
  int64_t every = 1;
  for (int i = 0; every * zoom_ < kLeastPixelsApart * step_; ++i)
    every = i % 3 == 1 ? every * 5 / 2 : every * 2;
  const auto ticks = [&](int64_t start, int samples, int sign, const auto& draw) {
    for (int64_t at = start + (every - start % every) % every; at < start + samples * step_;
         at += every)
      draw(static_cast<int>((at - start) * zoom_ / step_), std::to_string(sign * at));
  };
  ticks(left_, width_, 1, [&](int pixel, const std::string& label) {
    canvas.Fill(kLeft + pixel, kTop - 6, 1, 6, kInk);
    canvas.Write(kLeft + pixel - static_cast<int>(label.size()) * Canvas::kLetterWidth / 2,
                 kTop - 20, label, kInk);
  });
  ticks(top_, height_, z_is_north_ ? -1 : 1, [&](int pixel, const std::string& label) {
    canvas.Fill(kLeft - 6, kTop + pixel, 6, 1, kInk);
    canvas.Write(std::max(0, kLeft - 8 - static_cast<int>(label.size()) * Canvas::kLetterWidth),
                 kTop + pixel - Canvas::kLetterHeight / 2, label, kInk);
  });
}

// An entry whose colour is that of the paper is a heading.
std::vector<std::pair<std::string, Rgb>> Chart::Legend(const Captions& captions) const {
  std::vector<std::pair<std::string, Rgb>> legend;
  if (captions.overlay.empty()) {
    for (const auto& [name, colour] : colours_) legend.emplace_back(name, colour);
    std::ranges::sort(legend, std::greater(), [this](const auto& each) {
      return each.first == kUnread ? UINT64_MAX : materials_.at(each.first);
    });
    legend.resize(std::min(legend.size(), kMaterialsShown));
  } else {
    const bool has_scale = !marks_blocks_ && captions.classes.empty() && largest_ > 0;
    legend.emplace_back(captions.overlay, has_scale || !captions.classes.empty() ? kPaper : kMark);
    for (size_t i = 0; i < std::min(captions.classes.size(), kMaterialsShown); ++i)
      legend.emplace_back(captions.classes[i], ClassColour(i));
    if (has_scale)
      legend.insert(legend.end(), {{captions.largest, Heat(1)},
                                   {"a quarter of that", Heat(0.5)},
                                   {"next to none", Heat(0)}});
  }
  legend.emplace_back("nothing stored", kVoid);
  return legend;
}

Canvas Chart::Draw(const Captions& captions) const {
  const std::vector<std::pair<std::string, Rgb>> legend = Legend(captions);
  const std::string scale = step_ > 1
                                ? fmt::format("{} blocks a pixel", step_)
                                : fmt::format("{} pixel{} a block", zoom_, zoom_ == 1 ? "" : "s");
  const std::string title =
      fmt::format("{}, {}. X across, Z {}", captions.title, scale, z_is_north_ ? "up" : "down");
  const int legend_left = kLeft + width_ * zoom_ + 24;
  Canvas canvas(std::max(legend_left + kLegendWidth,
                         kLeft + Canvas::kLetterWidth * static_cast<int>(title.size() + 1)),
                kTop + std::max(height_ * zoom_, kLine * static_cast<int>(legend.size())) + 16,
                kPaper);
  canvas.Write(kLeft, 12, title, kInk);
  DrawTerrain(canvas, captions);
  DrawAxes(canvas);
  int y = kTop;
  for (const auto& [name, colour] : legend) {
    canvas.Fill(legend_left, y, 14, 14, colour);
    canvas.Write(legend_left + 20, y + 2, name, kInk);
    y += kLine;
  }
  return canvas;
}

}  // namespace worldkeep::map
