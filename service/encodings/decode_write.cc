#include "service/encodings/decode_write.h"

#include "chunks/apply_edit.h"
#include "chunks/section_change.h"
#include "codecs/inspect.h"
#include "hytale/column/column_document.h"
#include "records/column_records.h"
#include "records/packing.h"
#include "service/calls/request.h"
#include "service/encodings/plain_column.h"
#include "util/compression.h"
#include "util/errors.h"
#include "util/working_memory.h"
#include "wire/plain_document.h"
#include "wire/wire.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep {
namespace {

using Sections = std::map<int32_t, Document>;

// What a section in Hytale's form holds depends on the layout of its column, so those come first.
absl::StatusOr<Content> EditWithHytaleSections(Document column, ColumnPos position,
                                               const Sections& sections, const ColumnEdit& rest,
                                               Spill& spill) {
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(auto holder, Holder<ChunkStore>::Decode(schema.chunks(), column));
  WK_RETURN_IF_ERROR(CheckUnderstood(holder.Kept(), {"ChunkColumn"}));
  WK_RETURN_IF_ERROR(MakeRoomForSections(sections.size()));
  SectionChanges changes(schema, holder, position);
  for (const auto& [y, section] : sections) {
    WK_RETURN_IF_ERROR(CheckHeight(y, {}));
    changes.Add(y, {});
  }
  bool with_holders = false;
  WK_ASSIGN_OR_RETURN(column, hytale::WithSections(std::move(column), sections, with_holders));
  WK_ASSIGN_OR_RETURN(holder, Holder<ChunkStore>::Decode(schema.chunks(), std::move(column)));
  WK_RETURN_IF_ERROR(
      changes.Finish(holder, {.block_entities = with_holders, .light = true}, spill));
  return ApplyEdit(holder.Encode(), position, rest, spill);
}

class EditDecoder {
 public:
  // `budget` is what the holders of the commit's edits may still unpack to.
  explicit EditDecoder(size_t& budget) : budget_(budget) {}

  // `packed` gets the records of the sections that come as records, and `of_hytale` the sections
  // that come in its form.
  absl::StatusOr<ColumnEdit> Decode(const v1::ColumnEdit& in, std::vector<Record>& packed,
                                    Sections& of_hytale) {
    ColumnEdit edit;
    for (const auto& section : in.sections()) {
      if (edit.sections.contains(section.y())) {
        std::erase_if(packed,
                      [&section](const Record& each) { return each.id.section == section.y(); });
      }
      const bool is_bson = section.holder().has_bson();
      (is_bson ? edit.sections : of_hytale).erase(section.y());
      Document& holder = (is_bson ? of_hytale : edit.sections)[section.y()];
      WK_ASSIGN_OR_RETURN(holder, DecodeSection(section, packed));
      if (edit.sections.size() + of_hytale.size() > kMaxCommitRecords)
        return Invalid("the edit has more sections than the limit of {}", kMaxCommitRecords);
    }
    edit.cells.reserve(in.cells_size());
    for (const auto& cell : in.cells()) {
      WK_ASSIGN_OR_RETURN(edit.cells.emplace_back(), DecodeCell(cell));
    }
    for (const std::string& uuid : in.remove_entities()) {
      WK_ASSIGN_OR_RETURN(edit.remove_entities.emplace_back(), Uuid::Parse(uuid));
    }
    for (const auto& entity : in.put_entities()) {
      WK_ASSIGN_OR_RETURN(edit.put_entities.emplace_back(), DecodeHolder(entity));
    }
    return edit;
  }

  absl::StatusOr<Array> Decode(const v1::Delivery& in) {
    Array entities;
    for (const auto& entity : in.entities()) {
      WK_ASSIGN_OR_RETURN(entities.emplace_back(), DecodeHolder(entity));
    }
    return entities;
  }

 private:
  absl::StatusOr<Document> DecodeHolder(const v1::AnyHolder& in) {
    if (in.kind_case() == v1::AnyHolder::KIND_NOT_SET)
      return Invalid("a holder of the edit is not set");
    WK_ASSIGN_OR_RETURN(Document holder, in.has_packed() ? FromCapnp(in.packed(), VoxelPacker())
                                         : in.has_bson() ? FromBson(in.bson())
                                                         : HolderFromPlain(in.plain()));
    const size_t size = UnpackedSize(holder);
    if (size > budget_)
      return Invalid("the commit's edits are beyond the limit of {} MiB unpacked",
                     kMaxObjectBytes >> 20);
    budget_ -= size;
    NeedMemory(3 * (kMaxObjectBytes - budget_));
    return holder;
  }

