#include "hytale/column/layout_note.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "worldkeep/chunks/schema.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep::hytale {
namespace {

// Each of these gives the fields of a struct, in their stored order, to a writer or a reader.
void Fields(Slot& slot, auto& io) { io(slot.position, slot.frame); }
void Fields(PlacedEntity& entity, auto& io) { io(entity.content, entity.section); }
void Fields(EnvironmentForm& form, auto& io) {
  io(form.mode, form.by_x, form.names, form.records, form.payload, form.content);
}
void Fields(SectionNote& section, auto& io) {
  io(section.null, section.other_block_version, section.stamp, section.entities,
     section.block_entities, section.environment, section.form);
}
void Fields(LayoutNote& note, auto& io) {
  io(note.holders_in_sections, note.stamped_blocks, note.heights_apart,
     note.environments_in_sections, note.heightmap, note.table_order, note.own_entities,
     note.own_block_entities, note.placed_entities, note.own_blocks, note.sections);
}

template <class T>
concept Number = std::integral<T> || std::is_enum_v<T>;

class NoteWriter {
 public:
  void operator()(auto&... fields) { (Put(fields), ...); }
  std::string Take() { return std::move(out_); }

 private:
  template <Number T>
  void Put(T number) {
    PutVarint(out_, static_cast<uint64_t>(number));
  }
  void Put(std::string& text) {
    Put(text.size());
    out_ += text;
  }
  template <class T>
  void Put(std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <class T>
  void Put(std::vector<T>& list) {
    Put(list.size());
    for (T& each : list) Put(each);
  }
  // Most sections are like the one before.
  void Put(std::map<int32_t, SectionNote>& sections) {
    Put(sections.size());
    const SectionNote* last = nullptr;
    int64_t next = 0;
    for (auto& [y, section] : sections) {
      const bool differs = last == nullptr || *last != section;
      Put((y - next) * 2 + (differs ? 1 : 0));
      if (differs) Put(section);
      last = &section;
      next = int64_t{y} + 1;
    }
  }
  template <class T>
    requires(!Number<T>)
  void Put(T& value) {
    Fields(value, *this);
  }

  std::string out_;
};

class NoteReader {
 public:
  explicit NoteReader(std::string_view bytes) : in_(bytes) {}

  void operator()(auto&... fields) { (Get(fields), ...); }
  bool done() const { return in_.done(); }

 private:
  template <Number T>
  void Get(T& number) {
    number = static_cast<T>(in_.Varint());
  }
  void Get(std::string& text) { text = in_.Take(in_.Varint()); }
  template <class T>
  void Get(std::optional<T>& value) {
    if (in_.Varint() != 0) Get(value.emplace());
  }
  template <class T>
  void Get(std::vector<T>& list) {
    for (uint64_t left = in_.Varint(); left > 0 && in_.ok(); --left) Get(list.emplace_back());
  }
  void Get(std::map<int32_t, SectionNote>& sections) {
    // A byte can stand for a copy of a large one.
    constexpr size_t kMaxBytes = size_t{64} << 20;
    SectionNote section;
    size_t section_bytes = 0;
    size_t bytes = 0;
    int64_t next = 0;
    for (uint64_t left = in_.Varint(); left > 0 && in_.ok(); --left) {
      const auto step = static_cast<int64_t>(in_.Varint());
      if ((step & 1) != 0) {
        const size_t before = in_.rest().size();
        Get(section = {});
        section_bytes = before - in_.rest().size();
      }
      next += step >> 1;
      bytes += sizeof(section) + section_bytes;
      if (next < kMinSectionY || next > kMaxSectionY || bytes > kMaxBytes) return in_.Fail();
      sections[static_cast<int32_t>(next++)] = section;
    }
  }
  template <class T>
    requires(!Number<T>)
  void Get(T& value) {
    Fields(value, *this);
  }

  ByteReader in_;
};

}  // namespace

Slot Slot::Take(Document& components, std::string_view name, const Document& usual) {
  const auto field = std::ranges::find(components.fields(), name, &Field::key);
  const Document& frame = *field->value.As<Document>();
  Slot slot{static_cast<uint32_t>(field - components.fields().begin()),
            frame == usual ? "" : ToBson(frame).value_or("")};
  components.fields().erase(field);
  return slot;
}

Document Slot::Frame(const Document& usual) const {
  return frame.empty() ? usual : FromBson(frame).value_or(usual);
}

void Slot::PutBack(Document& components, std::string name, Document component) const {
  std::vector<Field>& fields = components.fields();
  fields.insert(fields.begin() + std::min<ptrdiff_t>(position, std::ssize(fields)),
                {std::move(name), std::move(component)});
}

absl::StatusOr<LayoutNote> LayoutNote::Of(const Document& column) {
  LayoutNote note;
  const Value* stored = column.Find(kNoteKey);
  if (stored == nullptr) return note;
  NoteReader reader(stored->As<Bytes>() == nullptr ? "" : stored->As<Bytes>()->view());
  reader(note);
  if (!reader.done())
    return Invalid("{}: worldkeep reserves this key, and did not write it", kNoteKey);
  return note;
}

void LayoutNote::AddTo(Document& column) const {
  LayoutNote note = *this;
  std::erase_if(note.sections, [](const auto& each) { return each.second == SectionNote(); });
  if (note == LayoutNote()) return;
  NoteWriter writer;
  writer(note);
  column.Append(kNoteKey, Bytes(writer.Take()));
}

const SectionNote& LayoutNote::Section(int32_t y) const {
  static const auto* const kNone = new SectionNote;
  const auto found = sections.find(y);
  return found == sections.end() ? *kNone : found->second;
}

Document& EditComponentsOf(Value& section) {
  if (section.As<Document>() == nullptr) section = Schema::Default().NewSection().Encode();
  if (ComponentsOf(section) == nullptr) section.As<Document>()->Set("Components", Document());
  return *ComponentsOf(section);
}

bool HasOnce(const Document& components, std::string_view name) {
  return components.Get<Document>(name) != nullptr &&
         std::ranges::count(components.fields(), name, &Field::key) == 1;
}

}  // namespace worldkeep::hytale
