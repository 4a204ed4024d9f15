"""Builds and runs programs with the real wrappers and mpiexec."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import jsonschema
import pytest
from lab import Lab, can_make_hosts
from object_cache import cached_object

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build")).resolve()
BIN = BUILD / "bin"
# Only so that a hang fails the test. With sanitizers, the longest job takes about a minute.
TIMEOUT = 300
NO_CLUSTER = "this user may not make network namespaces"
SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/report.schema.json").read_text()))

COMPILE_FLAGS = subprocess.check_output([BIN / "mpicc", "--showme:compile"], text=True).split()
SANITIZER_FLAGS = [flag for flag in COMPILE_FLAGS if flag.startswith(("-fsanitize", "-fno-sanitize"))]
HAS_SANITIZERS = bool(SANITIZER_FLAGS)
WRAPPERS = {".cpp": "mpicxx", ".f": "mpifort", ".f90": "mpifort"}
without_sanitizers = pytest.mark.skipif(HAS_SANITIZERS, reason="the build has sanitizers")


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    report: dict

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def ids(self):
        return sorted(finding["id"] for finding in self.findings)

    @property
    def unchecked(self):
        return {entry["id"]: entry for entry in self.report["run"].get("unchecked", [])}

    @property
    def exploration(self):
        return self.report["run"].get("exploration")

    def assert_unchecked(self):
        assert (self.status, self.ids, self.report["run"]["initialized"]) == (0, [], False), self.stderr
        assert self.stderr.startswith("strictmpi: no rank initialized MPI, so nothing was checked in the job ")

    def assert_clean(self):
        """An exploration says how far it has come, and nothing else."""
        said = [line for line in self.stderr.splitlines() if not (self.exploration and " explored " in line)]
        assert (self.status, self.ids, said) == (0, [], []), self.stdout + self.stderr


def execute(*command, **options):
    options.setdefault("input", "")
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=TIMEOUT, **options
    )


def read_report(path):
    report = json.loads(path.read_text())
    # The findings of one report are alike, and validating thousands would take half a minute.
    SCHEMA.validate(report | {"findings": report["findings"][:100]})
    return report


class Workspace:
    def __init__(self, folder):
        self.folder = folder

    def compiler_for(self, source):
        return [BIN / WRAPPERS.get(source.suffix, "mpicc")]

    def compile(self, source, *flags, name="program", libraries=(), **options):
        program = self.folder / name
        # gfortran writes modules into the working directory.
        options.setdefault("cwd", self.folder)
        built = execute(*self.compiler_for(source), *flags, source, *libraries, "-o", program, **options)
        assert built.returncode == 0, built.stderr
        return program

    def compiler_without_sanitizers(self, source):
        flags = [flag for flag in COMPILE_FLAGS if flag not in SANITIZER_FLAGS]
        return ["c++" if source.suffix == ".cpp" else "cc", *flags]

    def link(self, source, *flags):
        """For a C or C++ program of the repository. It is compiled only once, and linked with this build."""
        compiled = cached_object([*self.compiler_without_sanitizers(source), *flags], source)
        program = self.folder / "program"
        built = execute(*self.compiler_for(source), *flags, compiled, "-o", program)
        assert built.returncode == 0, built.stderr
        return program

    def build(self, text, *flags, name="program", suffix=".c", **options):
        source = self.folder / f"{name}{suffix}"
        source.write_text(text)
        return self.compile(source, *flags, name=name, **options)

    def build_body(self, body, *flags, **options):
        """A program with these statements between MPI_Init and MPI_Finalize."""
        headers = "".join(f"#include <{name}.h>\n" for name in ("mpi", "signal", "stdio", "stdlib", "unistd"))
        start = "int rank;\nMPI_Init(&argc, &argv);\nMPI_Comm_rank(MPI_COMM_WORLD, &rank);\n"
        text = f"{headers}int main(int argc, char **argv) {{\n{start}{body}\nMPI_Finalize();\n}}\n"
        return self.build(text, *flags, **options)

    def run(self, *arguments, **options):
        report = self.folder / "report.json"
        ran = execute(BIN / "mpiexec", "--report", report, *arguments, cwd=self.folder, **options)
        return Result(ran.returncode, ran.stdout, ran.stderr, read_report(report))

    def run_alone(self, *command):
        report = self.folder / "report.json"
        ran = execute(*command, cwd=self.folder, env={**os.environ, "STRICTMPI_REPORT": str(report)})
        return Result(ran.returncode, ran.stdout, ran.stderr, read_report(report))

    def strictmpi(self, *arguments, **options):
        return execute(BIN / "strictmpi", *arguments, cwd=self.folder, **options)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path


class MpichWorkspace(Workspace):
    """It builds with Debian's MPICH, and still runs with our mpiexec."""

    def compiler_for(self, source):
        return [super().compiler_for(source)[0].name + ".mpich", "-g", "-O0"]


