#include "formatter/array/header.h"

namespace tensorpeek {

std::string Header::type() const { return std::string(dtype->name) + bracketed(shape); }

Marks Marks::of_view() const {
  Marks view = *this;
  view.grad_fn.clear();  // The library would give a view another.
  view.is_view = true;
  return view;
}

std::vector<std::string> Marks::words() const {
  std::vector<std::string> all = others;
  if (!bounds.empty()) all.insert(all.begin(), (is_view ? "whole_bounds=" : "bounds=") + bounds);
  if (requires_grad) all.emplace_back("requires_grad");
  if (!grad_fn.empty()) all.push_back("grad_fn=" + grad_fn);
  return all;
}

std::string Header::flags() const {
  std::string text;
  for (const std::string& word : marks.words()) text += ' ' + word;
  return text;
}

std::string Header::line() const { return type() + ' ' + device + flags(); }

}  // namespace tensorpeek
