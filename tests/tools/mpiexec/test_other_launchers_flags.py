import os

from conftest import BIN, execute


def lines_of(*arguments, **options):
    ran = execute(BIN / "mpiexec", *arguments, **options)
    assert ran.returncode == 0, ran.stderr
    return sorted(ran.stdout.splitlines())


def test_variables_for_all_ranks_or_one_program():
    show = ["sh", "-c", 'echo "$A,$B,$C,$D"']
    flags = ["-x", "A=1=1", "-x", "D", "-genv", "B", "2", "-env", "C", "3"]
    assert lines_of(*flags, *show, ":", *show, env=os.environ | {"D": "4"}) == ["1=1,2,,4", "1=1,2,3,4"]


def test_a_variable_that_is_passed_on_sets_its_option(workspace):
    program = workspace.build_body("MPI_Info info; MPI_Info_create(&info);")
    assert workspace.run("-genv", "STRICTMPI_FAIL_ON", "warning", program).status == 66


def test_the_working_directory(tmp_path):
    assert lines_of("-wdir", "/", "pwd", ":", "--wd", tmp_path, "pwd", ":", "pwd") == ["/", *[str(tmp_path)] * 2]


def test_output_is_tagged_line_by_line():
    assert lines_of("-l", "-n", 2, "printf", "a\\nb\\n") == ["[0] a", "[0] b", "[1] a", "[1] b"]
    ran = execute(BIN / "mpiexec", "--tag-output", "sh", "-c", "echo out; echo err >&2")
    assert (ran.stdout, ran.stderr.splitlines()[0]) == ("[1,0]<stdout>:out\n", "[1,0]<stderr>:err")


def test_flags_that_change_nothing_here_take_their_values():
    flags = "--oversubscribe --allow-run-as-root --bind-to none --map-by=core:PE=2 -mca btl self,vader -ppn 2 -np 2"
    assert lines_of(*flags.split(), "echo", "run") == ["run", "run"]
    assert lines_of("-V") == lines_of("--version")


def test_a_mistyped_variable_is_refused_by_mpiexec_and_by_a_program_alone(workspace):
    environment = os.environ | {"STRICTMPI_FAILON": "never", "STRICTMPI_ROOT": "/opt"}
    for command in ([BIN / "mpiexec", "true"], [workspace.build_body("")]):
        ran = execute(*command, env=environment)
        assert ran.returncode == 2 and "'STRICTMPI_FAILON'; did you mean 'STRICTMPI_FAIL_ON'?" in ran.stderr


def test_this_host_needs_no_launcher():
    assert lines_of("--host", f"localhost:2,{os.uname().nodename}", "echo", "run") == ["run"]