  absl::StatusOr<Document> DecodeSection(const v1::ColumnEdit::Section& in,
                                         std::vector<Record>& packed) {
    WK_ASSIGN_OR_RETURN(Document holder, DecodeHolder(in.holder()));
    const bool is_record = in.holder().has_packed() && !HasTicking(holder);
    if (is_record) packed.push_back({{RecordKind::kSection, in.y()}, in.holder().packed()});
    if (in.packed_ticking().empty()) return holder;
    v1::AnyHolder record;
    record.set_packed(in.packed_ticking());
    WK_ASSIGN_OR_RETURN(Document ticking, DecodeHolder(record));
    if (!is_record || !JoinTicking(holder, std::move(ticking)))
      return Invalid("section {}: packed_ticking is not the ticking record of that holder", in.y());
    packed.push_back({{RecordKind::kTicking, in.y()}, in.packed_ticking()});
    return holder;
  }

  absl::StatusOr<CellEdit> DecodeCell(const v1::ColumnEdit::Cell& in) {
    if (in.rotation() > UINT8_MAX || in.fluid().level() > UINT8_MAX)
      return Invalid("a cell's rotation or fluid level is out of range");
    CellEdit cell{{in.x(), in.y(), in.z()}};
    if (in.has_block()) cell.block = in.block();
    if (in.has_rotation()) cell.rotation = in.rotation();
    if (in.has_fluid()) cell.fluid = {in.fluid().name(), static_cast<uint8_t>(in.fluid().level())};
    if (in.has_ticking()) cell.ticking = in.ticking();
    if (in.has_block_entity()) {
      WK_ASSIGN_OR_RETURN(cell.block_entity, DecodeHolder(in.block_entity()));
    }
    return cell;
  }

  size_t& budget_;
};

// Opens the zstd frames of one commit, of which a few bytes can stand for many. Each is opened only
// when it is needed.
class FrameReader {
 public:
  absl::StatusOr<std::string> Read(const std::string& frame) {
    WK_ASSIGN_OR_RETURN(std::string content, Decompress(frame, kMaxRequestBytes));
    if (counted_.insert(&frame).second) total_ += content.size();
    if (total_ <= kMaxBytes) return content;
    return Invalid("the commit's zstd frames hold more than the limit of {} GiB", kMaxBytes >> 30);
  }

  absl::StatusOr<v1::Column> ReadColumn(const std::string& frame) {
    WK_ASSIGN_OR_RETURN(const std::string content, Read(frame));
    const grpc::Slice slice(content.data(), content.size(), grpc::Slice::STATIC_SLICE);
    grpc::ByteBuffer bytes(&slice, 1);
    v1::Column column;
    WK_ASSIGN_OR_RETURN(const size_t weight, WeighRequest(bytes, *v1::Column::descriptor()));
    NeedMemory(weight);
    WK_RETURN_IF_ERROR(ParseRequest(bytes, column));
    return column;
  }

 private:
  static constexpr size_t kMaxBytes = size_t{2} << 30;

