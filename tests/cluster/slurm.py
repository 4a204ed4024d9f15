"""A Slurm of the tests' own, on the first two hosts of a lab."""

import os
import subprocess

from lab import wait_until

CONFIGURATION = """
ClusterName=lab
SlurmctldHost=host0
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ReturnToService=2
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/controller.pid
SlurmctldLogFile={folder}/controller.log
SlurmdSpoolDir=/var/spool
SlurmdPidFile={folder}/%n/daemon.pid
SlurmdLogFile={folder}/%n/daemon.log
TmpFS={folder}/%n
NodeName=host[0-1] CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def start_slurm(lab):
    """Returns the variables that its commands need. Its daemons end with the lab."""
    folder = lab.folder / "slurm"
    for name in (*lab.names(2), "state"):
        (folder / name).mkdir(parents=True)
    configuration = folder / "slurm.conf"
    configuration.write_text(CONFIGURATION.format(folder=folder))
    # This plugin leaves the machine's control groups alone unless another asks for them.
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    variables = {"SLURM_CONF": str(configuration)}
    environment = os.environ | variables
    lab.hosts[0].run("slurmctld", env=environment)
    for host in lab.hosts[:2]:
        # It makes sockets there, whose paths can have only 107 bytes. The mount is that host's alone.
        host.run("mount", "--bind", folder / host.name, "/var/spool")
        host.run("slurmd", env=environment)

    def is_ready():
        command = [*lab.hosts[0].enter(), "sinfo", "--noheader", "--format=%D %t"]
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout == "2 idle\n"

    wait_until(is_ready)
    return variables
