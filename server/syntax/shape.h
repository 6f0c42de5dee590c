#pragma once

// The one place that talks to tree-sitter.

#include "syntax/slots.h"

#include <memory>

namespace slanglens::syntax {

// The grammar's names for its nodes and fields.
// clang-format off
#define SLANGLENS_RULES(X) \
    X(decorated) X(attribute_list) X(attribute) X(modifier) X(modifier_call) X(generic_prefix) X(module_declaration) \
    X(namespace_declaration) X(using_declaration) X(members) X(bases) X(struct_declaration) X(interface_declaration) \
    X(extension_declaration) X(enum_declaration) X(enum_cases) X(enum_case) X(buffer_declaration) \
    X(associated_type_declaration) X(global_parameter_declaration) X(typedef_declaration) X(typealias_declaration) \
    X(constraint_declaration) X(static_assertion) X(capability_declaration) X(variable_declaration) \
    X(pointer_declarator) X(declarator) X(array_size) X(semantic) X(let_declaration) X(function_declaration) X(function_extension) \
    X(parameters) X(parameter) X(property_declaration) X(accessors) X(accessor) X(generic_parameters) \
    X(type_parameter) X(value_parameter) X(where_clause) X(pointer_type) X(function_type) X(modified_type) X(empty) \
    X(block) X(expression_statement) X(if_statement) X(let_condition) X(for_statement) X(while_statement) \
    X(do_statement) X(catch_statement) X(catch_clause) X(switch_statement) X(case_label) X(labeled_statement) \
    X(jump_statement) X(defer_statement) X(intrinsic_statement) X(compile_time_for_statement) X(comma_expression) \
    X(initializer_list) X(global_name) X(member_expression) X(index_expression) X(generic_expression) \
    X(parenthesized_expression) X(call_expression) X(arguments) X(postfix_expression) X(prefix_expression) \
    X(cast_expression) X(binary_expression) X(type_test_expression) X(conditional_expression) \
    X(assignment_expression) X(lambda_expression) X(assembly_expression) X(identifier) X(number) X(string)
#define SLANGLENS_FIELDS(X) \
    X(name) X(type) X(value) X(body) X(bound) X(error) X(condition) X(alternative) X(initializer) X(update)

#define X(name) name,
enum class Rule : uint8_t { other, SLANGLENS_RULES(X) };
enum class Field : uint8_t { none, SLANGLENS_FIELDS(X) };
#undef X
// clang-format on

/// A named node of tree-sitter's tree. Its first child comes right after it.
struct ShapeNode {
    Rule rule = Rule::other;
    Field field = Field::none;
    /// Its slots, inclusive.
    uint32_t first = 0;
    uint32_t last = 0;
    /// How many nodes it and its descendants are.
    uint32_t size = 1;
};

/// The tree of a piece, root first. It holds for every piece with the same stand-ins.
using Shape = std::shared_ptr<const std::vector<ShapeNode>>;

/// Null if the slots have an error.
Shape parseShape(Context context, std::span<const Slot> slots);

inline constexpr size_t noError = SIZE_MAX;

/// The first slot that cannot continue those before it; their count if they stop too early; or `noError`.
size_t findError(Context context, std::span<const Slot> slots);

} // namespace slanglens::syntax
