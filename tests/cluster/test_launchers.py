"""Four ranks on two hosts, under each launcher."""

import os

import pytest
from cluster.slurm import start_slurm
from conftest import BIN, MpichWorkspace, execute, without_sanitizers

SUMS = """
MPI_Comm neighbours;
int sum, size, length;
char host[MPI_MAX_PROCESSOR_NAME];
MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
MPI_Comm_size(neighbours, &size);
MPI_Comm_free(&neighbours);
MPI_Get_processor_name(host, &length);
printf("%d: %d, one of %d on %s\\n", rank, sum, size, host);
"""
SUMS_PRINTED = [f"{rank}: 6, one of 2 on host{rank // 2}" for rank in range(4)]
DEADLOCK = """
if (rank < 2) MPI_Recv(NULL, 0, MPI_INT, rank + 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
if (rank >= 2) MPI_Ssend(NULL, 0, MPI_INT, 3 - rank, 1, MPI_COMM_WORLD);
"""
OURS = [BIN / "mpiexec", "-n", 4]
EXPORTS = ["-x", "FI_NET_IFACE", "-x", "ASAN_OPTIONS"]
COMMANDS = {
    "hydra": ["mpiexec.hydra", "-hosts", "host0:2,host1:2", "-n", 4],
    "hydra-port": ["mpiexec.hydra", "-pmi-port", "-hosts", "host0:2,host1:2", "-n", 4],
    "openmpi": ["mpirun.openmpi", "--bind-to", "none", *EXPORTS, "--host", "host0:2,host1:2", "-n", 4],
    "srun-pmix": ["srun", "--mpi=pmix", "--nodes=2", "--ntasks=4"],
    "srun-pmi2": ["srun", "--mpi=pmi2", "--nodes=2", "--ntasks=4"],
    "ours-hydra": [*OURS, "-hosts", "host0,host1", "-ppn", 2],
    "ours-openmpi": [*OURS, "-hosts", "host0:2,host1:2", "--cluster-launcher", "openmpi"],
    "ours-srun": ["salloc", "--quiet", "--nodes=2", "--ntasks=4", *OURS],
}


def sorted_lines(result):
    return sorted(result.stdout.splitlines())


@pytest.mark.parametrize("launcher", COMMANDS)
def test_a_correct_program_and_a_deadlock(cluster, launcher):
    cluster.lab.names(2)
    variables = start_slurm(cluster.lab) if "srun" in launcher else {}

    result = cluster.launch(*COMMANDS[launcher], cluster.build_body(SUMS), **variables)
    result.assert_clean()
    assert sorted_lines(result) == SUMS_PRINTED

    result = cluster.launch(*COMMANDS[launcher], cluster.build_body(DEADLOCK), **variables)
    assert (result.status, result.ids) == (66, ["deadlock.cycle"]), result.stderr
    assert result.stderr.count("error[deadlock.cycle]") == 1
    shown = {(rank, place["stack"][0]["line"]) for place in result.findings[0]["locations"] for rank in place["ranks"]}
    assert shown == {(0, 11), (1, 11), (2, 12), (3, 12)}
    assert result.report["run"]["hosts"] == [{"name": "host0", "ranks": [0, 1]}, {"name": "host1", "ranks": [2, 3]}]


@without_sanitizers
def test_a_binary_for_mpich_is_checked_behind_strictmpi_run(cluster):
    program = MpichWorkspace(cluster.folder).build_body(SUMS + "MPI_Comm_dup(MPI_COMM_WORLD, &neighbours);")
    result = cluster.launch(*cluster.hydra(4, hosts=2), BIN / "strictmpi", "run", program, STRICTMPI_FAIL_ON="warning")
    assert (result.status, result.ids, sorted_lines(result)) == (66, ["leak.comm"], SUMS_PRINTED), result.stderr
    assert result.findings[0]["ranks"] == [0, 1, 2, 3]


@pytest.mark.parametrize("container", [
    ["unshare", "--pid", "--fork", "--mount-proc"],
    ["unshare", "--uts", "sh", "-c", 'hostname "box$PMI_RANK" && exec "$0"'],
], ids=["pid", "name"])
def test_ranks_in_containers_that_share_only_the_network(cluster, container):
    result = cluster.launch(*cluster.hydra(3, hosts=1), *container, cluster.build_body(SUMS))
    result.assert_clean()
    assert [line.partition(" on ")[0] for line in sorted_lines(result)] == [f"{rank}: 3, one of 1" for rank in range(3)]


