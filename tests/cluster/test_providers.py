"""The networks that libfabric offers without special hardware."""

import os

import pytest
from conftest import BUILD, ROOT, execute

# libfabric 1.18 has merged the provider `net` into `tcp`.
HAS_NET = execute("pkg-config", "--atleast-version=1.18", "libfabric").returncode != 0


@pytest.mark.parametrize("provider", ["net" if HAS_NET else "tcp", "tcp;ofi_rxm"])
def test_the_networks_units(cluster, provider):
    cluster.lab.names(1)
    ran = execute(
        *cluster.lab.hosts[0].enter(), BUILD / "tests/unit_tests", "--gtest_also_run_disabled_tests",
        "--gtest_filter=DISABLED_Network.*", env=os.environ | cluster.lab.environment() | {"FI_PROVIDER": provider},
    )
    assert ran.returncode == 0 and "[  PASSED  ] 3 tests" in ran.stdout, ran.stdout


def test_libfabric_is_loaded_only_between_hosts(cluster):
    program = cluster.build_body('if (rank == 0) printf("%d", system("grep -q fabric.so /proc/$PPID/maps") == 0);')
    assert [cluster.launch(*cluster.hydra(2, hosts), program).stdout for hosts in (1, 2)] == ["0", "1"]


def test_a_missing_provider_is_named(cluster):
    launcher = cluster.start(*cluster.hydra(2, hosts=2), cluster.build_body(""), FI_PROVIDER="none-such")
    assert "FI_PROVIDER" in launcher.communicate()[1]
    assert launcher.returncode == 2


@pytest.fixture
def strict_provider(cluster):
    """The variables under which the job's libfabric is strict_provider.c."""
    real = execute("cc", "-print-file-name=libfabric.so.1").stdout.strip()
    built = execute("cc", "-shared", "-fPIC", f'-DREAL_LIBFABRIC="{real}"', ROOT / "tests/cluster/strict_provider.c",
                    "-o", cluster.folder / "libfabric.so.1")
    assert built.returncode == 0, built.stderr
    return {"LD_LIBRARY_PATH": str(cluster.folder)}


def test_a_provider_that_needs_memory_to_be_registered(cluster, strict_provider):
    program = cluster.link(ROOT / "tests/programs/bulk.c")
    cluster.launch(*cluster.hydra(2, hosts=2), program, **strict_provider).assert_clean()


def test_a_send_that_the_provider_refuses_ends_the_job_with_the_reason(cluster, strict_provider, speed_up_clock):
    speed_up_clock(5)
    program = cluster.build_body("static int data[2000]; MPI_Bcast(data, 2000, MPI_INT, 0, MPI_COMM_WORLD);")
    result = cluster.launch(*cluster.hydra(2, hosts=2), program, **strict_provider, REFUSE_LONG_SENDS="1")
    assert (result.status, result.ids) == (66, ["network.lost"]), result.stderr
    assert "libfabric cannot send: Permission denied" in result.findings[0]["message"]
