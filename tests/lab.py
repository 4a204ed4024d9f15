"""Hosts of the tests' own: network namespaces with names, joined by two bridges that lead nowhere else.

Launchers use ctl0 and jobs lab0, so that a test can cut a job's link and still see its launcher end.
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
exec nsenter --target "$process" --net --uts --mount --wd=/ env -i PATH={path} HOME={folder} sh -c "$*"
"""


def can_make_hosts():
    return subprocess.run(["unshare", "--net", "--uts", "--mount", "true"], capture_output=True).returncode == 0


def wait_until(condition, patience=60):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Namespace:
    def __init__(self, name, host_table):
        self.name = name
        script = f"hostname {name} && mount --bind {shlex.quote(str(host_table))} /etc/hosts && echo && read -r _"
        self.holder = subprocess.Popen(
            ["unshare", "--net", "--uts", "--mount", "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.holder.stdout.readline() == b"\n"

    def enter(self, folder="/"):
        return ["nsenter", "--target", str(self.holder.pid), "--net", "--uts", "--mount", f"--wd={folder}"]

    def run(self, *command, **options):
        subprocess.run([*self.enter(), *command], check=True, text=True, **options)

    def configure(self, *lines):
        self.run("ip", "-batch", "-", input="\n".join(lines))

    def processes(self):
        """Only this lab starts any here."""
        own = os.readlink(f"/proc/{self.holder.pid}/ns/net")
        found = {}
        for pid in filter(str.isdigit, os.listdir("/proc")):
            try:
                if os.readlink(f"/proc/{pid}/ns/net") == own and int(pid) != self.holder.pid:
                    found[int(pid)] = os.path.basename(os.readlink(f"/proc/{pid}/exe"))
            except OSError:
                pass
        return found

    def kill(self, *names, signal="KILL"):
        for pid, name in self.processes().items():
            if not names or name in names:
                subprocess.run(["kill", f"-{signal}", str(pid)], capture_output=True)

    def close(self):
        self.kill()
        self.holder.communicate()


class Lab:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.table = folder / "hosts"
        lines = [f"{self.address(index, 'ctl0')} host{index}\n" for index in range(MOST_HOSTS)]
        self.table.write_text("127.0.0.1 localhost\n" + "".join(lines))
        self.switch = Namespace("switch", self.table)
        self.switch.configure(*(f"link add name {network} up type bridge" for network in NETWORKS))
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
        host = Namespace(f"host{index}", self.table)
        self.hosts.append(host)
        (self.folder / f"{host.name}.pid").write_text(str(host.holder.pid))
        for network in NETWORKS:
            port = f"{network}-{index}"
            self.switch.configure(
                f"link add name {port} type veth peer name {network} netns {host.holder.pid}",
                f"link set {port} master {network} up",
            )
            host.configure(f"address add {self.address(index, network)}/24 dev {network}", f"link set {network} up")
        host.configure("link set lo up")

    def environment(self):
        return {
            "HYDRA_LAUNCHER": "rsh",
            "HYDRA_LAUNCHER_EXEC": str(self.remote_shell),
            "OMPI_MCA_plm_rsh_agent": str(self.remote_shell),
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
        for namespace in (*self.hosts, self.switch):
            namespace.close()
