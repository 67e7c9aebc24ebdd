#include "luanti/map_block.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "luanti/column/objects.h"
#include "luanti/files/compression.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

constexpr std::string_view kWidths = "\2\2";
constexpr int kParam1At = 2 * kBlockNodes;  // in the nodes' bytes, after their ids
constexpr int kParam2At = 3 * kBlockNodes;
constexpr int kNodeBytes = 4 * kBlockNodes;

// The rows of 16 nodes, by their first node and their first cell.
template <class Visit>
void ForEachRow(int eighth, Visit visit) {
  for (int node = 0; node < kBlockNodes; node += kBlockSize) visit(node, CellOfNode(eighth, node));
}

class BlockParser {
 public:
  BlockParser(MapPos position, Section& section) : position_(position), section_(section) {}

  absl::StatusOr<BlockHolders> Run(const PlainBlock& block) {
    const bool old = block.version < kFirstWithZstd;
    ByteReader whole(block.nodes);
    ByteReader head(block.head);
    ByteReader metadata(block.metadata);
    ByteReader tail(block.tail);
    ByteReader& first = old ? head : whole;
    ByteReader& last = old ? tail : whole;
    note_ = {block.version, first.Big<uint8_t>()};
    if (block.version >= kFirstWithLighting) note_.lighting = first.Big<uint16_t>();
    if (!old) WK_RETURN_IF_ERROR(ReadTimeAndNames(whole));
    if (first.Take(kWidths.size()) != kWidths)
      return Invalid("its nodes are not of the usual width");
    const std::string_view nodes = whole.Take(kNodeBytes);
    if (!whole.ok()) return Invalid("it ends within its nodes");
    BlockHolders holders;
    WK_RETURN_IF_ERROR(ReadMetadata(old ? metadata : whole, holders.nodes, note_));
    WK_ASSIGN_OR_RETURN(holders.objects, ReadObjects(last, position_));
    if (old) WK_RETURN_IF_ERROR(ReadTimeAndNames(tail));
    WK_RETURN_IF_ERROR(ReadTimers(last, holders.nodes, note_));
    for (const ByteReader* each : {&whole, &head, &metadata, &tail}) {
      if (!each->ok()) return Invalid("it ends too soon");
      if (!each->done()) return Invalid("it has {} bytes too many", each->rest().size());
    }
    WK_RETURN_IF_ERROR(PutNodes(nodes));
    section_.blocks[position_.eighth()] = std::move(note_);
    return holders;
  }

