// run: -n 3
// Ranks of one job find each other by a name, a port and a socket.
#include <arpa/inet.h>
#include <string.h>

#include "check.h"

// The whole job is on the two sides.
static void greet(MPI_Comm inter) {
  int sum = 0;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, inter);
  CHECK(sum == (rank == 0 ? size * (size - 1) / 2 : 0));
  MPI_Comm_disconnect(&inter);
}

static void serve(const char* service) {
  char port[MPI_MAX_PORT_NAME];
  MPI_Comm clients;
  MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Publish_name(service, MPI_INFO_NULL, port);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &clients);
  MPI_Unpublish_name(service, MPI_INFO_NULL, port);
  MPI_Close_port(port);
  greet(clients);
}

// The server is in a barrier meanwhile.
static void give_up_on(const char* port) {
  MPI_Info info;
  MPI_Comm server;
  MPI_Info_create(&info);
  MPI_Info_set(info, "timeout", rank == 1 ? "1" : "0");
  CHECK(class_of(MPI_Comm_connect(port, info, 0, MPI_COMM_SELF, &server)) == MPI_ERR_PORT);
  MPI_Info_free(&info);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void call(const char* service, MPI_Comm clients) {
  char port[MPI_MAX_PORT_NAME];
  MPI_Comm server;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Lookup_name(service, MPI_INFO_NULL, port);
  give_up_on(port);
  MPI_Comm_connect(port, MPI_INFO_NULL, 1, clients, &server);
  greet(server);

  CHECK(class_of(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &server)) == MPI_ERR_PORT);
  CHECK(class_of(MPI_Lookup_name(service, MPI_INFO_NULL, port)) == MPI_ERR_NAME);
}

static int socket_between_the_first_two(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t length = sizeof address;
  const int own = socket(AF_INET, SOCK_STREAM, 0);
  if (rank == 1) {
    MPI_Recv(&address, sizeof address, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(connect(own, (struct sockaddr*)&address, length) == 0);
    return own;
  }
  CHECK(bind(own, (struct sockaddr*)&address, length) == 0 && listen(own, 1) == 0);
  getsockname(own, (struct sockaddr*)&address, &length);
  MPI_Send(&address, sizeof address, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  return accept(own, NULL, NULL);
}

static void join(void) {
  const int link = socket_between_the_first_two();
  MPI_Comm pair;
  int other = -1;
  MPI_Comm_join(link, &pair);
  MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, &other, 1, MPI_INT, 0, 0, pair, MPI_STATUS_IGNORE);
  CHECK(other == 1 - rank);
  MPI_Comm_disconnect(&pair);

  // The socket is left as it was.
  CHECK(write(link, &rank, sizeof rank) == sizeof rank && read(link, &other, sizeof other) == sizeof other);
  CHECK(other == 1 - rank);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  char service[64] = "";
  sprintf(service, "ports-%d", getpid());
  MPI_Bcast(service, sizeof service, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Comm side;
  MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &side);
  if (rank == 0) serve(service);
  if (rank > 0) call(service, side);
  MPI_Comm_free(&side);
  if (is_on_one_host() && rank < 2) join();
  MPI_Finalize();
}
