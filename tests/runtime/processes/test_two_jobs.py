"""Jobs that were started separately find each other by a name."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conftest import Workspace


def test_two_jobs_connect_and_work_together(workspace):
    program = workspace.link(Path(__file__).with_name("two_jobs.c"), "-Wall", "-Werror")
    service = uuid.uuid4().hex

    def run(role, ranks):
        folder = workspace.folder / role
        folder.mkdir()
        return Workspace(folder).run("-n", ranks, program, role, service)

    with ThreadPoolExecutor() as pool:
        for result in pool.map(run, ["server", "client"], [2, 3]):
            result.assert_clean()
