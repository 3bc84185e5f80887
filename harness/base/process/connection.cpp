#include "harness/base/process/connection.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "harness/base/process/waiting.hpp"

namespace gpuvet {

void Connection::send(const std::string& text) const {
  ::send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

void Connection::read_available() {
  std::array<char, 65536> block{};
  for (int reads = 0; socket_ && reads < 16; ++reads) {
    const auto count = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count <= 0) close();
    if (count > 0) received_.append(block.data(), static_cast<std::size_t>(count));
  }
}

std::optional<std::string> Connection::take_line() {
  const auto newline = received_.find('\n');
  if (newline == std::string::npos) return std::nullopt;
  std::string line = received_.substr(0, newline);
  received_.erase(0, newline + 1);
  return line;
}

std::optional<std::string> Connection::await_line() {
  for (;;) {
    if (auto line = take_line(); line || !socket_) return line;
    await_readable({&socket_}, -1);
    read_available();
  }
}

}  // namespace gpuvet
