#include "runtime/base/descriptor_passing.h"

#include <sys/socket.h>

#include <cstring>

namespace strictmpi {
namespace {

struct DescriptorMessage {
  explicit DescriptorMessage(int& number) : data{&number, sizeof number} {}
  DescriptorMessage(const DescriptorMessage&) = delete;

  iovec data;
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{nullptr, 0, &data, 1, control, sizeof control, 0};
};

}  // namespace

bool send_descriptor(int socket, int number, int descriptor) {
  DescriptorMessage buffer(number);
  cmsghdr* header = CMSG_FIRSTHDR(&buffer.message);
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  if (descriptor < 0) buffer.message.msg_controllen = 0;
  return TEMP_FAILURE_RETRY(sendmsg(socket, &buffer.message, MSG_NOSIGNAL)) > 0;
}

std::optional<PassedDescriptor> receive_descriptor(int socket) {
  int number = 0;
  DescriptorMessage buffer(number);
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &buffer.message, MSG_CMSG_CLOEXEC)) <= 0) return std::nullopt;
  int descriptor = -1;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&buffer.message))
    std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  return PassedDescriptor{number, Descriptor(descriptor)};
}

}  // namespace strictmpi
