// A stand-in for Kokkos 4.7, which no package has. It has the classes' names, template arguments
// and data members, and nothing else.
#pragma once

#include <cstddef>

namespace Kokkos {

inline constexpr size_t dynamic_extent = -1;

template <size_t Count>
struct Values {
  size_t vals[Count];
};
template <>
struct Values<0> {};

template <class Index, size_t... Sizes>
struct extents {
  static constexpr size_t rank = sizeof...(Sizes);
  [[no_unique_address]] Values<(0 + ... + (Sizes == dynamic_extent))> m_vals;
};

struct layout_stride {
  template <class Extents>
  struct mapping {
    Extents first;
    Values<Extents::rank> second;
  };
};

namespace Experimental {

template <size_t Padding>
struct layout_right_padded {
  template <class Extents>
  struct mapping {
    Values<(Extents::rank > 1)> padded_stride;
    Extents exts;
  };
};

template <size_t Padding>
struct layout_left_padded {
  template <class Extents>
  struct mapping {
    Values<(Extents::rank > 1)> padded_stride;
    Extents exts;
  };
};

}  // namespace Experimental

template <class T>
struct default_accessor {
  using data_handle_type = T*;
};

struct HostSpace {};

namespace Impl {

template <class T, class Space>
struct ReferenceCountedDataHandle {
  size_t m_tracker;
  T* m_handle;
};

template <class T, class Space, class Nested>
struct ReferenceCountedAccessor {
  using data_handle_type = ReferenceCountedDataHandle<T, Space>;
};

template <class Space, class Nested>
struct SpaceAwareAccessor : Nested {};

namespace BV {

template <class T, class Extents, class Layout, class Accessor>
struct BasicView {
  typename Accessor::data_handle_type m_ptr;
  typename Layout::template mapping<Extents> m_map;
  [[no_unique_address]] Accessor m_acc;
};

}  // namespace BV
}  // namespace Impl

template <class T, class Extents, class Layout, class Accessor>
struct View
    : Impl::BV::BasicView<T, Extents, Layout, Impl::SpaceAwareAccessor<HostSpace, Accessor>> {};

}  // namespace Kokkos
