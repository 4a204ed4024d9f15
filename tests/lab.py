"""Hosts of the tests' own: network namespaces with names, joined by two bridges that lead nowhere else.

Launchers use ctl0 and jobs lab0, so that a test can cut a job's link and still see its launcher end. A lab also has its
own process ids, so nothing in it can signal a process outside, and everything in it ends with it.
"""

import os
import shlex
import subprocess
import time

NETWORKS = {"ctl0": "10.77.0", "lab0": "10.78.0"}
MOST_HOSTS = 64
# What a launcher's ssh would do. It starts with few variables, as that does.
REMOTE_SHELL = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
process=$(cat {folder}/"$1".pid)
shift
exec nsenter --target "$process" --net --uts --mount env -i PATH={path} HOME={folder} sh -c "$*"
"""
ISOLATE = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--net", "--uts"]


def can_make_hosts():
    return subprocess.run([*ISOLATE, "true"], capture_output=True).returncode == 0


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Namespaces:
    """They are held by a shell, which reaps orphans and ends when its input does."""

    def __init__(self, unshare, preparation):
        script = f"{preparation} && echo $$ && read -r _"
        self.holder = subprocess.Popen([*unshare, "bash", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid_in_lab = int(self.holder.stdout.readline())

    def run(self, *command, **options):
        subprocess.run([*self.enter(), *command], check=True, text=True, **options)

    def configure(self, *lines):
        self.run("ip", "-batch", "-", input="\n".join(lines))

    def close(self):
        self.holder.communicate()


class Switch(Namespaces):
    def __init__(self):
        # libfabric would spend 0.3 s of each process on reading the kernel's symbols.
        super().__init__(ISOLATE, "mount --bind /dev/null /proc/kallsyms")
        self.configure(*(f"link add name {network} up type bridge" for network in NETWORKS))

    def enter(self):
        pid = self.holder.pid
        return ["nsenter", f"--pid=/proc/{pid}/ns/pid_for_children", f"--target={pid}", "--net", "--mount"]


class Host(Namespaces):
    def __init__(self, name, switch, host_table):
        self.name = name
        self.switch = switch
        super().__init__(
            [*switch.enter(), "unshare", "--net", "--uts", "--mount"],
            f"hostname {name} && mount --bind {shlex.quote(str(host_table))} /etc/hosts",
        )

    def enter(self, folder="/"):
        own = [f"--target={self.pid_in_lab}", "--net", "--uts", "--mount", f"--wdns={folder}"]
        return [*self.switch.enter(), "nsenter", *own]

    def kill(self, name, signal="KILL"):
        search = ["pgrep", "--ns", str(self.pid_in_lab), "--nslist", "net", "--exact", name]
        pids = subprocess.check_output([*self.enter(), *search], text=True).split()
        self.run("kill", f"-{signal}", *pids)


class Lab:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.table = folder / "hosts"
        lines = [f"{self.address(index, 'ctl0')} host{index}\n" for index in range(MOST_HOSTS)]
        self.table.write_text("127.0.0.1 localhost\n" + "".join(lines))
        self.switch = Switch()
        self.hosts = []
        self.remote_shell = folder / "ssh"
        self.remote_shell.write_text(
            REMOTE_SHELL.format(folder=shlex.quote(str(folder)), path=shlex.quote(os.environ["PATH"]))
        )
        self.remote_shell.chmod(0o755)

    @staticmethod
    def address(index, network="lab0"):
        return f"{NETWORKS[network]}.{index + 1}"

    def add_host(self):
        index = len(self.hosts)
        host = Host(f"host{index}", self.switch, self.table)
        self.hosts.append(host)
        (self.folder / f"{host.name}.pid").write_text(str(host.pid_in_lab))
        for network in NETWORKS:
            port = f"{network}-{index}"
            self.switch.configure(
                f"link add name {port} type veth peer name {network} netns {host.pid_in_lab}",
                f"link set {port} master {network} up",
            )
            host.configure(f"address add {self.address(index, network)}/24 dev {network}", f"link set {network} up")
        host.configure("link set lo up")

    def environment(self):
        return {
            "HYDRA_LAUNCHER": "rsh",
            "HYDRA_LAUNCHER_EXEC": str(self.remote_shell),
            "OMPI_MCA_plm_rsh_agent": str(self.remote_shell),
            "PRTE_MCA_plm_ssh_agent": str(self.remote_shell),
            "OMPI_MCA_oob_tcp_if_include": "ctl0",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "FI_NET_IFACE": "lab0",
            "FI_TCP_IFACE": "lab0",
        }

    def names(self, count):
        """It makes the hosts that are missing."""
        while len(self.hosts) < count:
            self.add_host()
        return [host.name for host in self.hosts[:count]]

    def close(self):
        for namespaces in (self.switch, *self.hosts):
            namespaces.close()
