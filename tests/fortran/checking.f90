module checking
  implicit none
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, 'this is false: ', what
    error stop 1
  end subroutine
end module
