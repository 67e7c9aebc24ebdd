#include "worldkeep/chunks/light.h"

#include <algorithm>

#include "util/byte_io.h"
#include "util/errors.h"
#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {
namespace {

// Reads the node that covers `size` cells, into `values` unless that is null.
void ReadNode(ByteReader& tree, size_t size, uint16_t* values) {
  const auto mask = tree.Big<uint8_t>();
  const size_t part = size / 8;
  if (part == 1 && mask != 0) return tree.Fail();
  for (size_t i = 0; i < 8; ++i) {
    uint16_t* child = values == nullptr ? nullptr : values + i * part;
    if ((mask >> i & 1) != 0) {
      ReadNode(tree, part, child);
    } else if (const auto value = tree.Big<uint16_t>(); child != nullptr) {
      std::fill_n(child, part, value);
    }
  }
}

void WriteNode(std::span<const uint16_t> values, std::string& tree) {
  const size_t mask = tree.size();
  tree += '\0';
  const size_t part = values.size() / 8;
  for (size_t i = 0; i < 8; ++i) {
    const auto child = values.subspan(i * part, part);
    if (std::equal(child.begin() + 1, child.end(), child.begin())) {
      PutBig(tree, child.front());
    } else {
      tree[mask] = static_cast<char>(tree[mask] | 1 << i);
      WriteNode(child, tree);
    }
  }
}

}  // namespace

absl::StatusOr<Light> Light::FromLayout(Layout layout) {
  if (!layout.tree.empty()) {
    ByteReader tree(layout.tree.view());
    ReadNode(tree, kSectionCells, nullptr);
    if (!tree.done()) return Invalid("the light tree is malformed");
  }
  Light light;
  light.layout_ = std::move(layout);
  return light;
}

Codec<Light> Light::MakeCodec() {
  return ConvertedCodec<Light>(
      BuilderCodec<Layout>()
          .Field("Tree", &Layout::tree, OmitDefault())
          .Field("ChangeId", &Layout::change_id, OmitDefault())
          .Field("Counter", &Layout::change_counter, OmitDefault())
          .Build(),
      [](const Light& light) { return light.layout_; }, FromLayout);
}

std::vector<uint16_t> Light::Values() const {
  std::vector<uint16_t> values(kSectionCells);
  ByteReader tree(layout_.tree.view());
  ReadNode(tree, kSectionCells, values.data());
  return values;
}

uint16_t Light::Get(int cell) const {
  ByteReader tree(layout_.tree.view());
  for (int part = kSectionCells / 8;; part /= 8) {
    const auto mask = tree.Big<uint8_t>();
    for (int i = 0; i < cell / part; ++i) {
      if ((mask >> i & 1) != 0) {
        ReadNode(tree, part, nullptr);
      } else {
        tree.Big<uint16_t>();
      }
    }
    if ((mask >> cell / part & 1) == 0) return tree.Big<uint16_t>();
    cell %= part;
  }
}

void Light::SetValues(std::span<const uint16_t, kSectionCells> values) {
  std::string tree;
  WriteNode(values, tree);
  layout_.tree = Bytes(std::move(tree));
  layout_.change_id = layout_.change_counter;
}

void Light::Invalidate() {
  if (dropped()) return;
  layout_.tree = Bytes();
  layout_.change_counter = layout_.change_id + 1;
}

}  // namespace worldkeep
