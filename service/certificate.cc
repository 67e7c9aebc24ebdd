#include "service/certificate.h"

#include <fmt/chrono.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <ctime>

#include "util/errors.h"
#include "util/mutex.h"

namespace worldkeep {
namespace {

template <class T>
using Freed = std::unique_ptr<T, void (*)(T*)>;

Freed<BIO> Reader(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all};
}

std::chrono::sys_seconds TimeOf(const ASN1_TIME* time) {
  std::tm fields{};
  ASN1_TIME_to_tm(time, &fields);
  return std::chrono::sys_seconds(std::chrono::seconds(timegm(&fields)));
}

// Only gRPC's C interface can ask for a certificate at each handshake.
class FetchedCredentials final : public grpc::ServerCredentials {
 public:
  explicit FetchedCredentials(const Certificate& certificate) : certificate_(certificate) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*unused*/) override {}

 private:
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* credentials, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<FetchedCredentials*>(credentials);
    const MutexLock lock(self.mutex_);
    const auto pair = self.certificate_.pair();
    if (std::exchange(self.given_, pair) == pair)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pem{pair->key.c_str(), pair->chain.c_str()};
    // It insists on roots, although it asks no client for a certificate.
    *config = grpc_ssl_server_certificate_config_create(pem.cert_chain, &pem, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE, Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  const Certificate& certificate_;
  Mutex mutex_;
  std::shared_ptr<const Certificate::Pair> given_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

absl::Status Certificate::Pair::CheckDates() const {
  const auto now = floor<std::chrono::seconds>(std::chrono::system_clock::now());
  if (now >= begins && now <= ends) return absl::OkStatus();
  return Invalid("the certificate {} {:%FT%T}Z",
                 now < begins ? "is not valid before" : "expired at",
                 fmt::gmtime((now < begins ? begins : ends).time_since_epoch().count()));
}

absl::Status Certificate::Set(std::string chain, std::string key) {
  std::string no_password;  // or OpenSSL asks the terminal
  const Freed<BIO> certificates = Reader(chain);
  const Freed<X509> leaf(PEM_read_bio_X509(certificates.get(), nullptr, nullptr, nullptr),
                         X509_free);
  while (X509* next = PEM_read_bio_X509(certificates.get(), nullptr, nullptr, nullptr))
    X509_free(next);
  const bool whole = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  const Freed<EVP_PKEY> secret(
      PEM_read_bio_PrivateKey(Reader(key).get(), nullptr, nullptr, no_password.data()),
      EVP_PKEY_free);
  const Freed<SSL_CTX> trial(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const bool paired = leaf && secret && X509_check_private_key(leaf.get(), secret.get()) == 1;
  const bool strong = paired && SSL_CTX_use_certificate(trial.get(), leaf.get()) == 1;
  ERR_clear_error();
  if (!leaf) return Invalid("there is no whole certificate in PEM");
  if (!whole) return Invalid("a certificate of the chain is cut short or damaged");
  if (!secret) return Invalid("there is no whole private key in PEM, or it has a password");
  if (!paired) return Invalid("the certificate and the key are not a pair");
  if (!strong) return Invalid("the certificate's key or signature is too weak for TLS");
  auto pair = std::make_shared<const Pair>(Pair{std::move(chain), std::move(key),
                                                TimeOf(X509_get0_notBefore(leaf.get())),
                                                TimeOf(X509_get0_notAfter(leaf.get()))});
  const MutexLock lock(mutex_);
  if (pair_ && pair_->CheckDates().ok()) WK_RETURN_IF_ERROR(pair->CheckDates());
  pair_ = std::move(pair);
  return absl::OkStatus();
}

std::shared_ptr<const Certificate::Pair> Certificate::pair() const {
  const MutexLock lock(mutex_);
  return pair_;
}

std::shared_ptr<grpc::ServerCredentials> Certificate::NewCredentials() const {
  return std::make_shared<FetchedCredentials>(*this);
}

}  // namespace worldkeep
