#include "plugin/lldb/formatters/formatters.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBTypeCategory.h>
#include <lldb/API/SBTypeFormat.h>
#include <lldb/API/SBTypeNameSpecifier.h>
#include <lldb/API/SBTypeSummary.h>
#include <lldb/API/SBTypeSynthetic.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/lldb/formatters/child_values.h"
#include "plugin/lldb/formatters/context.h"
#include "plugin/lldb/state.h"
#include "plugin/target/type_name.h"
#include "plugin/views/tree.h"

namespace tensorpeek {
namespace {

constexpr uint32_t summary_options = lldb::eTypeOptionCascade | lldb::eTypeOptionHideChildren;

bool write(lldb::SBValue& value, lldb::SBStream& stream, const Result<std::string>& text) {
  // A copy from a GPU makes the value stale. If it were refreshed later, LLDB 15 would clear the
  // summary while its caller still points to it.
  value.GetError();
  stream.Printf("%s", text ? text->c_str() : fmt::format("<{}>", text.error().message).c_str());
  return !text || !text->empty();
}

// NOLINTBEGIN(performance-unnecessary-value-param): LLDB sets the signature
bool tensor_summary(lldb::SBValue value, lldb::SBTypeSummaryOptions /*options*/,
                    lldb::SBStream& stream) {
  return write(value, stream,
               entered_for(value, [&](const Request& request) -> Result<std::string> {
                 const auto context = context_of(value, state_of(value));
                 if (!context) return "";
                 const Value shown = to_value(value, context->expression);
                 // Some versions also offer a pointer to a pointer, or a type nested in a tensor's.
                 const TypePtr pointee = shown.type->target();
                 if (!request.session.registry().is_tensor(pointee ? pointee : shown.type))
                   return "";
                 return request.display(shown, context->form);
               }));
}

bool holder_summary(lldb::SBValue value, lldb::SBTypeSummaryOptions /*options*/,
                    lldb::SBStream& stream) {
  return write(value, stream,
               entered_for(value, [&](const Request& request) -> Result<std::string> {
                 const Value shown = to_value(value);
                 return is_holder(*shown.type) ? request.display(shown, Form::one_line) : "";
               }));
}

bool child_summary(lldb::SBValue value, lldb::SBTypeSummaryOptions /*options*/,
                   lldb::SBStream& stream) {
  return write(value, stream, entered_for(value, [&](const Request& request) {
                 return child_text(request, value);
               }));
}
// NOLINTEND(performance-unnecessary-value-param)

/// Matches a name with any inline namespaces.
std::string family_pattern(std::string_view family) {
  std::string pattern;
  for (size_t end = 0; (end = family.find("::")) != std::string_view::npos;
       family.remove_prefix(end + 2)) {
    pattern += fmt::format("{}::(({})[A-Za-z0-9_]*::)*", family.substr(0, end),
                           fmt::join(inline_namespace_prefixes, "|"));
  }
  return pattern.append(family);
}

/// Matches a family, or the specialisations that start with some arguments, of which `*` is any.
std::string pattern_of(std::string_view name) {
  std::string pattern = family_pattern(family_of(name));
  const auto arguments = template_arguments_of(name);
  for (size_t i = 0; i < arguments.size(); ++i) {
    // Only the spelling of a plain name is known.
    const auto is_in_name = [](char c) {
      return is_identifier_character(c) || c == ':' || c == ' ';
    };
    const bool is_plain =
        std::ranges::all_of(arguments[i], is_in_name) && !template_constant(name, i);
    pattern += fmt::format("{}(const )?{}", i == 0 ? "<" : ", ",
                           is_plain ? family_pattern(arguments[i]) : ".*");
  }
  return "^" + pattern + (arguments.empty() ? "(<.*>)?$" : "(,.*| )?>$");
}

std::string category_of(std::string_view library) { return fmt::format("tensorpeek-{}", library); }

lldb::SBTypeCategory enabled_category(lldb::SBDebugger& debugger, const std::string& name) {
  lldb::SBTypeCategory category = debugger.CreateCategory(name.c_str());
  category.SetEnabled(true);
  return category;
}

void add_child_summary(lldb::SBTypeCategory& category, const char* type) {
  category.AddTypeSummary(
      lldb::SBTypeNameSpecifier(type),
      lldb::SBTypeSummary::CreateWithCallback(
          child_summary, summary_options | lldb::eTypeOptionHideValue, "tensorpeek"));
}

void add_children(lldb::SBTypeCategory& category, const lldb::SBTypeNameSpecifier& type,
                  uint32_t options = lldb::eTypeOptionCascade) {
  category.AddTypeSynthetic(
      type, lldb::SBTypeSynthetic::CreateWithClassName("tensorpeek_lldb.Children", options));
}

void add_child_formatters(lldb::SBTypeCategory& category) {
  add_child_summary(category, row_type_name);
  add_children(category, lldb::SBTypeNameSpecifier(row_type_name));
  for (const char* type : {float32_type_name, float64_type_name, edit_type_name}) {
    add_child_summary(category, type);
    // An IDE shows LLDB's own text before the summary. A number has none if it is to be shown as an
    // enumeration that does not exist.
    category.AddTypeFormat(lldb::SBTypeNameSpecifier(type), lldb::SBTypeFormat("tensor_no_text"));
  }
}

void add_holder_formatters(lldb::SBTypeCategory category, bool with_children) {
  constexpr uint32_t options = lldb::eTypeOptionCascade | lldb::eTypeOptionSkipPointers;
  for (const char* name : holder_types) {
    const lldb::SBTypeNameSpecifier type(name);
    category.AddTypeSummary(
        type, lldb::SBTypeSummary::CreateWithCallback(holder_summary, options, "tensorpeek"));
    if (with_children) add_children(category, type, options);
  }
}

void add_tensor_formatters(lldb::SBTypeCategory category, const lldb::SBTypeNameSpecifier& type,
                           bool with_children) {
  category.AddTypeSummary(
      type, lldb::SBTypeSummary::CreateWithCallback(tensor_summary, summary_options, "tensorpeek"));
  if (with_children) add_children(category, type);
}

/// From LLDB 16, a Python function can say which types match. LLDB remembers each answer.
std::optional<lldb::SBTypeNameSpecifier> callback_specifier() {
  constexpr int match_by_callback = 2;
  const auto construct = lldb_function<void(lldb::SBTypeNameSpecifier*, const char*, int)>(
      "_ZN4lldb19SBTypeNameSpecifierC1EPKcNS_18FormatterMatchTypeE");
  if (construct == nullptr) return std::nullopt;
  lldb::SBTypeNameSpecifier specifier;  // owns nothing, so it can be constructed again
  construct(&specifier, "tensorpeek_lldb.is_tensor", match_by_callback);
  return specifier;
}

/// Before 16, and without Python, types match by name, so that derived classes do not.
void add_patterns(lldb::SBDebugger& debugger, bool with_children) {
  for (const Library* library : state_of(debugger).session.registry().libraries()) {
    for (const TensorType& type : library->types) {
      add_tensor_formatters(debugger.GetCategory(category_of(library->name).c_str()),
                            {pattern_of(type.family).c_str(), true}, with_children);
    }
  }
}

}  // namespace

void add_formatters(lldb::SBDebugger& debugger, bool with_children) {
  // LLDB puts each category that is enabled second, and `default` starts as the first. This
  // category replaces it as the first, so that ours win over printers that are loaded before or
  // after.
  lldb::SBTypeCategory first = enabled_category(debugger, "tensorpeek");
  if (lldb::SBTypeCategory usual = debugger.GetDefaultCategory(); usual.GetEnabled()) {
    usual.SetEnabled(false);
    usual.SetEnabled(true);
  }
  for (const Library* library : state_of(debugger).session.registry().libraries())
    enabled_category(debugger, category_of(library->name));

  add_holder_formatters(debugger.GetCategory(category_of(holder_library).c_str()), with_children);
  if (with_children) add_child_formatters(first);
  if (const auto specifier = with_children ? callback_specifier() : std::nullopt) {
    add_tensor_formatters(first, *specifier, true);
  } else {
    add_patterns(debugger, with_children);
  }
}

void refresh_formatters(lldb::SBDebugger& debugger) {
  lldb::SBTypeCategory first = debugger.GetCategory("tensorpeek");
  const bool with_children = first.GetNumSynthetics() > 0;
  if (!with_children || !callback_specifier()) add_patterns(debugger, with_children);
  add_child_summary(first, row_type_name);  // any change makes all summaries stale
  run_quietly(debugger, R"(lldb-dap send-event invalidated '{"areas": ["variables"]}')");
}

extern "C" [[gnu::visibility("default")]] bool tensorpeek_python_is_tensor(lldb::SBType* type) {
  return entered([&]() -> Result<bool> {
           const uint32_t flags = type->GetCanonicalType().GetTypeFlags();
           if ((flags & (lldb::eTypeIsClass | lldb::eTypeIsStructUnion)) == 0) return false;
           const TypePtr own = to_type(*type);
           const Library* library = nullptr;
           for (auto& [id, state] : all_states()) {
             if (library == nullptr) library = state.session.registry().library_of(*own);
           }
           // Categories belong to the process, so any debugger will do.
           return library != nullptr &&
                  lldb::SBDebugger().GetCategory(category_of(library->name).c_str()).GetEnabled();
         })
      .value_or(false);
}

}  // namespace tensorpeek
