// A Codec<T> maps a T to a Value and back. Codecs are immutable and cheap to copy, and threads may
// share them. standard_codecs.h has those of common types; builder_codec.h makes one for a struct.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "worldkeep/codecs/shape.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {
namespace detail {

// A codec without its type.
struct AnyCodec {
  std::function<Value(const void*)> write;
  // Takes a value of the current version.
  std::function<absl::Status(const Value&, void*)> read;
  // Brings a stored value to the current version. Empty if nothing in it ever needs that.
  std::function<absl::Status(Value&)> upgrade;
  // A mistake in the codec's declaration.
  absl::Status status;
  std::shared_ptr<const Shape> shape{};  // never null in a Codec
  // Optional: a way to answer WritesBack that is quicker than writing.
  std::function<bool(const void*, const Value&)> writes_back{};

  // Whether an object that has just been read from `value` would be written as exactly that.
  bool WritesBack(const void* object, const Value& value) const {
    return writes_back ? writes_back(object, value) : write(object) == value;
  }
};

std::shared_ptr<const Shape> Share(Shape shape);
AnyCodec Named(AnyCodec codec, std::string name);

// `stored` with the differences between `before` and `after` applied, where `before` is what a
// codec writes for the object that it read from `stored`.
Value ApplyChanges(const Value& stored, const Value& before, Value after);

// Whether a declared key or component name starts with an uppercase letter.
absl::Status CheckKey(std::string_view key);
// Whether a name that saves already have can be bound: it may be in any case.
absl::Status CheckStoredKey(std::string_view key);

}  // namespace detail

template <class T>
class Codec {
 public:
  using Type = T;

  // `write` is Value(const T&), and `read` is absl::Status(const Value&, T&).
  template <class Write, class Read>
  Codec(Write write, Read read, std::function<absl::Status(Value&)> upgrade = {},
        absl::Status status = {}, Shape shape = {})
      : Codec(detail::AnyCodec{[write = std::move(write)](const void* object) -> Value {
                                 return write(*static_cast<const T*>(object));
                               },
                               [read = std::move(read)](const Value& value, void* object) {
                                 return read(value, *static_cast<T*>(object));
                               },
                               std::move(upgrade), std::move(status),
                               detail::Share(std::move(shape))}) {}

  explicit Codec(detail::AnyCodec codec)
      : any_(std::make_shared<const detail::AnyCodec>(std::move(codec))) {}

  Value Encode(const T& object) const { return any_->write(&object); }

  // Encodes an object that was decoded from `stored`, and keeps what the object does not hold:
  // unknown fields, the order of keys, and the exact form of each value that has not changed.
  absl::StatusOr<Value> Encode(const T& object, Value stored) const {
    WK_RETURN_IF_ERROR(Upgrade(stored));
    WK_ASSIGN_OR_RETURN(const T before, Decode(stored));
    return detail::ApplyChanges(stored, Encode(before), Encode(object));
  }

  // A failure gives the path to the cause. It is UNIMPLEMENTED for a version newer than the
  // codec's, and otherwise INVALID_ARGUMENT.
  absl::StatusOr<T> Decode(Value value) const {
    WK_RETURN_IF_ERROR(Upgrade(value));
    T object{};
    WK_RETURN_IF_ERROR(any_->read(value, &object));
    return object;
  }

  // Runs the upgrade steps and renames that decoding would.
  absl::Status Upgrade(Value& value) const {
    WK_RETURN_IF_ERROR(status());
    return any_->upgrade ? any_->upgrade(value) : absl::OkStatus();
  }

  // Not OK if the codec was declared wrongly, such as with a lowercase or repeated key. Such a
  // codec decodes nothing and cannot be registered.
  const absl::Status& status() const { return any_->status; }

  const Shape& shape() const { return *any_->shape; }

  // The same codec, with a name for its type on the reference page.
  Codec Named(std::string name) const { return Codec(detail::Named(*any_, std::move(name))); }

  const detail::AnyCodec& any() const { return *any_; }

 private:
  std::shared_ptr<const detail::AnyCodec> any_;
};

// A codec for T by way of its stored form S. `write` is S(const T&), and `read` is
// absl::StatusOr<T>(S). If S is a struct, its fields stay a private matter: the shape is opaque.
template <class T, class S, class Write, class Read>
Codec<T> ConvertedCodec(const Codec<S>& stored, Write write, Read read) {
  return {[stored, write](const T& object) { return stored.Encode(write(object)); },
          [stored, read](const Value& value, T& object) -> absl::Status {
            S form{};
            WK_RETURN_IF_ERROR(stored.any().read(value, &form));
            WK_ASSIGN_OR_RETURN(object, absl::StatusOr<T>(read(std::move(form))));
            return absl::OkStatus();
          },
          stored.any().upgrade, stored.status(),
          stored.shape().kind == Shape::Kind::kStruct ? Shape() : stored.shape()};
}

}  // namespace worldkeep