  std::set<const std::string*> counted_;  // a commit may be prepared more than once
  size_t total_ = 0;
};

absl::StatusOr<Content> DecodeBson(std::string_view bson, ObjectKind kind) {
  if (kind == ObjectKind::kColumn) return hytale::ColumnFromBson(bson);
  return FromBson(bson);
}

absl::StatusOr<Content> DecodeWhole(const v1::Content& in, ObjectKind kind, FrameReader& frames) {
  if (in.has_bson()) return DecodeBson(in.bson(), kind);
  if (in.has_bson_zstd()) {
    WK_ASSIGN_OR_RETURN(const std::string bson, frames.Read(in.bson_zstd()));
    NeedMemory(kBsonGrowth * bson.size());
    return DecodeBson(bson, kind);
  }
  if (in.has_document() && IsResource(kind)) return FieldsFromPlain(in.document().fields());
  if (in.has_file()) return Bytes(in.file());
  return Invalid("the write needs `remove`, `edit`, or `put` with content that fits its address");
}

absl::Status DecodePut(const v1::Content& in, const std::shared_ptr<FrameReader>& frames,
                       Write& write) {
  const ObjectKind kind = write.address.kind;
  const bool changes_column = (in.has_column() || in.has_compact()) && kind == ObjectKind::kColumn;
  if (in.incomplete() && !changes_column)
    return Invalid("the content is only a part of the column, and would replace all of it");
  if (in.has_packed()) {
    WK_ASSIGN_OR_RETURN(write.records, FromWire(in.packed()));
  } else if (changes_column) {
    write.rewrite = [&in, frames, at = write.address.column](
                        std::optional<Document> stored, Spill& spill) -> absl::StatusOr<Content> {
      if (!stored) stored = Schema::Default().NewColumn().Encode();
      if (in.has_column()) return EditColumn(*std::move(stored), at, in.column(), spill);
      WK_ASSIGN_OR_RETURN(const v1::Column column, frames->ReadColumn(in.compact()));
      return EditColumn(*std::move(stored), at, column, spill);
    };
  } else if (in.has_player() && kind == ObjectKind::kPlayer) {
    write.rewrite = [&in](std::optional<Document> stored, Spill&) -> absl::StatusOr<Content> {
      Document player = std::move(stored).value_or(Document{{"Components", Document()}});
      WK_RETURN_IF_ERROR(EditHolder(player, in.player()));
      return player;
    };
  } else {
    WK_ASSIGN_OR_RETURN(Content content, DecodeWhole(in, kind, *frames));
    WK_ASSIGN_OR_RETURN(write.records, PackObject(kind, std::move(content)));
  }
  return absl::OkStatus();
}

absl::Status DecodePatch(const v1::RecordPatch& in, RecordPatch& patch) {
  if (in.has_replaces_entities()) patch.replaces_entities = in.replaces_entities();
  if (in.has_put()) {
    WK_ASSIGN_OR_RETURN(patch.put, FromWire(in.put()));
  }
  if (!in.has_remove()) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(const std::vector<Record> removed, FromWire(in.remove()));
  for (const Record& record : removed) patch.remove.push_back(record.id);
  return absl::OkStatus();
}

absl::Status DecodeChange(const v1::Write& in, size_t& budget,
                          const std::shared_ptr<FrameReader>& frames, Write& write) {
  if (in.has_remove()) return absl::OkStatus();
  if (in.has_patch()) return DecodePatch(in.patch(), write.patch.emplace());
  if (in.has_deliver()) {
    WK_ASSIGN_OR_RETURN(write.delivery, EditDecoder(budget).Decode(in.deliver()));
    return absl::OkStatus();
  }
  if (!in.has_edit()) return DecodePut(in.put(), frames, write);
  Sections of_hytale;
  WK_ASSIGN_OR_RETURN(write.edit, EditDecoder(budget).Decode(in.edit(), write.records, of_hytale));
  if (of_hytale.empty()) return absl::OkStatus();
  write.rewrite = [at = write.address.column, sections = std::move(of_hytale), rest = *write.edit](
                      std::optional<Document> stored, Spill& spill) -> absl::StatusOr<Content> {
    if (!stored) return Aborted("is absent, so there is nothing to edit");
    return EditWithHytaleSections(*std::move(stored), at, sections, rest, spill);
  };
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CommitRequest> DecodeCommit(const v1::CommitRequest& in, CommitRefusal& refusal) {
  const std::string& id = in.request_id();
  if (!id.empty() && id.size() != sizeof(Uuid))
    return Invalid("request_id: has {} bytes, not 16", id.size());
  if (!id.empty() && Uuid::FromBytes(id) == Uuid())
    return Invalid("request_id: is all zeros; give random bytes, or none");
  CommitRequest commit{in.author(),
                       {},
                       id.empty() ? Uuid() : Uuid::FromBytes(id),
                       LeaseId{in.lease()},
                       in.sequence()};
  WK_ASSIGN_OR_RETURN(commit.release, FromWire(in.release()));
  commit.large = in.large();
  CommitSize size;
  size_t budget = kMaxObjectBytes;
  const auto frames = std::make_shared<FrameReader>();
  for (const v1::Write& each : in.writes()) {
    Write& write = commit.writes.emplace_back();
    WK_ASSIGN_OR_RETURN(write.address, FromWire(each.address()));
    write.read = FromWire(each.read());
    write.unclaimed = each.unclaimed();
    write.edited = each.edited();
    write.restores = each.restores();
    if (each.has_imported()) write.imported = FromWire(each.imported());
    if (const absl::Status status = DecodeChange(each, budget, frames, write); !status.ok())
      return refusal.Blame(write.address, At(write.address.ToString(), status));
    size.Add(write);
    WK_RETURN_IF_ERROR(size.Check(commit.large));
  }
  return commit;
}

}  // namespace worldkeep
