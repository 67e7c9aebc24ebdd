// Declares how a struct maps to a document, one keyed field at a time:
//
//   BuilderCodec<Poison>()
//       .Field("DamagePerTick", &Poison::damage_per_tick, AtLeast(0.0F))
//       .Field("RemainingTicks", &Poison::remaining_ticks, Required())
//
// A field that the document lacks keeps the value that the struct's constructor gives it. Keys
// start with an uppercase letter and are unique; Codec::status() reports one that is not.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "worldkeep/codecs/keyed_codec.h"
#include "worldkeep/codecs/validators.h"

namespace worldkeep {

// Options of a field, beside validators.

// A document without the field is refused.
struct Required {};
// The field is never written or read.
struct Transient {};
// The field is not written while it has its default.
struct OmitDefault {};
// An earlier key of the field, in any case. Stored data is renamed as it is read.
struct Alias {
  std::string key;
};
// The key that saves already have for the field, in any case. It is read and written under that.
struct StoredAs {
  std::string key;
};

// These two are for the reference page and for editors.
struct Description {
  std::string text;
};
struct Unit {
  std::string name;
};
// The field is saved, and editors and the reference page leave it out.
struct Hidden {};
// The field is sent to this audience. Without this option it is sent to nobody.
struct Replicated {
  Audience audience;
};

namespace detail {

struct FieldDeclaration : FieldShape {
  AnyCodec codec;  // takes the whole struct, and writes or reads this field of it
  std::vector<std::function<absl::Status(const void*)>> validators;
  bool omit_default = false;
};

struct StructDeclaration {
  std::vector<FieldDeclaration> fields;
  int version = 0;
  std::multimap<int, std::function<absl::Status(Document&)>> upgrades;
  std::vector<std::function<absl::Status(const void*)>> validators;
  std::function<Document&(void*)> unknown_fields;
  void (*reset)(void*) = nullptr;
};

// `defaults` is a newly constructed struct.
AnyCodec MakeStructCodec(StructDeclaration declaration, const void* defaults);

}  // namespace detail

template <class T>
class BuilderCodec {
 public:
  // `options` are validators and the option types above, in any order.
  template <class F, class... Options>
  BuilderCodec& Field(const KeyedCodec<F>& keyed, F T::*member, Options... options) {
    const Codec<F>& codec = keyed.codec();
    detail::FieldDeclaration& field = declaration_.fields.emplace_back();
    field.key = keyed.key();
    field.shape = codec.any().shape;
    field.codec = {[codec, member](const void* object) { return codec.Encode(Of(object).*member); },
                   [codec, member](const Value& value, void* object) {
                     return codec.any().read(value, &(static_cast<T*>(object)->*member));
                   },
                   codec.any().upgrade, codec.status()};
    field.codec.writes_back = [codec, member](const void* object, const Value& value) {
      return codec.any().WritesBack(&(Of(object).*member), value);
    };
    (Apply(field, member, std::move(options)), ...);
    return *this;
  }

  // The first of `options` may be the field's codec, if its type has no default one.
  template <class F, class... Options>
  BuilderCodec& Field(std::string key, F T::*member, Options... options) {
    return Declare(std::move(key), member, std::move(options)...);
  }

  // Writes `version` under the key "Version". A document without that key has version 0, and one
  // with a higher version than the codec's is refused.
  BuilderCodec& Version(int version) {
    declaration_.version = version;
    return *this;
  }

  // Turns a document of version `from` into one of the next. A version that only added fields
  // needs no step.
  BuilderCodec& Upgrade(int from, std::function<absl::Status(Document&)> step) {
    declaration_.upgrades.emplace(from, std::move(step));
    return *this;
  }

  // A check across fields, run once all of them are read.
  BuilderCodec& Validate(std::function<absl::Status(const T&)> check) {
    declaration_.validators.emplace_back(
        [check = std::move(check)](const void* object) { return check(Of(object)); });
    return *this;
  }

  // Carries unknown fields in the struct itself. A holder keeps them without this, but has to tell
  // by likeness which element of a list a changed one came from. Use it for the elements of lists
  // that are both changed and reordered, and for structs that move between components.
  BuilderCodec& UnknownFields(Document T::*member) {
    declaration_.unknown_fields = [member](void* object) -> Document& {
      return static_cast<T*>(object)->*member;
    };
    return *this;
  }

  Codec<T> Build() const {
    detail::StructDeclaration declaration = declaration_;
    declaration.reset = [](void* object) { *static_cast<T*>(object) = T{}; };
    const T defaults{};
    return Codec<T>(detail::MakeStructCodec(std::move(declaration), &defaults));
  }

  operator Codec<T>() const { return Build(); }  // NOLINT(google-explicit-constructor)

 private:
  static const T& Of(const void* object) { return *static_cast<const T*>(object); }

  template <class F>
  BuilderCodec& Declare(std::string key, F T::*member) {
    return Field(KeyedCodec<F>(std::move(key)), member);
  }

  template <class F, class First, class... Rest>
  BuilderCodec& Declare(std::string key, F T::*member, First first, Rest... rest) {
    if constexpr (std::is_convertible_v<First, Codec<F>>) {
      return Field(KeyedCodec<F>(std::move(key), first), member, std::move(rest)...);
    } else {
      return Field(KeyedCodec<F>(std::move(key)), member, std::move(first), std::move(rest)...);
    }
  }

  template <class F, class Option>
  static void Apply(detail::FieldDeclaration& field, F T::*member, Option option) {
    if constexpr (std::same_as<Option, Required>) {
      field.required = true;
    } else if constexpr (std::same_as<Option, Transient>) {
      field.transient = true;
    } else if constexpr (std::same_as<Option, OmitDefault>) {
      field.omit_default = true;
    } else if constexpr (std::same_as<Option, Alias>) {
      field.aliases.push_back(std::move(option.key));
    } else if constexpr (std::same_as<Option, StoredAs>) {
      field.declared_key = std::exchange(field.key, std::move(option.key));
    } else if constexpr (std::same_as<Option, Description>) {
      field.description = std::move(option.text);
    } else if constexpr (std::same_as<Option, Unit>) {
      field.unit = std::move(option.name);
    } else if constexpr (std::same_as<Option, Hidden>) {
      field.hidden = true;
    } else if constexpr (std::same_as<Option, Replicated>) {
      field.audience = option.audience;
    } else {
      if constexpr (requires { option.least; }) {
        if (option.least) field.least = detail::AsNumber(option.least);
        if (option.most) field.most = detail::AsNumber(option.most);
      }
      field.validators.emplace_back([option, member](const void* object) -> absl::Status {
        const F& value = Of(object).*member;
        if constexpr (detail::Optional<F>) {
          return value ? option(*value) : absl::OkStatus();
        } else {
          return option(value);
        }
      });
    }
  }

  detail::StructDeclaration declaration_;
};

}  // namespace worldkeep
