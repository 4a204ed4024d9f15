// Stands in for libfabric, and makes the real one's provider behave as those of fast networks do: it is offered only to
// a program that registers its buffers and binds them to the endpoint, and it aborts at a buffer that is not.
// With REFUSE_LONG_SENDS in the environment, it fails every send of over 4 KiB that a rank makes.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for program_invocation_short_name
#include <dlfcn.h>
#include <errno.h>
#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The test gives the path of the real library.
#ifndef REAL_LIBFABRIC
#define REAL_LIBFABRIC ""
#endif
#define REAL(name) ((__typeof__(&(name)))dlsym(dlopen(REAL_LIBFABRIC, RTLD_NOW), #name))

enum { kNeededModes = FI_MR_LOCAL | FI_MR_ENDPOINT, kLongSend = 4096 };

typedef struct {
  struct fid_mr base;
  const char* begin;
  const char* end;
  uint64_t access;
  int is_bound;
  int is_enabled;
} Region;

static struct fi_ops_fabric real_fabric;
static struct fi_ops_domain real_domain;
static struct fi_ops_msg real_messages;
static struct fi_ops_tagged real_tagged;

static void require_registered(const void* memory, size_t bytes, const Region* region, uint64_t access) {
  const char* begin = memory;
  const int is_usable = region != NULL && region->is_enabled && (region->access & access) != 0;
  if (is_usable && region->begin <= begin && begin + bytes <= region->end) return;
  fputs("a buffer is not registered\n", stderr);
  abort();
}

static int close_region(struct fid* region) {
  free(region);
  return 0;
}

static int bind_region(struct fid* region, struct fid* target, uint64_t flags) {
  ((Region*)region)->is_bound = target->fclass == FI_CLASS_EP && flags == 0;
  return 0;
}

static int control_region(struct fid* self, int command, void* argument) {
  Region* region = (Region*)self;
  region->is_enabled = command == FI_ENABLE && argument == NULL && region->is_bound;
  return region->is_enabled ? 0 : -FI_EINVAL;
}

static int register_region(struct fid* domain, const void* memory, size_t bytes, uint64_t access, uint64_t offset,
                           uint64_t key, uint64_t flags, struct fid_mr** result, void* context) {
  static struct fi_ops operations = {.close = close_region, .bind = bind_region, .control = control_region};
  if (domain->fclass != FI_CLASS_DOMAIN || offset != 0 || flags != 0) return -FI_EINVAL;
  Region* region = malloc(sizeof *region);
  *region = (Region){{{FI_CLASS_MR, context, &operations}, region, key}, memory, (const char*)memory + bytes, access};
  *result = &region->base;
  return 0;
}

static ssize_t checked_send(struct fid_ep* endpoint, const void* memory, size_t bytes, void* region, fi_addr_t peer,
                            void* context) {
  require_registered(memory, bytes, region, FI_SEND);
  const int is_rank = strcmp(program_invocation_short_name, "program") == 0;
  if (is_rank && bytes > kLongSend && getenv("REFUSE_LONG_SENDS") != NULL) return -FI_EACCES;
  return real_messages.send(endpoint, memory, bytes, NULL, peer, context);
}

static ssize_t checked_receive(struct fid_ep* endpoint, void* memory, size_t bytes, void* region, fi_addr_t peer,
                               void* context) {
  require_registered(memory, bytes, region, FI_RECV);
  return real_messages.recv(endpoint, memory, bytes, NULL, peer, context);
}

static ssize_t checked_tagged_send(struct fid_ep* endpoint, const void* memory, size_t bytes, void* region,
                                   fi_addr_t peer, uint64_t tag, void* context) {
  require_registered(memory, bytes, region, FI_SEND);
  return real_tagged.send(endpoint, memory, bytes, NULL, peer, tag, context);
}

static ssize_t checked_tagged_receive(struct fid_ep* endpoint, void* memory, size_t bytes, void* region, fi_addr_t peer,
                                      uint64_t tag, uint64_t ignored, void* context) {
  require_registered(memory, bytes, region, FI_RECV);
  return real_tagged.recv(endpoint, memory, bytes, NULL, peer, tag, ignored, context);
}

static int open_endpoint(struct fid_domain* domain, struct fi_info* info, struct fid_ep** endpoint, void* context) {
  static struct fi_ops_msg messages = {.send = checked_send, .recv = checked_receive};
  static struct fi_ops_tagged tagged = {.send = checked_tagged_send, .recv = checked_tagged_receive};
  // The provider opens endpoints of its own later.
  domain->ops = &real_domain;
  const int result = real_domain.endpoint(domain, info, endpoint, context);
  if (result != 0) return result;
  real_messages = *(*endpoint)->msg;
  real_tagged = *(*endpoint)->tagged;
  (*endpoint)->msg = &messages;
  (*endpoint)->tagged = &tagged;
  return 0;
}

static int open_domain(struct fid_fabric* fabric, struct fi_info* info, struct fid_domain** domain, void* context) {
  static struct fi_ops_domain operations;
  static struct fi_ops_mr regions = {.reg = register_region};
  fabric->ops = &real_fabric;
  info->domain_attr->mr_mode &= ~kNeededModes;
  const int result = real_fabric.domain(fabric, info, domain, context);
  if (result != 0) return result;
  operations = real_domain = *(*domain)->ops;
  operations.endpoint = open_endpoint;
  (*domain)->ops = &operations;
  (*domain)->mr = &regions;
  return 0;
}

int fi_fabric(struct fi_fabric_attr* attr, struct fid_fabric** fabric, void* context) {
  static struct fi_ops_fabric operations;
  const int result = REAL(fi_fabric)(attr, fabric, context);
  if (result != 0) return result;
  operations = real_fabric = *(*fabric)->ops;
  operations.domain = open_domain;
  (*fabric)->ops = &operations;
  return 0;
}

int fi_getinfo(uint32_t version, const char* node, const char* service, uint64_t flags, const struct fi_info* hints,
               struct fi_info** info) {
  if ((hints->domain_attr->mr_mode & kNeededModes) != kNeededModes) return -FI_ENODATA;
  const int result = REAL(fi_getinfo)(version, node, service, flags, hints, info);
  for (struct fi_info* each = result == 0 ? *info : NULL; each != NULL; each = each->next) {
    each->domain_attr->mr_mode |= kNeededModes;
  }
  return result;
}

struct fi_info* fi_dupinfo(const struct fi_info* info) {
  return REAL(fi_dupinfo)(info);
}

void fi_freeinfo(struct fi_info* info) {
  REAL(fi_freeinfo)(info);
}

const char* fi_strerror(int errnum) {
  return REAL(fi_strerror)(errnum);
}
