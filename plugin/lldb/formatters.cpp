#include "plugin/lldb/formatters.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBTypeCategory.h>
#include <lldb/API/SBTypeNameSpecifier.h>
#include <lldb/API/SBTypeSummary.h>
#include <lldb/API/SBTypeSynthetic.h>

#include "plugin/core/tree.h"
#include "plugin/libraries/library.h"
#include "plugin/lldb/context.h"
#include "plugin/lldb/state.h"

namespace tensorpeek {
namespace {

constexpr uint32_t summary_options = lldb::eTypeOptionCascade | lldb::eTypeOptionHideChildren;

bool write(lldb::SBStream& stream, const Result<std::string>& text) {
  stream.Printf("%s", text ? text->c_str() : fmt::format("<{}>", text.error().message).c_str());
  return !text || !text->empty();
}

// NOLINTBEGIN(performance-unnecessary-value-param): LLDB sets the signature
bool tensor_summary(lldb::SBValue value, lldb::SBTypeSummaryOptions /*options*/,
                    lldb::SBStream& stream) {
  return write(
      stream,
      entered_for(value, [&](LldbState& state, const Program& program) -> Result<std::string> {
        const auto context = context_of(value, state);
        if (!context) return "";
        const Object object(program, to_value(value, context->expression));
        // Some versions also offer a pointer to a pointer, or a type nested in a tensor's.
        const TypePtr pointee = object.type().target();
        if (library_of(pointee ? *pointee : object.type()) == nullptr) return "";
        return display(object, state.session.options, context->form);
      }));
}

bool row_summary(lldb::SBValue value, lldb::SBTypeSummaryOptions /*options*/,
                 lldb::SBStream& stream) {
  return write(
      stream,
      entered_for(value, [&](LldbState& state, const Program& program) -> Result<std::string> {
        return node_text(program, state.session.options,
                         TRY(Object(program, to_value(value)).read<NodeId>()));
      }));
}
// NOLINTEND(performance-unnecessary-value-param)

/// Matches each type of a family: any template arguments, and any inline namespaces.
std::string pattern_of(std::string_view family) {
  std::string pattern = "^";
  for (size_t end = 0; (end = family.find("::")) != std::string_view::npos;
       family.remove_prefix(end + 2)) {
    pattern += fmt::format("{}::((__|THRUST_|_V_)[A-Za-z0-9_]*::)*", family.substr(0, end));
  }
  return fmt::format("{}{}(<.*>)?$", pattern, family);
}

lldb::SBTypeCategory enabled_category(lldb::SBDebugger& debugger, const std::string& name) {
  lldb::SBTypeCategory category = debugger.CreateCategory(name.c_str());
  category.SetEnabled(true);
  return category;
}

void add_row_summary(lldb::SBTypeCategory category) {
  category.AddTypeSummary(
      lldb::SBTypeNameSpecifier(row_type_name),
      lldb::SBTypeSummary::CreateWithCallback(row_summary, summary_options, "tensorpeek"));
}

void add_children(lldb::SBTypeCategory& category, const lldb::SBTypeNameSpecifier& type) {
  category.AddTypeSynthetic(type, lldb::SBTypeSynthetic::CreateWithClassName(
                                      "tensorpeek_lldb.Children", lldb::eTypeOptionCascade));
}

}  // namespace

void add_formatters(lldb::SBDebugger& debugger, bool with_children) {
  for (const Library* library : all_libraries()) {
    lldb::SBTypeCategory category =
        enabled_category(debugger, fmt::format("tensorpeek-{}", library->name));
    for (const TensorType& type : library->types) {
      const lldb::SBTypeNameSpecifier specifier(pattern_of(type.family).c_str(), true);
      category.AddTypeSummary(specifier, lldb::SBTypeSummary::CreateWithCallback(
                                             tensor_summary, summary_options, "tensorpeek"));
      if (with_children) add_children(category, specifier);
    }
  }
  lldb::SBTypeCategory rows = enabled_category(debugger, "tensorpeek");
  add_row_summary(rows);
  if (with_children) add_children(rows, lldb::SBTypeNameSpecifier(row_type_name));
}

void refresh_formatters(lldb::SBDebugger& debugger) {
  add_row_summary(debugger.GetCategory("tensorpeek"));  // any change makes all summaries stale
  run_quietly(debugger, R"(lldb-dap send-event invalidated '{"areas": ["variables"]}')");
}

}  // namespace tensorpeek