 private:
  absl::Status ReadTimeAndNames(ByteReader& in) {
    note_.timestamp = in.Big<uint32_t>();
    if (in.Big<uint8_t>() != 0) return Invalid("its table of names is of an unknown version");
    for (int left = in.Big<uint16_t>(); left > 0 && in.ok(); --left) {
      const auto id = in.Big<uint16_t>();
      names_[id] = in.Take(in.Big<uint16_t>());
      if (note_.name_order.size() < kBlockNodes) note_.name_order.push_back(id);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<uint16_t> IdInSection(uint16_t id) {
    if (!names_.contains(id)) return Invalid("the id {} of its nodes has no name", id);
    const std::string name(names_.at(id));
    if (name == kEmpty || name.size() > kMaxNameBytes || !IsUtf8(name))
      return Invalid("a node's name is not one that a cell can have: \"{}\"",
                     Printable(name.substr(0, 40)));
    return section_.IdOf(name);
  }

  absl::Status PutNodes(std::string_view nodes) {
    std::array<uint16_t, kBlockNodes> ids{};
    for (int i = 0; i < kBlockNodes; ++i) ids[i] = SwapBytes(LoadLittle<uint16_t>(nodes.data(), i));
    std::vector<int> known(std::ranges::max(ids) + 1, -1);
    for (uint16_t& id : ids) {
      if (known[id] < 0) {
        WK_ASSIGN_OR_RETURN(known[id], IdInSection(id));
      }
      id = known[id];
    }
    ForEachRow(position_.eighth(), [&](int node, int cell) {
      std::copy_n(&ids[node], kBlockSize, &section_.ids[cell]);
      std::memcpy(&section_.param1[cell], &nodes[kParam1At + node], kBlockSize);
      std::memcpy(&section_.param2[cell], &nodes[kParam2At + node], kBlockSize);
    });
    return absl::OkStatus();
  }

  MapPos position_;
  Section& section_;
  BlockNote note_;
  std::map<uint16_t, std::string_view> names_;
};

// The game's ids count by first use. Gives each one's id in the section.
std::vector<uint16_t> WriteNodes(const Section& section, int eighth, std::string& nodes) {
  nodes.resize(kNodeBytes);
  std::vector<uint16_t> used;
  std::vector<int> ids(section.names.size(), -1);
  const auto id_of = [&](uint16_t in_section) {
    int& id = ids[in_section];
    if (id < 0) {
      id = SwapBytes<uint16_t>(used.size());
      used.push_back(in_section);
    }
    return static_cast<uint16_t>(id);
  };
  char* out = nodes.data();
  ForEachRow(eighth, [&](int node, int cell) {
    const uint16_t* in = &section.ids[cell];
    std::array<uint16_t, kBlockSize> row{};
    if (std::equal(in + 1, in + kBlockSize, in)) {
      row.fill(id_of(*in));
    } else {
      std::transform(in, in + kBlockSize, row.begin(), id_of);
    }
    std::memcpy(out + sizeof(uint16_t) * node, row.data(), sizeof row);
    std::memcpy(out + kParam1At + node, &section.param1[cell], kBlockSize);
    std::memcpy(out + kParam2At + node, &section.param2[cell], kBlockSize);
  });
  return used;
}

std::string TimeAndNames(const Section& section, const BlockNote& note,
                         const std::vector<uint16_t>& used) {
  std::vector<uint16_t> order(used.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<uint16_t> sorted = note.name_order;
  std::ranges::sort(sorted);
  if (sorted == order) order = note.name_order;
  std::string out;
  PutBig(out, note.timestamp);
  PutBig<uint8_t>(out, 0);
  PutBig<uint16_t>(out, order.size());
  for (const uint16_t id : order) {
    const std::string& name = section.names[used[id]];
    const std::string_view written = name == kEmpty ? std::string_view(kAir) : name;
    PutBig(out, id);
    PutBig<uint16_t>(out, written.size());
    out += written;
  }
  return out;
}

absl::StatusOr<PlainBlock> PlainOf(const Section& section, int eighth, const BlockNote& note,
                                   const BlockHolders& holders) {
  PlainBlock block{note.version};
  PutBig(block.head, note.flags);
  if (note.version >= kFirstWithLighting) PutBig(block.head, note.lighting);
  const std::string names = TimeAndNames(section, note, WriteNodes(section, eighth, block.nodes));
  const bool old = note.version < kFirstWithZstd;
  block.head.append(old ? "" : names).append(kWidths);
  WK_RETURN_IF_ERROR(WriteMetadata(holders.nodes, note, block.metadata));
  WK_RETURN_IF_ERROR(WriteObjects(holders.objects, block.tail));
  if (old) block.tail += names;
  WK_RETURN_IF_ERROR(WriteTimers(holders.nodes, note, block.tail));
  if (old) return block;
  return PlainBlock{note.version, "", block.head + block.nodes + block.metadata + block.tail};
}

}  // namespace

absl::StatusOr<BlockHolders> ReadBlock(std::string_view bytes, MapPos position, Section& section) {
  const int eighth = position.eighth();
  const auto read = [&]() -> absl::StatusOr<BlockHolders> {
    WK_ASSIGN_OR_RETURN(const PlainBlock plain, PlainBlock::Of(bytes));
    WK_ASSIGN_OR_RETURN(BlockHolders holders, BlockParser(position, section).Run(plain));
    BlockNote& note = *section.blocks[eighth];
    WK_ASSIGN_OR_RETURN(const PlainBlock again, PlainOf(section, eighth, note, holders));
    if (again != plain) {  // another program's way of writing the same
      note.original = bytes;
      note.stands_for = again.Hash();
    }
    return holders;
  };
  section.unread.erase(eighth);
  absl::StatusOr<BlockHolders> holders = read();
  if (!holders.ok()) RemoveBlock(eighth, section);
  return holders;
}

void RemoveBlock(int eighth, Section& section) {
  const uint16_t empty = section.IdOf(kEmpty);
  ForEachRow(eighth, [&](int /*node*/, int cell) {
    std::fill_n(&section.ids[cell], kBlockSize, empty);
    std::fill_n(&section.param1[cell], kBlockSize, 0);
    std::fill_n(&section.param2[cell], kBlockSize, 0);
  });
  section.blocks[eighth].reset();
  section.unread.erase(eighth);
}

absl::StatusOr<std::string> RenderBlock(const Section& section, int eighth,
                                        const BlockHolders& holders, Effort effort) {
  const std::optional<BlockNote>& note = section.blocks[eighth];
  if (!note) return absl::InternalError("a map block that is absent has no bytes");
  WK_ASSIGN_OR_RETURN(const PlainBlock plain, PlainOf(section, eighth, *note, holders));
  if (!note->original.empty() && plain.Hash() == note->stands_for) return note->original;
  return plain.Compressed(effort == Effort::kQuick);
}

bool SameBlock(std::string_view a, std::string_view b) {
  if (a == b) return true;
  const absl::StatusOr<PlainBlock> plain = PlainBlock::Of(a);
  return plain.ok() && plain == PlainBlock::Of(b);
}

}  // namespace worldkeep::luanti
