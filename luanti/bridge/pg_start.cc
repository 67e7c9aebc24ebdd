#include "luanti/bridge/pg_start.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "util/errors.h"

namespace worldkeep::luanti {
namespace {

constexpr size_t kLongestGreeting = 10'000;
constexpr std::string_view kMechanism = "SCRAM-SHA-256";

unsigned char* Raw(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

std::string Hmac(const std::string& key, std::string message) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), Raw(message), message.size(),
       Raw(digest), nullptr);
  return digest;
}

std::string Sha256(std::string bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(Raw(bytes), bytes.size(), Raw(digest));
  return digest;
}

void PutAuthentication(PgChannel& channel, uint32_t step, std::string_view data) {
  std::string body;
  PutBig(body, step);
  channel.Put('R', body.append(data));
}

absl::StatusOr<std::string> Ask(PgChannel& channel, uint32_t step, std::string_view data) {
  PutAuthentication(channel, step, data);
  WK_RETURN_IF_ERROR(channel.Flush());
  WK_ASSIGN_OR_RETURN(const char type, channel.ReadType());
  WK_ASSIGN_OR_RETURN(const std::string_view answer, channel.ReadBody(kLongestGreeting));
  if (type != 'p') return Invalid("expected the proof of a password");
  return std::string(answer);
}

// RFC 5802 and RFC 7677, without channel binding.
absl::Status CheckPassword(PgChannel& channel, const std::string& password) {
  constexpr int kRounds = 4096;
  constexpr size_t kRandomBytes = 18;
  WK_ASSIGN_OR_RETURN(const std::string greeting,
                      Ask(channel, 10, Terminated(Terminated(kMechanism))));
  ByteReader in(greeting);
  const bool known = TakeString(in) == kMechanism;
  const std::string first(in.Take(in.Big<uint32_t>()));
  const size_t nonce_at = first.rfind(",r=");
  if (!known || (!first.starts_with("n,,") && !first.starts_with("y,,")) ||
      nonce_at == std::string::npos)
    return Invalid("expected the first message of {}", kMechanism);

  std::string random(2 * kRandomBytes, '\0');
  if (RAND_bytes(Raw(random), static_cast<int>(random.size())) != 1)
    return absl::InternalError("the system gives no random bytes");
  std::string salt = random.substr(kRandomBytes);
  const std::string nonce =
      first.substr(nonce_at + 1) + absl::Base64Escape(random.substr(0, kRandomBytes));
  const std::string challenge =
      fmt::format("{},s={},i={}", nonce, absl::Base64Escape(salt), kRounds);
  WK_ASSIGN_OR_RETURN(const std::string last, Ask(channel, 11, challenge));

  std::string salted(SHA256_DIGEST_LENGTH, '\0');
  PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), Raw(salt), kRandomBytes,
                    kRounds, EVP_sha256(), SHA256_DIGEST_LENGTH, Raw(salted));
  const std::string unproven =
      fmt::format("c={},{}", absl::Base64Escape(first.substr(0, 3)), nonce);
  const std::string all = fmt::format("{},{},{}", first.substr(3), challenge, unproven);
  std::string proof = Hmac(salted, "Client Key");
  const std::string signature = Hmac(Sha256(proof), all);
  for (size_t i = 0; i < proof.size(); ++i) proof[i] = static_cast<char>(proof[i] ^ signature[i]);
  const std::string expected = fmt::format("{},p={}", unproven, absl::Base64Escape(proof));
  if (last.size() != expected.size() ||
      CRYPTO_memcmp(last.data(), expected.data(), last.size()) != 0)
    return absl::UnauthenticatedError("the password is not that of the bridge's --password-file");
  PutAuthentication(channel, 12, "v=" + absl::Base64Escape(Hmac(Hmac(salted, "Server Key"), all)));
  return absl::OkStatus();
}

}  // namespace

absl::Status StartConnection(PgChannel& channel, const std::string& password) {
  constexpr uint32_t kProtocol = 3 << 16;
  constexpr uint32_t kWantsTls = 80877103;
  constexpr uint32_t kWantsGss = 80877104;
  for (int declined = 0;; ++declined) {
    WK_ASSIGN_OR_RETURN(const std::string_view body, channel.ReadBody(kLongestGreeting));
    const auto code = ByteReader(body).Big<uint32_t>();
    if (code == kProtocol) break;
    if ((code != kWantsTls && code != kWantsGss) || declined == 2)
      return Unimplemented("only version 3.0 of PostgreSQL's protocol is spoken here");
    channel.peer().Send("N");
  }
  if (!password.empty()) WK_RETURN_IF_ERROR(CheckPassword(channel, password));
  PutAuthentication(channel, 0, "");
  // Below 9.5, Luanti would write with other statements.
  channel.Put('S', Terminated("server_version") + Terminated("15.0"));
  channel.Put('S', Terminated("client_encoding") + Terminated("UTF8"));
  channel.Put('Z', "I");
  channel.peer().Admit();
  return channel.Flush();
}

}  // namespace worldkeep::luanti
