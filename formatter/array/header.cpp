#include "formatter/array/header.h"

namespace tensorpeek {

std::string Header::type() const { return std::string(dtype->name) + bracketed(shape); }

std::string Header::flags() const {
  std::string text;
  for (const std::string& flag : marks.others) text += ' ' + flag;
  if (marks.requires_grad) text += " requires_grad";
  if (!marks.grad_fn.empty()) text += " grad_fn=" + marks.grad_fn;
  return text;
}

std::string Header::line() const { return type() + ' ' + device + flags(); }

}  // namespace tensorpeek
