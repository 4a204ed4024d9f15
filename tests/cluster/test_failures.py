"""What goes wrong in a cluster is told as what it is."""

import subprocess
import sys

import pytest
from conftest import BIN, Workspace
from errmsgs.examples import CLUSTER_ENTRIES, lines_marked

# Rank 0 says when all have started, and the job ends when it has read a line.
WAITING = """
MPI_Free_mem(NULL);
MPI_Barrier(MPI_COMM_WORLD);
if (rank == 0) {
  puts("started");
  fflush(stdout);
  getchar();
}
int sum;
MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
if (rank == 0) printf("%d", sum);
"""
SEND_STRAY_BYTES = """
import random, socket, sys, time
noise = random.Random(1)
for address in sys.argv[1:]:
    host, port = address.split(":")
    for payload in (b"", b"GET / HTTP/1.0\\r\\n\\r\\n", b"\\0" * 4096, b"\\xff" * 4096, noise.randbytes(70000)):
        with socket.create_connection((host, int(port))) as connection:
            try:
                connection.sendall(payload)
            except OSError:
                pass
            time.sleep(0.02)
"""


def start_waiting_job(cluster, hosts, *wrapper):
    program = cluster.build_body(WAITING)
    launcher = cluster.start(*cluster.hydra(hosts, hosts), *wrapper, program, STRICTMPI_HOST_TIMEOUT="3")
    assert launcher.stdout.readline() == "started\n"
    return launcher


def let_go_on(launcher):
    launcher.stdin.write("\n")
    launcher.stdin.flush()


@pytest.mark.parametrize("entry", CLUSTER_ENTRIES.values(), ids=CLUSTER_ENTRIES)
def test_the_catalogue(cluster, entry):
    def run(text):
        return cluster.launch(*cluster.hydra(entry.ranks, entry.ranks), *entry.options, cluster.build(text))

    run(entry.program(fixed=True)).assert_clean()
    wrong = entry.program(fixed=False)
    result = run(wrong)
    assert (result.ids, result.report["run"]["exit_status"]) == ([entry.id], 66), result.stderr
    assert result.status != 0
    stack = result.findings[0]["locations"][0]["stack"]
    assert [frame["line"] for frame in stack[:1]] == lines_marked(wrong, "here")


def test_behind_strictmpi_run_the_signal_that_killed_a_rank_is_known(cluster):
    launcher = start_waiting_job(cluster, 3, BIN / "strictmpi", "run")
    cluster.lab.hosts[2].kill("program")
    result = cluster.finish(launcher)
    assert (result.ids, result.report["run"]["exit_status"]) == (["exit.signal", "memory.free-null"], 137)
    assert "rank 2" in result.stderr and "SIGKILL" in result.stderr


@pytest.mark.parametrize("dead", range(3), ids=["head", "deputy", "other"])
def test_a_dead_host_is_named(cluster, dead):
    launcher = start_waiting_job(cluster, 3)
    cluster.lab.hosts[dead].configure("link set lab0 down")
    # The launcher's own helper stays, and would wait for ever.
    for name in ("host-monitor", "program"):
        cluster.lab.hosts[dead].kill(name, signal="STOP")
    result = cluster.finish(launcher)
    [lost] = [finding for finding in result.findings if finding["severity"] == "error"]
    assert (lost["id"], lost["ranks"], result.report["run"]["exit_status"]) == ("network.lost", [dead], 66)
    assert f"lost contact with host{dead} (rank {dead})" in lost["message"]


@pytest.mark.parametrize("faulty", range(2), ids=["sender", "receiver"])
def test_a_bad_buffer_is_not_told_as_a_lost_link(cluster, faulty):
    program = cluster.build_body(f"""
        static _Alignas(4096) char block[1 << 20];
        int mprotect(void*, size_t, int);
        if (rank == {faulty}) mprotect(block + (1 << 19), 4096, 0);
        if (rank == 0) MPI_Ssend(block, sizeof block, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        if (rank == 1) MPI_Recv(block, sizeof block, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);""")
    on_one_host = Workspace(cluster.folder).run("-n", 2, program)
    [finding] = cluster.run("-n", 2, program).findings
    assert ([finding["id"]], finding["ranks"]) == (on_one_host.ids, [faulty])


def test_a_slow_link_causes_no_finding(cluster):
    program = cluster.build_body("""
        static char block[300000];
        for (int sender = 0; sender < 2; sender++) {
          if (rank == sender) MPI_Ssend(block, sizeof block, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD);
          else MPI_Recv(block, sizeof block, MPI_CHAR, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }""")
    command = cluster.hydra(2, hosts=2)
    for host in cluster.lab.hosts:
        host.run(*"tc qdisc add dev lab0 root tbf rate 1mbit burst 4kb latency 400ms".split())
    cluster.launch(*command, program).assert_clean()


def test_stray_bytes_do_not_disturb_a_job(cluster):
    launcher = start_waiting_job(cluster, 2)
    addresses = []
    for host in cluster.lab.hosts:
        listing = subprocess.check_output([*host.enter(), "ss", "-Hltn", "src", "10.78.0.0/24"], text=True)
        addresses += [line.split()[3] for line in listing.splitlines()]
    assert len(addresses) == 4
    cluster.lab.hosts[1].run(sys.executable, "-c", SEND_STRAY_BYTES, *addresses)
    let_go_on(launcher)
    result = cluster.finish(launcher)
    assert (result.status, result.ids, result.stdout) == (0, ["memory.free-null"], "1"), result.stderr