class OpenMpiWorkspace(Workspace):
    """It builds with Debian's Open MPI, and still runs with our mpiexec."""

    def compiler_for(self, source):
        return [super().compiler_for(source)[0].name + ".openmpi", "-g", "-O0"]


class ClusterWorkspace(Workspace):
    """Its jobs start on the first host of a lab."""

    def __init__(self, folder, lab):
        super().__init__(folder)
        self.lab = lab
        self.report = folder / "report.json"

    def start(self, *command, **variables):
        self.report.unlink(missing_ok=True)
        environment = os.environ | self.lab.environment() | {"STRICTMPI_REPORT": str(self.report)} | variables
        return subprocess.Popen(
            [*self.lab.hosts[0].enter(self.folder), *map(str, command)], env=environment, text=True, errors="replace",
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        )

    def finish(self, launcher):
        stdout, stderr = launcher.communicate(timeout=TIMEOUT)
        assert self.report.exists(), stdout + stderr
        return Result(launcher.returncode, stdout, stderr, read_report(self.report))

    def launch(self, *command, **variables):
        return self.finish(self.start(*command, **variables))

    def hydra(self, ranks, hosts):
        return ["mpiexec.hydra", "-hosts", ",".join(self.lab.names(hosts)), "-ppn", ranks // hosts, "-n", ranks]

    def run(self, *arguments):
        """Each rank gets a host of its own."""
        words = list(map(str, arguments))
        hosts = self.lab.names(int(words[words.index("-n") + 1]))
        return self.launch(BIN / "mpiexec", "-hosts", ",".join(hosts), *words)


def pytest_addoption(parser):
    parser.addoption("--require-clusters", action="store_true", help="fail the tests of clusters if they cannot run")


def pytest_terminal_summary(terminalreporter):
    skipped = [report for report in terminalreporter.stats.get("skipped", []) if NO_CLUSTER in str(report.longrepr)]
    if skipped:
        terminalreporter.section("CLUSTERS WERE NOT TESTED", red=True, bold=True)
        terminalreporter.line(f"{len(skipped)} tests were skipped, since {NO_CLUSTER}. Run the tests as root.")


@pytest.fixture
def cluster(tmp_path, request):
    if not can_make_hosts():
        give_up = pytest.fail if request.config.getoption("require_clusters") else pytest.skip
        give_up(NO_CLUSTER)
    lab = Lab(tmp_path / "lab")
    yield ClusterWorkspace(tmp_path, lab)
    lab.close()


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def mpich_workspace(tmp_path):
    return MpichWorkspace(tmp_path)


@pytest.fixture
def openmpi_workspace(tmp_path):
    return OpenMpiWorkspace(tmp_path)


@pytest.fixture
def speed_up_clock(monkeypatch, without_the_users_options):
    """Called with a rate, it makes all timeouts of the test's jobs pass that many times as fast."""
    return lambda rate: monkeypatch.setenv("STRICTMPI_CLOCK_RATE", str(rate))


@pytest.fixture
def many_cores(monkeypatch, tmp_path):
    """The test's jobs do not count as oversubscribed, so their collectives use trees and butterflies."""
    if HAS_SANITIZERS:
        pytest.skip("the sanitizers refuse a preloaded library")
    library = tmp_path / "many_cores.so"
    subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).parent / "many_cores.c", "-o", library], check=True)
    monkeypatch.setenv("LD_PRELOAD", str(library))


@pytest.fixture(params=["gcc", "clang"])
def each_compiler(request, monkeypatch, without_the_users_options):
    if request.param == "clang" and HAS_SANITIZERS:
        pytest.skip("the build has gcc's sanitizers")
    monkeypatch.setenv("STRICTMPI_CC", request.param)
    monkeypatch.setenv("STRICTMPI_CXX", {"gcc": "g++", "clang": "clang++"}[request.param])


@pytest.fixture(autouse=True)
def without_the_users_options(monkeypatch):
    others = ("NO_COLOR", "MPIEXEC_TIMEOUT", "GITHUB_WORKSPACE", "CI_PROJECT_DIR")
    for name in list(os.environ):
        if name.startswith("STRICTMPI_") or name in others:
            monkeypatch.delenv(name)
    # gcc 12's LeakSanitizer can crash on the thread-local data of a library that is loaded late, as libfabric is.
    options = ["intercept_tls_get_addr=0"]
    if HAS_SANITIZERS:
        # Crashes are the library's to report, which leaves a sanitizer's handlers alone.
        options += ["handle_segv=0", "handle_sigbus=0", "handle_sigfpe=0", "use_sigaltstack=0"]
        # Saving the whole stack of each allocation would take a fifth of the tools' time.
        options.append("malloc_context_size=6")
    monkeypatch.setenv("ASAN_OPTIONS", ":".join(options))
