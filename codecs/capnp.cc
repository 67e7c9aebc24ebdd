#include "worldkeep/codecs/capnp.h"

#include <bit>
#include <vector>

#include "codecs/blob_packer.h"
#include "codecs/capnp_io.h"
#include "codecs/inspect.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "util/overloaded.h"
#include "worldkeep/proto/document.capnp.h"

namespace worldkeep {
namespace {

constexpr uint16_t kFormat = 1;

using Type = records::Payload::Type;

absl::Status TooLarge() {
  return Invalid("larger than the limit of {} MiB unpacked for a record", kMaxUnpackedBytes >> 20);
}

size_t SizeOfDocumentIn(records::Payload::Reader payload) {
  size_t size = payload.getTypes().size() * kValueOverhead + payload.getText().getSize();
  for (const auto blob : payload.getBlobs()) size += blob.getSize();
  return size;
}

class Flattener {
 public:
  void AddDocument(const Document& document) {
    AddSized(Type::DOCUMENT, document.fields().size());
    for (const Field& field : document.fields()) {
      sizes_.push_back(field.key.size());
      text_ += field.key;
      Add(field.key, field.value);
    }
  }

  std::string Write(const BlobPacker& packer) const {
    capnp::MallocMessageBuilder message;
    auto payload = message.initRoot<records::Payload>();
    payload.setFormat(kFormat);
    payload.setTypes(kj::arrayPtr(types_.data(), types_.size()));
    payload.setSizes(kj::arrayPtr(sizes_.data(), sizes_.size()));
    payload.setIntegers(kj::arrayPtr(integers_.data(), integers_.size()));
    payload.setDoubles(kj::arrayPtr(doubles_.data(), doubles_.size()));
    WriteBlob({"", text_}, packer, payload.initText());
    auto blobs = payload.initBlobs(blobs_.size());
    for (size_t i = 0; i < blobs_.size(); ++i) WriteBlob(blobs_[i], packer, blobs[i]);
    return WriteMessage(message);
  }

 private:
  struct Blob {
    std::string_view key;
    std::string_view content;
  };

  static void WriteBlob(Blob blob, const BlobPacker& packer, records::Blob::Builder out) {
    const BlobPacker::Packed packed = packer.Pack(blob.key, blob.content);
    out.setPacking(packed.packing);
    out.setSize(blob.content.size());
    out.setData(ToData(packed.packing == 0 ? blob.content : packed.data));
  }

  void AddSized(Type type, size_t size) {
    types_.push_back(type);
    sizes_.push_back(size);
  }

  void AddInteger(Type type, int64_t number) {
    types_.push_back(type);
    integers_.push_back(number);
  }

  void Add(std::string_view key, const Value& value) {
    std::visit(Overloaded{[&](Value::Null) { types_.push_back(Type::NOTHING); },
                          [&](bool flag) { types_.push_back(flag ? Type::YES : Type::NO); },
                          [&](int32_t number) { AddInteger(Type::INT32, number); },
                          [&](int64_t number) { AddInteger(Type::INT64, number); },
                          [&](double number) {
                            types_.push_back(Type::DOUBLE);
                            doubles_.push_back(std::bit_cast<uint64_t>(number));
                          },
                          [&](const std::string& text) {
                            AddSized(Type::STRING, text.size());
                            text_ += text;
                          },
                          [&](const Bytes& bytes) {
                            types_.push_back(Type::BYTES);
                            blobs_.push_back({key, bytes.view()});
                          },
                          [&](const Uuid& uuid) {
                            AddInteger(Type::UUID, static_cast<int64_t>(uuid.high));
                            integers_.push_back(static_cast<int64_t>(uuid.low));
                          },
                          [&](const Array& array) {
                            AddSized(Type::ARRAY, array.size());
                            for (const Value& element : array) Add(key, element);
                          },
                          [&](const Document& document) { AddDocument(document); },
                          [&](const Foreign& raw) {
                            AddInteger(Type::FOREIGN, raw.bson_type);
                            blobs_.push_back({key, raw.content.view()});
                          }},
               value.variant());
  }

  std::vector<Type> types_;
  std::vector<uint32_t> sizes_;
  std::string text_;
  std::vector<int64_t> integers_;
  std::vector<uint64_t> doubles_;
  std::vector<Blob> blobs_;
};

// The unread part of one of a payload's lists.
template <class T>
struct Cursor {
  typename capnp::List<T>::Reader list;
  uint32_t next = 0;

  size_t left() const { return list.size() - next; }
};

// Rebuilds the tree. After the first failure it yields nulls and zeros, so the walk soon ends.
class Unflattener {
 public:
  Unflattener(records::Payload::Reader payload, const BlobPacker& packer)
      : packer_(packer),
        types_{payload.getTypes()},
        sizes_{payload.getSizes()},
        integers_{payload.getIntegers()},
        doubles_{payload.getDoubles()},
        blobs_{payload.getBlobs()} {
    Spend(types_.left() * kValueOverhead);
    text_buffer_ = ReadBlob(payload.getText());
    text_ = ByteReader(text_buffer_);
  }

  absl::StatusOr<Document> Read() {
    Value root = ReadValue(1);
    if (root.As<Document>() == nullptr || !text_.done() ||
        types_.left() + sizes_.left() + integers_.left() + doubles_.left() + blobs_.left() > 0) {
      Mismatch();
    }
    WK_RETURN_IF_ERROR(status_);
    return std::move(*root.As<Document>());
  }

 private:
  void Mismatch() { status_.Update(Invalid("the payload's lists do not form one document")); }

