#include "runtime/base/parcels.h"

#include <sys/socket.h>

#include <cstring>

namespace strictmpi {
namespace {

struct Wrapping {
  explicit Wrapping(int& number) : data{&number, sizeof number} {}
  Wrapping(const Wrapping&) = delete;

  iovec data;
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{nullptr, 0, &data, 1, control, sizeof control, 0};
};

}  // namespace

bool send_parcel(int socket, int number, int descriptor) {
  Wrapping wrapping(number);
  cmsghdr* header = CMSG_FIRSTHDR(&wrapping.message);
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  if (descriptor < 0) wrapping.message.msg_controllen = 0;
  return TEMP_FAILURE_RETRY(sendmsg(socket, &wrapping.message, MSG_NOSIGNAL)) > 0;
}

std::optional<Parcel> receive_parcel(int socket) {
  int number = 0;
  Wrapping wrapping(number);
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &wrapping.message, MSG_CMSG_CLOEXEC)) <= 0) return std::nullopt;
  int descriptor = -1;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&wrapping.message))
    std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  return Parcel{number, Descriptor(descriptor)};
}

}  // namespace strictmpi
