program derived_types
  type point
    real :: x, y
  end type
  type body
    integer :: id
    type(point) :: at
    real(8) :: inertia(0:1, 3)
    real, allocatable :: history(:)
  end type
  type(point), allocatable, target :: points(:, :)
  type(point), pointer :: backwards(:)
  type(body) :: bodies(-1:0)
  real(10) :: extended(2) = [0.1_10, -2.5_10]
  real(16) :: quadruple(2) = [0.1_16, -2.5_16]
  integer :: i, j
  allocate(points(0:1, 3))
  points = reshape([((point(10 * i + j, -j), i = 0, 1), j = 1, 3)], [2, 3])
  backwards => points(1, 3:1:-1)
  do i = -1, 0
    bodies(i) = body(i, points(i + 1, 2), reshape([(10 * i + j, j = 1, 6)], [2, 3]), [1.0, 2.0])
  end do
  print *, 'points float32[2,3,2]', transpose(points)
  print *, 'points%x float32[2,3]', transpose(points%x)
  print *, 'points.y[1] float32[3]', points(1, :)%y
  print *, 'backwards%x float32[3]', backwards%x
  print *, 'bodies%id int32[2]', bodies%id
  print *, 'bodies%at%x float32[2]', bodies%at%x
  print *, 'bodies%inertia float64[2,2,3]', (transpose(bodies(i)%inertia), i = -1, 0)
  print *, 'extended float64[2]', real(extended, 8)
  print *, 'quadruple float64[2]', real(quadruple, 8)
  i = 0  ! // break: main
end program
