program arguments
  real(8) :: a(2, 3) = reshape([11, 21, 12, 22, 13, 23], [2, 3])
  call show(a(2, :), a, a)
contains
  subroutine show(row, shifted, unsized)
    real(8) :: row(:), shifted(-1:, 0:), unsized(2, *)
    real(8), allocatable :: unallocated(:)
    print *, row, shifted, unsized(1, 1), allocated(unallocated)  ! // break: main
  end subroutine
end program
