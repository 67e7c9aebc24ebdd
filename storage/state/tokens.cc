#include "storage/state/tokens.h"

#include <fmt/format.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "chunks/names.h"
#include "storage/format/entry_io.h"
#include "storage/format/keys.h"
#include "storage/secret.h"
#include "util/text.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxTokens = 4096;

// A secret has 256 random bits, so a plain hash is as good as a slow or salted one.
std::string KeyOf(std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), hash.data());
  return std::string(kTokenSpace).append(hash.begin(), hash.end());
}

Mutation EncodeToken(std::string key, const TokenInfo& token) {
  return Build<records::Token>(std::move(key), 0, [&](auto out) {
    out.setName(token.name);
    out.setRole(static_cast<uint8_t>(token.role));
    out.setCreatedUnixSeconds(token.created_unix_seconds);
    const auto fill = [](auto list, const std::vector<std::string>& names) {
      for (uint32_t i = 0; i < list.size(); ++i) list.set(i, names[i]);
    };
    fill(out.initWorlds(token.access.worlds.size()), token.access.worlds);
    fill(out.initGroups(token.access.groups.size()), token.access.groups);
  });
}

}  // namespace

absl::Status CheckGrant(const Grant& access) {
  constexpr size_t kMaxBytes = 512;  // so that all tokens fit in one message
  size_t bytes = 0;
  for (const auto* names : {&access.worlds, &access.groups}) {
    for (const std::string& name : *names) {
      WK_RETURN_IF_ERROR(CheckName(names == &access.worlds ? "world" : "group", name));
      if (name.find('*') < name.size() - 1)
        return Invalid("\"{}\": a * may stand only at the end of a name", name);
      bytes += name.size() + 3;
    }
  }
  if (bytes <= kMaxBytes) return absl::OkStatus();
  return Invalid(
      "the names of a token's worlds and groups are beyond the limit of {} bytes; "
      "one that ends in * stands for many",
      kMaxBytes);
}

absl::StatusOr<std::string> NewSecret() {
  std::array<unsigned char, 32> random{};
  if (RAND_bytes(random.data(), random.size()) != 1)
    return Unavailable("there is no source of randomness");
  return fmt::format("wk_{:02x}", fmt::join(random, ""));
}

Batch Tokens::Encode() const {
  Batch batch;
  for (const auto& [key, token] : by_key_) batch.push_back(EncodeToken(key, token));
  return batch;
}

absl::StatusOr<Tokens> Tokens::Load(const EngineSnapshot& snapshot) {
  Tokens all;
  WK_RETURN_IF_ERROR(ScanSealed(
      snapshot, kTokenSpace, [&](std::string_view key, const Envelope& envelope) -> absl::Status {
        const auto read = [](auto in, TokenInfo& token) {
          token = {ToString(in.getName()), Role{in.getRole()}, in.getCreatedUnixSeconds()};
          for (const auto name : in.getWorlds()) token.access.worlds.push_back(ToString(name));
          for (const auto name : in.getGroups()) token.access.groups.push_back(ToString(name));
        };
        WK_ASSIGN_OR_RETURN(all.by_key_[std::string(key)],
                            (Parse<records::Token, TokenInfo>(envelope, read)));
        return absl::OkStatus();
      }));
  return all;
}

absl::StatusOr<std::string> Tokens::Create(const TokenInfo& token, Batch& batch) {
  WK_RETURN_IF_ERROR(CheckName("token", token.name));
  WK_RETURN_IF_ERROR(CheckGrant(token.access));
  if (token.role < Role::kRead || token.role > Role::kAdmin)
    return Invalid("choose a role: read, write or admin");
  if (std::ranges::any_of(by_key_,
                          [&](const auto& each) { return each.second.name == token.name; })) {
    return Exists("token \"{}\" exists", token.name);
  }
  if (by_key_.size() == kMaxTokens)
    return FailedPrecondition("the limit of {} tokens is reached", kMaxTokens);
  WK_ASSIGN_OR_RETURN(std::string secret, NewSecret());
  by_key_[KeyOf(secret)] = token;
  batch.push_back(EncodeToken(KeyOf(secret), token));
  return secret;
}

absl::Status Tokens::Revoke(const std::string& name, Batch& batch) {
  const auto found =
      std::ranges::find_if(by_key_, [&](const auto& each) { return each.second.name == name; });
  if (found == by_key_.end())
    return FailedPrecondition("there is no token \"{}\"", Printable(name));
  batch.push_back({found->first, std::nullopt});
  by_key_.erase(found);
  return absl::OkStatus();
}

std::map<std::string, TokenInfo> Tokens::ByHash() const {
  std::map<std::string, TokenInfo> all;
  for (const auto& [key, token] : by_key_)
    all[absl::BytesToHexString(key.substr(kTokenSpace.size()))] = token;
  return all;
}

absl::Status Tokens::Restore(const std::map<std::string, TokenInfo>& by_hash, Batch& batch) {
  if (by_hash.size() > kMaxTokens)
    return FailedPrecondition("the limit of {} tokens is reached", kMaxTokens);
  for (const auto& [hash, token] : by_hash) {
    WK_RETURN_IF_ERROR(CheckName("token", token.name));
    WK_RETURN_IF_ERROR(CheckGrant(token.access));
    if (hash.size() != size_t{2} * SHA256_DIGEST_LENGTH ||
        hash.find_first_not_of("0123456789abcdef") != std::string::npos ||
        token.role < Role::kRead || token.role > Role::kAdmin)
      return Invalid("token \"{}\" needs a role, and a SHA-256 in hexadecimal", token.name);
    const std::string key = std::string(kTokenSpace) + absl::HexStringToBytes(hash);
    by_key_[key] = token;
    batch.push_back(EncodeToken(key, token));
  }
  return absl::OkStatus();
}

std::optional<TokenInfo> Tokens::Find(std::string_view secret) const {
  if (empty()) return std::nullopt;
  const auto found = by_key_.find(KeyOf(secret));
  return found == by_key_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<TokenInfo> Tokens::List() const {
  std::vector<TokenInfo> all;
  all.reserve(by_key_.size());
  for (const auto& [key, token] : by_key_) all.push_back(token);
  std::ranges::sort(all, {}, &TokenInfo::name);
  return all;
}

}  // namespace worldkeep