  void Spend(size_t bytes) {
    spent_ += bytes;
    if (spent_ > kMaxUnpackedBytes) status_.Update(TooLarge());
  }

  template <class T>
  auto Next(Cursor<T>& cursor) -> decltype(cursor.list[0]) {
    if (cursor.left() == 0) Mismatch();
    if (!status_.ok()) return {};
    return cursor.list[cursor.next++];
  }

  std::string ReadBlob(records::Blob::Reader blob) {
    Spend(blob.getSize());
    if (!status_.ok()) return {};
    const std::string_view data = FromData(blob.getData());
    if (blob.getPacking() == 0) {
      if (data.size() != blob.getSize()) Mismatch();
      return std::string(data);
    }
    auto content = packer_.Unpack(blob.getPacking(), data, blob.getSize());
    status_.Update(content.status());
    return std::move(content).value_or("");
  }

  std::string ReadText() { return std::string(text_.Take(Next(sizes_))); }

  // A container's size. All of them together cannot promise more values than there are.
  size_t ReadCount(int depth) {
    const size_t count = Next(sizes_);
    promised_ += count;
    if (promised_ >= types_.list.size()) Mismatch();
    if (depth > kMaxNesting) {
      status_.Update(Invalid("nested deeper than the limit of {}", kMaxNesting));
    }
    return status_.ok() ? count : 0;
  }

  Value ReadValue(int depth) {
    switch (Next(types_)) {
      case Type::NOTHING:
        return {};
      case Type::NO:
        return false;
      case Type::YES:
        return true;
      case Type::INT32:
        return static_cast<int32_t>(Next(integers_));
      case Type::INT64:
        return Next(integers_);
      case Type::DOUBLE:
        return std::bit_cast<double>(Next(doubles_));
      case Type::STRING:
        return ReadText();
      case Type::BYTES:
        return Bytes(ReadBlob(Next(blobs_)));
      case Type::UUID:
        return Uuid{static_cast<uint64_t>(Next(integers_)), static_cast<uint64_t>(Next(integers_))};
      case Type::ARRAY: {
        const size_t count = ReadCount(depth);
        Array array;
        array.reserve(count);
        while (array.size() < count) array.push_back(ReadValue(depth + 1));
        return array;
      }
      case Type::DOCUMENT: {
        Document document;
        const size_t count = ReadCount(depth);
        std::vector<Field>& fields = document.fields();
        fields.reserve(count);
        while (fields.size() < count) fields.push_back({ReadText(), ReadValue(depth + 1)});
        return document;
      }
      case Type::FOREIGN:
        return Foreign{static_cast<uint8_t>(Next(integers_)), Bytes(ReadBlob(Next(blobs_)))};
    }
    Mismatch();
    return {};
  }

  const BlobPacker& packer_;
  Cursor<Type> types_;
  Cursor<uint32_t> sizes_;
  Cursor<int64_t> integers_;
  Cursor<uint64_t> doubles_;
  Cursor<records::Blob> blobs_;
  std::string text_buffer_;
  ByteReader text_{""};
  size_t spent_ = 0;
  size_t promised_ = 0;
  absl::Status status_;
};

}  // namespace

BlobPacker::Packed BlobPacker::Pack(std::string_view /*key*/, std::string_view /*content*/) const {
  return {};
}

absl::StatusOr<std::string> BlobPacker::Unpack(uint16_t packing, std::string_view /*data*/,
                                               size_t /*size*/) const {
  return Unimplemented("packing {} is not known to this release of worldkeep", packing);
}

absl::StatusOr<std::string> ToCapnp(const Document& document, const BlobPacker& packer) {
  WK_RETURN_IF_ERROR(CheckDocument(document));
  if (UnpackedSize(document) > kMaxUnpackedBytes) return TooLarge();
  Flattener flattener;
  flattener.AddDocument(document);
  return flattener.Write(packer);
}

absl::StatusOr<size_t> UnpackedSizeOf(std::string_view payload) {
  size_t size = 0;
  WK_RETURN_IF_ERROR(
      ReadMessage(payload, 2 * kMaxUnpackedBytes, [&size](capnp::MessageReader& message) {
        size = SizeOfDocumentIn(message.getRoot<records::Payload>());
        return absl::OkStatus();
      }));
  return size;
}

absl::StatusOr<Document> FromCapnp(std::string_view payload, const BlobPacker& packer) {
  return FromCapnp(payload, packer, [](size_t) {});
}

absl::StatusOr<Document> FromCapnp(std::string_view payload, const BlobPacker& packer,
                                   absl::FunctionRef<void(size_t)> before) {
  Document document;
  const size_t max_message_bytes = kMaxUnpackedBytes + kMaxUnpackedBytes / 8;
  WK_RETURN_IF_ERROR(ReadMessage(payload, max_message_bytes, [&](capnp::MessageReader& message) {
    const auto root = message.getRoot<records::Payload>();
    if (root.getFormat() > kFormat) {
      return Unimplemented("the record has format {}, and this release of worldkeep reads up to {}",
                           root.getFormat(), kFormat);
    }
    before(SizeOfDocumentIn(root));
    WK_ASSIGN_OR_RETURN(document, Unflattener(root, packer).Read());
    return CheckDocument(document);
  }));
  return document;
}

absl::StatusOr<std::string> ToCapnp(const Document& document) {
  return ToCapnp(document, BlobPacker());
}

absl::StatusOr<Document> FromCapnp(std::string_view payload) {
  return FromCapnp(payload, BlobPacker());
}

}  // namespace worldkeep
