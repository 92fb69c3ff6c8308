// Finding the reader for a type.
#pragma once

#include "plugin/libraries/library.h"

namespace tensorpeek {

/// The libraries of one session: the user's own types, and then the built-in libraries.
class Registry {
 public:
  struct Match {
    const Library* library;
    const TensorType* entry;
    /// The base class that is the tensor. It has no type if the whole object is.
    Field part;

    const Type& type_in(const Type& whole) const { return part.type ? *part.type : whole; }
  };

  Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  std::span<const Library* const> libraries() const { return libraries_; }

  /// Adds the type to the library `defined`, or replaces the one of its family there.
  void define(TensorType type);
  /// Changes with each definition, after which a host must forget what it has matched.
  size_t revision() const { return revision_; }

  /// Returns nothing for a type of no tensor library, and an error for a library's type that is no
  /// tensor, such as a lazy expression.
  Result<std::optional<Match>> match(const Type& type) const;
  /// The library that shows values of this type, or null.
  const Library* library_of(const Type& type) const;
  /// Whether the type is a tensor, or a class derived from one.
  bool is_tensor(const TypePtr& type) const { return type && library_of(*type) != nullptr; }
  /// Whether the type belongs to a tensor library, even if it is no tensor.
  bool knows(const TypePtr& type) const;

 private:
  std::optional<Match> match_exactly(const Type& type) const;
  Result<std::optional<Match>> match_with_bases(const Type& type) const;
  Result<Match> match_derived(const Match& found, const Type& base, size_t argument) const;
  Result<void> check_viewed(const Type& view, std::string_view member) const;

  Library defined_{"defined"};
  std::vector<const Library*> libraries_;
  size_t revision_ = 0;
};

inline Registry& registry_of(const Program& program) {
  return program.session_state().get<Registry>();
}

}  // namespace tensorpeek
