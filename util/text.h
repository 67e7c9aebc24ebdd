// Handling text that came from outside.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace worldkeep {

bool IsUtf8(std::string_view text);

// The text with control characters and bytes that are not UTF-8 written as \xNN.
std::string Printable(std::string_view text);

// Keeps empty pieces. Not absl::StrSplit, since Debian 12's absl::string_view is a type of its own.
std::vector<std::string_view> Split(std::string_view text, char separator);

// The integer that prints as exactly `text`: no plus sign, padding or leading zeros.
template <class T>
std::optional<T> ParseInteger(std::string_view text) {
  T value{};
  std::from_chars(text.data(), text.data() + text.size(), value);
  return std::to_string(value) == text ? std::optional(value) : std::nullopt;
}

}  // namespace worldkeep
