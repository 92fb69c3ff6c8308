program arguments
  real(8) :: a(2, 3) = reshape([11, 21, 12, 22, 13, 23], [2, 3])
  call show(a(2, :), a, a, a(1, 3:1:-1))
contains
  subroutine show(row, shifted, unsized, reversed)
    real(8) :: row(:), shifted(-1:, 0:), unsized(2, *), reversed(:)
    real(8), allocatable :: unallocated(:)
    real, parameter :: constant(2) = [1, 2]
    logical :: mask(3)
    integer :: turn
    mask = row > 21
    print *, row, shifted, unsized(1, 1), allocated(unallocated), constant(1)  ! // break: main
    do turn = 1, 4
      row(1) = 3 - turn
      print *, turn  ! // break: loop
    end do
  end subroutine
end program
