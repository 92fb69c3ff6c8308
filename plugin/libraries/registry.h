// Finds the reader for a type.
#pragma once

#include "plugin/libraries/library.h"

namespace tensorpeek {

/// Holds the libraries of one debugger session. The user's own types take precedence over the
/// built-in ones.
class Registry {
 public:
  struct Match {
    const Library* library;
    const TensorType* entry;
    /// This is the base class that is the tensor. Its type is null if the whole object is the
    /// tensor.
    Field part;

    const Type& type_in(const Type& whole) const { return part.type ? *part.type : whole; }
  };

  Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  std::span<const Library* const> libraries() const { return libraries_; }

  /// Adds the type to the library `defined`, replacing any earlier definition of the same family.
  void define(TensorType type);
  /// The revision changes with each definition. A host must then discard its cached matches.
  size_t revision() const { return revision_; }

  /// Returns nullopt for a type that belongs to no tensor library. Fails for a library's type that
  /// is not a tensor, such as a lazy expression.
  Result<std::optional<Match>> match(const Type& type) const;
  /// Returns the library that reads values of this type, or null.
  const Library* library_of(const Type& type) const;
  /// Returns true for a tensor type, or a class derived from one.
  bool is_tensor(const TypePtr& type) const { return type && library_of(*type) != nullptr; }
  /// Returns true if the type belongs to a tensor library, even if it is not a tensor.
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
