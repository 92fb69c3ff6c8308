// Follows the values that instructions compute in registers, where those are addresses or
// constants.
#pragma once

#include <array>
#include <functional>

#include "plugin/target/machine/convention.h"

namespace tensorpeek {

/// In this class, 0 stands for an unknown value.
class Registers {
 public:
  using WordReader = std::function<Address(Address)>;

  Address& operator[](Register which) { return values_[which]; }
  Address operator[](Register which) const { return values_[which]; }

  /// Returns the address of an operand in memory, without any index.
  Address address_of(const Operand& operand) const;
  /// Returns what the instruction writes to its destination, and then the second value of a pair.
  std::array<Address, 2> results_of(const Instruction& instruction,
                                    const WordReader& word_at) const;
  /// Updates the registers that the instruction writes.
  void apply(const Instruction& instruction, const std::array<Address, 2>& results,
             const Convention& convention);
  /// This does both, and takes what is loaded from memory to be unknown.
  void execute(const Instruction& instruction, const Convention& convention) {
    apply(instruction, results_of(instruction, [](Address) { return Address{0}; }), convention);
  }

 private:
  Address value_of(const Operand& operand, const WordReader& word_at) const;
  Address result_of(const Instruction& instruction, const WordReader& word_at) const;

  std::array<Address, register_count> values_{};
};

}  // namespace tensorpeek
