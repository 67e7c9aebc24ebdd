#include "map/canvas.h"

#include <spng.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>

#include "util/errors.h"

namespace worldkeep::map {
namespace {

// Each letter is five rows of three dots: an octal digit for each row, from the top.
constexpr std::string_view kLetters = "?0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ -,.:_()=/";
constexpr std::array<uint16_t, kLetters.size()> kShapes = {
    061202, 075557, 026227, 061247, 061216, 055711, 074616, 034757, 071222, 075757, 075716, 025755,
    065656, 034443, 065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655, 044447, 057755,
    065555, 025552, 065644, 025573, 065655, 034216, 072222, 055557, 055552, 055775, 055255, 055222,
    071247, 000000, 000700, 000024, 000002, 002020, 000007, 012221, 042224, 007070, 011244};
constexpr int kDot = 2;

}  // namespace

Canvas::Canvas(int width, int height, Rgb background)
    : width_(width), height_(height), pixels_(size_t{3} * width * height) {
  Fill(0, 0, width, height, background);
}

void Canvas::Fill(int x, int y, int width, int height, Rgb colour) {
  const auto byte = [](float part) { return static_cast<uint8_t>(std::clamp(part, 0.0F, 255.0F)); };
  const std::array pixel = {byte(colour.red), byte(colour.green), byte(colour.blue)};
  for (int row = std::max(y, 0); row < std::min(y + height, height_); ++row) {
    for (int at = std::max(x, 0); at < std::min(x + width, width_); ++at)
      std::ranges::copy(pixel, &pixels_[3 * (static_cast<size_t>(row) * width_ + at)]);
  }
}

void Canvas::Write(int x, int y, std::string_view text, Rgb colour) {
  for (const char each : text) {
    const size_t letter =
        kLetters.find(static_cast<char>(std::toupper(static_cast<unsigned char>(each))));
    const uint16_t shape = kShapes[letter == std::string_view::npos ? 0 : letter];
    for (int dot = 0; dot < 15; ++dot) {
      if ((shape >> (14 - dot) & 1) != 0)
        Fill(x + dot % 3 * kDot, y + dot / 3 * kDot, kDot, kDot, colour);
    }
    x += kLetterWidth;
  }
}

absl::StatusOr<std::string> Canvas::ToPng() const { return EncodePng(width_, height_, pixels_); }

absl::StatusOr<std::string> EncodePng(int width, int height, const std::vector<uint8_t>& pixels,
                                      int effort) {
  const bool has_alpha = pixels.size() == size_t{4} * width * height;
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                                    spng_ctx_free);
  spng_ihdr header{
      static_cast<uint32_t>(width),
      static_cast<uint32_t>(height),
      8,
      static_cast<uint8_t>(has_alpha ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA : SPNG_COLOR_TYPE_TRUECOLOR),
      0,
      0,
      0};
  int error = spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1);
  if (error == 0) error = spng_set_option(encoder.get(), SPNG_IMG_COMPRESSION_LEVEL, effort);
  if (error == 0 && effort == 1)
    error = spng_set_option(encoder.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_SUB);
  if (error == 0) error = spng_set_ihdr(encoder.get(), &header);
  if (error == 0)
    error = spng_encode_image(encoder.get(), pixels.data(), pixels.size(), SPNG_FMT_PNG,
                              SPNG_ENCODE_FINALIZE);
  size_t size = 0;
  const std::unique_ptr<void, decltype(&std::free)> png(
      error == 0 ? spng_get_png_buffer(encoder.get(), &size, &error) : nullptr, std::free);
  if (png == nullptr) return Exhausted("cannot encode the picture: {}", spng_strerror(error));
  return std::string(static_cast<const char*>(png.get()), size);
}

}  // namespace worldkeep::map
