"""The networks that libfabric offers without special hardware."""

import os

import pytest
from conftest import BUILD, execute


@pytest.mark.parametrize("provider", ["net", "tcp;ofi_rxm"])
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
