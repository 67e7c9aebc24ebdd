#include "tests/fuzz/luanti_samples.h"

#include "luanti/files/compression.h"
#include "util/byte_io.h"

namespace worldkeep::fuzz {
namespace {

template <class Length>
void PutSized(std::string& out, std::string_view bytes) {
  PutBig<Length>(out, bytes.size());
  out += bytes;
}

std::string TimeAndNames() {
  std::string out;
  PutBig<uint32_t>(out, 1234);
  PutBig<uint8_t>(out, 0);
  PutBig<uint16_t>(out, 3);
  for (const auto& [id, name] : {std::pair(1, "default:chest"), {2, "ignore"}, {0, "air"}}) {
    PutBig<uint16_t>(out, id);
    PutSized<uint16_t>(out, name);
  }
  return out;
}

std::string Nodes() {
  std::string out;
  for (int i = 0; i < luanti::kBlockNodes; ++i) PutBig<uint16_t>(out, i % 16 % 3);
  for (int i = 0; i < luanti::kBlockNodes; ++i) PutBig<uint8_t>(out, i % 16 * 17);
  for (int i = 0; i < luanti::kBlockNodes; ++i) PutBig<uint8_t>(out, i % 4);
  return out;
}

std::string Metadata(uint8_t form) {
  std::string out(1, static_cast<char>(form));
  PutBig<uint16_t>(out, 2);
  for (const int node : {1, 4}) {
    PutBig<uint16_t>(out, node);
    PutBig<uint32_t>(out, 2);
    for (const auto& [key, value] : {std::pair("owner", "sam"), {"raw", "\xff\xfe"}}) {
      PutSized<uint16_t>(out, key);
      PutSized<uint32_t>(out, value);
      if (form == 2) PutBig<uint8_t>(out, node == 1 ? 1 : 0);
    }
    if (node == 1) {
      out +=
          "List main 3\nWidth 0\nItem default:dirt 99\nEmpty\nItem default:pick 1 7 \"a b\"\n"
          "EndInventoryList\nList fuel 1\nEmpty\nEndInventoryList\n";
    }
    out += "EndInventory\n";
  }
  return out;
}

// A mod's entity, the same with an id, and an object of another type in the next block.
std::string Objects(luanti::MapPos position) {
  std::string entity(1, 1);
  PutSized<uint16_t>(entity, "mobs:sheep");
  PutSized<uint32_t>(entity, "return {}");
  PutBig<uint16_t>(entity, 10);
  entity.append(16, '\0');
  const std::string with_id = entity + '\2' + std::string(8, '\0') + "sixteen bytes ok";
  std::string out(1, 0);
  PutBig<uint16_t>(out, 3);
  for (const auto& [type, data] : {std::pair(7, entity), {7, with_id}, {1, "other"}}) {
    PutBig<uint8_t>(out, type);
    for (const int32_t block : {position.x, position.y, position.z})
      PutBig<int32_t>(out, block * 160'000 + (type == 7 ? 12'345 : 170'000));
    PutSized<uint16_t>(out, data);
  }
  return out;
}

std::string Timers() {
  std::string out(1, 10);
  PutBig<uint16_t>(out, 2);
  for (const int node : {4095, 1}) {
    PutBig<uint16_t>(out, node);
    PutBig<int32_t>(out, 1000);
    PutBig<int32_t>(out, 250);
  }
  return out;
}

}  // namespace

std::string SampleParts::Compressed(bool quick) const {
  if (version < luanti::kFirstWithZstd)
    return luanti::PlainBlock{version, head, nodes, metadata, tail}.Compressed(quick);
  return luanti::PlainBlock{version, "", head + nodes + metadata + tail}.Compressed(quick);
}

SampleParts SampleBlock(uint8_t version, luanti::MapPos position) {
  const bool old = version < luanti::kFirstWithZstd;
  std::string head = version < luanti::kFirstWithLighting ? "\2" : "\2\xff\xfe";
  head += (old ? "" : TimeAndNames()) + "\2\2";
  return {version, head, Nodes(), Metadata(version < 28 ? 1 : 2),
          Objects(position) + (old ? TimeAndNames() : "") + Timers()};
}

}  // namespace worldkeep::fuzz
