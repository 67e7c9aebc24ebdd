// Codecs for numbers, text, lists, maps, optionals and enums.
#pragma once

#include <concepts>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "worldkeep/codecs/codec.h"
#include "worldkeep/codecs/duration.h"

namespace worldkeep {
namespace detail {

absl::Status Expected(std::string_view what);
absl::StatusOr<double> ReadNumber(const Value& value, double largest);
absl::StatusOr<int64_t> ReadInteger(const Value& value, int64_t least, int64_t most);

// Upgrades each child of an array or a document with `child`. Empty if `child` is.
std::function<absl::Status(Value&)> UpgradeChildren(std::function<absl::Status(Value&)> child);

template <class T>
Codec<T> ExactCodec(Shape::Kind kind, const char* what) {
  return {[](const T& object) { return Value(object); },
          [what](const Value& value, T& object) {
            const T* held = value.As<T>();
            if (held == nullptr) return Expected(what);
            object = *held;
            return absl::OkStatus();
          },
          {},
          {},
          {kind}};
}

// Reads any whole number in range. A type too wide for an int32 is written as an int64.
template <std::integral T>
Codec<T> IntegerCodec() {
  using Limits = std::numeric_limits<T>;
  static_assert(Limits::digits <= 63, "documents hold no unsigned 64-bit integer");
  using Stored = std::conditional_t<Limits::digits <= 31, int32_t, int64_t>;
  return {[](T number) { return Value(static_cast<Stored>(number)); },
          [](const Value& value, T& number) -> absl::Status {
            WK_ASSIGN_OR_RETURN(const int64_t read,
                                ReadInteger(value, Limits::min(), Limits::max()));
            number = static_cast<T>(read);
            return absl::OkStatus();
          },
          {},
          {},
          {Shape::Kind::kInteger}};
}

template <std::floating_point T>
Codec<T> NumberCodec() {
  return {[](T number) { return Value(static_cast<double>(number)); },
          [](const Value& value, T& number) -> absl::Status {
            WK_ASSIGN_OR_RETURN(const double read,
                                ReadNumber(value, std::numeric_limits<T>::max()));
            number = static_cast<T>(read);
            return absl::OkStatus();
          },
          {},
          {},
          {Shape::Kind::kNumber}};
}

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

}  // namespace detail

template <class T>
Codec<std::vector<T>> ListOf(const Codec<T>& element) {
  return {[element](const std::vector<T>& list) {
            Array array;
            array.reserve(list.size());
            for (const T& each : list) array.push_back(element.Encode(each));
            return array;
          },
          [element](const Value& value, std::vector<T>& list) {
            const auto* array = value.As<Array>();
            if (array == nullptr) return detail::Expected("an array");
            list.clear();
            list.reserve(array->size());
            for (const Value& each : *array) {
              T object{};
              WK_RETURN_IF_ERROR(AtIndex(list.size(), element.any().read(each, &object)));
              list.push_back(std::move(object));
            }
            return absl::OkStatus();
          },
          detail::UpgradeChildren(element.any().upgrade),
          element.status(),
          {Shape::Kind::kList, element.any().shape}};
}

// A document whose keys are data, and so can be any text.
template <class T>
Codec<std::map<std::string, T>> MapOf(const Codec<T>& element) {
  return {[element](const std::map<std::string, T>& map) {
            Document document;
            for (const auto& [key, each] : map) document.Append(key, element.Encode(each));
            return document;
          },
          [element](const Value& value, std::map<std::string, T>& map) {
            const auto* document = value.As<Document>();
            if (document == nullptr) return detail::Expected("a document");
            map.clear();
            for (const Field& field : document->fields()) {
              const auto [entry, added] = map.try_emplace(field.key);
              if (!added) continue;
              WK_RETURN_IF_ERROR(AtKey(field.key, element.any().read(field.value, &entry->second)));
            }
            return absl::OkStatus();
          },
          detail::UpgradeChildren(element.any().upgrade),
          element.status(),
          {Shape::Kind::kMap, element.any().shape}};
}

// No value is null. In a struct whose default for the field is also empty, it is left out.
template <class T>
Codec<std::optional<T>> OptionalOf(const Codec<T>& inner) {
  std::function<absl::Status(Value&)> upgrade;
  if (inner.any().upgrade) {
    upgrade = [inner](Value& value) {
      return value.is_null() ? absl::OkStatus() : inner.Upgrade(value);
    };
  }
  return {
      [inner](const std::optional<T>& object) { return object ? inner.Encode(*object) : Value(); },
      [inner](const Value& value, std::optional<T>& object) {
        object.reset();
        return value.is_null() ? absl::OkStatus() : inner.any().read(value, &object.emplace(T()));
      },
      std::move(upgrade),
      inner.status(),
      {Shape::Kind::kOptional, inner.any().shape}};
}

// Stores an enum by name. A value listed twice is written by its first name and read by either.
template <class T>
Codec<T> EnumOf(const std::vector<std::pair<T, std::string>>& names) {
  Shape shape{Shape::Kind::kEnum};
  for (const auto& each : names) shape.choices.push_back(each.second);
  return {[names](T object) {
            for (const auto& [each, name] : names) {
              if (each == object) return Value(name);
            }
            return Value(static_cast<int64_t>(object));  // kept, and refused when it is read
          },
          [names](const Value& value, T& object) {
            std::string choices;
            for (const auto& [each, name] : names) {
              if (const auto* text = value.As<std::string>(); text != nullptr && *text == name) {
                object = each;
                return absl::OkStatus();
              }
              choices += (choices.empty() ? "one of " : ", ") + name;
            }
            return detail::Expected(choices);
          },
          {},
          {},
          std::move(shape)};
}

// The codec that a field of type T gets unless told otherwise. A type of your own has one if it
// has a static member function MakeCodec().
template <class T>
Codec<T> DefaultCodec() {
  if constexpr (requires { T::MakeCodec(); }) {
    return T::MakeCodec();
  } else if constexpr (std::same_as<T, bool>) {
    return detail::ExactCodec<T>(Shape::Kind::kBool, "true or false");
  } else if constexpr (std::integral<T>) {
    return detail::IntegerCodec<T>();
  } else if constexpr (std::floating_point<T>) {
    return detail::NumberCodec<T>();
  } else if constexpr (std::same_as<T, std::string>) {
    return detail::ExactCodec<T>(Shape::Kind::kString, "a string");
  } else if constexpr (std::same_as<T, Bytes>) {
    return detail::ExactCodec<T>(Shape::Kind::kBytes, "bytes");
  } else if constexpr (std::same_as<T, Uuid>) {
    return detail::ExactCodec<T>(Shape::Kind::kUuid, "a UUID");
  } else if constexpr (std::same_as<T, Document>) {
    return detail::ExactCodec<T>(Shape::Kind::kDocument, "a document");
  } else if constexpr (std::same_as<T, Duration>) {
    return DurationCodec();
  } else if constexpr (detail::Optional<T>) {
    return OptionalOf(DefaultCodec<typename T::value_type>());
  } else if constexpr (requires { typename T::mapped_type; }) {
    return MapOf(DefaultCodec<typename T::mapped_type>());
  } else {
    static_assert(
        requires { typename T::value_type; }, "pass a codec for this field's type");
    return ListOf(DefaultCodec<typename T::value_type>());
  }
}

}  // namespace worldkeep