def test_every_rank_exits_with_the_jobs_status(cluster):
    program = cluster.build_body("""
        unsigned received;
        if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 3, 0, MPI_COMM_WORLD);
        if (rank == 3) MPI_Recv(&received, 1, MPI_UNSIGNED, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);""")
    result = cluster.launch(*cluster.hydra(4, hosts=2), "sh", "-c", '"$0"; echo $?', program)
    assert (result.ids, sorted_lines(result)) == (["type.mismatch"], ["66"] * 4)


def test_a_declaration_is_shown_when_another_hosts_finding_goes_through_suppression(cluster):
    program = cluster.build_body("static int cell; if (rank == 1) MPI_Bcast(&cell, 1, MPI_FLOAT, 0, MPI_COMM_SELF);")
    rules = cluster.write("rules.toml", '[[suppress]]\nid = "leak.*"\nreason = "known"\n')
    result = cluster.launch(*cluster.hydra(2, hosts=2), program, STRICTMPI_SUPPRESS=str(rules))
    assert (result.status, result.ids) == (66, ["variable.type"]), result.stderr
    assert result.findings[0]["locations"][1]["stack"][0]["line"] == 10


def test_spawning_is_an_error_that_says_why(cluster):
    program = cluster.build_body("""
        MPI_Comm children;
        MPI_Comm_spawn("true", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);""")
    result = cluster.launch(*cluster.hydra(2, hosts=2), program)
    assert result.status == 66 and {finding["mpi_class"] for finding in result.findings} == {"MPI_ERR_SPAWN"}
    assert "only StrictMPI's own mpiexec, on one host, can start further ranks" in result.stderr


def test_mpiexec_says_which_launcher_to_install(tmp_path):
    ran = execute(BIN / "mpiexec", "-hosts", "elsewhere.invalid", "/bin/true", env=os.environ | {"PATH": str(tmp_path)})
    assert ran.returncode == 2 and "install Hydra (on Debian, mpich), or Open MPI's launcher" in ran.stderr


@pytest.mark.parametrize("launcher, tagging", [("prterun", "--output tag"), ("orterun", "--tag-output")])
def test_each_of_open_mpis_launchers_gets_its_own_spelling(tmp_path, launcher, tagging):
    (tmp_path / launcher).symlink_to("/bin/echo")
    variables = os.environ | {"PATH": str(tmp_path), "SLURM_JOB_NUM_NODES": "2"}
    ran = execute(*OURS, "-ppn", 2, "--tag-output", "/bin/true", env=variables)
    assert ran.stdout.startswith("--map-by ppr:2:node:OVERSUBSCRIBE --bind-to none "), ran.stderr
    assert f" {tagging} -n 4 " in ran.stdout


def test_srun_gets_our_variables_and_no_count_of_nodes_beside_a_list_of_them(tmp_path):
    (tmp_path / "srun").symlink_to("/bin/echo")
    variables = {"PATH": str(tmp_path), "SLURM_JOB_NUM_NODES": "3", "SLURM_EXPORT_ENV": "NONE"}
    words = execute(*OURS, "-hosts", "a.invalid:3,b.invalid:1", "/bin/true", env=variables).stdout.split()
    assert {"--export=ALL", "--distribution=arbitrary", f"--nodelist={'a.invalid,' * 3}b.invalid"} < set(words)
    assert not any(word.startswith("--nodes") for word in words)


def test_options_reach_the_ranks_of_a_batch_job_that_exports_nothing(cluster):
    cluster.lab.names(2)
    program = cluster.build_body("MPI_Info info; MPI_Info_create(&info);")
    result = cluster.launch("salloc", "--quiet", "--nodes=2", "--ntasks=4", "env", "SLURM_EXPORT_ENV=NONE", *OURS,
                            "-hosts", "host1:4", "--fail-on", "warning", program, **start_slurm(cluster.lab))
    assert (result.status, result.ids) == (66, ["leak.info"]), result.stderr


def test_open_mpis_launcher_is_told_to_take_the_sanitizers_options_along(tmp_path):
    (tmp_path / "orterun").symlink_to("/bin/echo")
    variables = {"PATH": str(tmp_path), "UBSAN_OPTIONS": "print_stacktrace=1"}
    ran = execute(*OURS, "-hosts", "elsewhere.invalid", "/bin/true", env=variables)
    assert " -x UBSAN_OPTIONS " in ran.stdout and "ASAN_OPTIONS" not in ran.stdout, ran.stdout + ran.stderr
