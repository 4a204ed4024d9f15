"""mpi_f08 can pass another array at the same address, in the last round of a call that has been repeated often."""

import pytest
from errmsgs.examples import check_variant, variant


def repeated(name, finding, each_round, declarations=""):
    example = f"""  program example
  use mpi_f08
  integer :: sent(16) = [(i, i = 1, 16)], received(16) = 0
  integer :: round, last
{declarations}  call MPI_Init()
  do round = 1, 10
    last = round / 10{each_round}  end do
  call MPI_Finalize()
  end program
"""
    return variant(name, finding, example, language="fortran", definitions="")


def to_self(source, destination="received", sent_count=4):
    return f"""call MPI_Sendrecv({source}, {sent_count}, MPI_INTEGER, 0, 0, & ! here
                      {destination}, 4, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)"""


VARIANTS = [
    repeated("a shorter section", "buffer.overrun", f"""
-   length = 4 - last
+   length = 4 + last
    {to_self("sent(1:length)")}
"""),
    repeated("a shorter section to receive into", "buffer.oversized", f"""
-   length = 4 - last
+   length = 4 + last
    {to_self("sent", "received(1:2 * length:2)", sent_count=2)}
"""),
    repeated("another stride", "buffer.overrun", f"""
-   step = 2 + 4 * last
+   step = 2 + last
    {to_self("sent(1:16:step)")}
    if (step < 6 .and. any(received(1:4) /= sent(1:1 + 3 * step:step))) error stop
""", "  integer :: step\n"),
    repeated("an array that has been deallocated", "buffer.freed", f"""
    if (round == 1) allocate(block(4), source=1)
    if (round == 1) alias => block
-   if (last == 1) deallocate(block)
    {to_self("alias")}
+   if (last == 1) deallocate(block)
""", "  integer, pointer :: block(:), alias(:)\n"),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_a_mistake_in_the_last_round(workspace, entry, says):
    check_variant(workspace, entry, says)
