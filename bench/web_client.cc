#include "bench/web_client.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>

#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::bench {

absl::StatusOr<WebClient> WebClient::Connect(uint16_t port) {
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  if (descriptor < 0) return Unavailable("there is no socket");
  WebClient client;
  client.socket_.reset(fdopen(descriptor, "r"), std::fclose);
  if (connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return Unavailable("the console does not answer");
  return client;
}

absl::StatusOr<WebClient::Answer> WebClient::Get(const std::string& request) {
  const std::string text = fmt::format(
      "GET /api/{} HTTP/1.1\r\nHost: localhost\r\nWorldkeep-Console: 1\r\n\r\n", request);
  send(fileno(socket_.get()), text.data(), text.size(), MSG_NOSIGNAL);
  const auto read_line = [this] {
    std::array<char, 1024> buffer{};
    const std::string line =
        std::fgets(buffer.data(), buffer.size(), socket_.get()) == nullptr ? "" : buffer.data();
    return line.substr(0, line.find('\r'));
  };
  const std::string status = read_line();
  Answer answer;
  for (std::string line = read_line(); !line.empty(); line = read_line())
    answer.headers[line.substr(0, line.find(':'))] = line.substr(line.find(':') + 2);
  answer.body.resize(ParseInteger<size_t>(answer.headers["Content-Length"]).value_or(0));
  if (std::fread(answer.body.data(), 1, answer.body.size(), socket_.get()) < answer.body.size() ||
      !status.starts_with("HTTP/1.1 20"))
    return FailedPrecondition("{}: {} {}", request, status, answer.body);
  return answer;
}

}  // namespace worldkeep::bench
