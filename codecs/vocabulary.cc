#include "worldkeep/codecs/vocabulary.h"

#include <charconv>

#include "util/errors.h"
#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {
namespace {

// The field that holds one of these decides who is sent it.
constexpr Replicated kWhole{Audience::kEveryone};

std::string PrintColor(Color color) {
  const std::string text = fmt::format("#{:02x}{:02x}{:02x}", color.red, color.green, color.blue);
  return color.alpha == 255 ? text : fmt::format("{}{:02x}", text, color.alpha);
}

absl::StatusOr<Color> ParseColor(std::string text) {
  if (text.size() == 7) text += "ff";
  uint32_t bits = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 9 || text[0] != '#' || std::from_chars(&text[1], end, bits, 16).ptr != end) {
    return detail::Expected("a colour such as \"#ff8000\"");
  }
  const auto channel = [bits](int shift) { return static_cast<uint8_t>(bits >> shift); };
  return Color{channel(24), channel(16), channel(8), channel(0)};
}

}  // namespace

Codec<Vector3> Vector3::MakeCodec() {
  return BuilderCodec<Vector3>()
      .Field("X", &Vector3::x, kWhole)
      .Field("Y", &Vector3::y, kWhole)
      .Field("Z", &Vector3::z, kWhole)
      .Build()
      .Named("Vector3");
}

Codec<Rotation> Rotation::MakeCodec() {
  return BuilderCodec<Rotation>()
      .Field("Pitch", &Rotation::pitch, kWhole)
      .Field("Yaw", &Rotation::yaw, kWhole)
      .Field("Roll", &Rotation::roll, kWhole)
      .Build()
      .Named("Rotation");
}

Codec<Color> Color::MakeCodec() {
  return ConvertedCodec<Color>(DefaultCodec<std::string>(), PrintColor, ParseColor).Named("Color");
}

Codec<EntityReference> EntityReference::MakeCodec() {
  return ConvertedCodec<EntityReference>(
             DefaultCodec<Uuid>(), [](EntityReference reference) { return reference.uuid; },
             [](Uuid uuid) { return EntityReference{uuid}; })
      .Named("EntityReference");
}

}  // namespace worldkeep
