//! What each construct of the grammar becomes.

use super::{declarations as d, expressions as e};
use crate::languages::sitter::Form::{Comment, Custom, Inline, Literal, Node, Word};
use crate::languages::sitter::{Form, Roles, SAME, THROUGH, index, wildcard};
use crate::{Class, Field as F, Kind as K};

const FUNCTION: Roles = &[
    ("name:", F::Name),
    ("type_parameters:", F::TypeParameter),
    ("receiver: parameters:", F::Parameter),
    ("result:", F::Type),
    ("body:", F::Body),
];
const VALUE: Roles = &[("_", F::Value)];
const SIDES: Roles = &[("left:", F::Left), ("right:", F::Right)];
const LABEL: Roles = &[("_", F::Label)];
const CAST: Roles = &[("operand:", F::Value), ("type:", F::Type)];

#[rustfmt::skip]
pub(super) const FORMS: &[(&str, Form)] = &[
    ("comment", Comment),
    ("source_file statement_list import_spec_list var_spec_list type_declaration", THROUGH),
    ("parenthesized_expression parenthesized_type argument_list literal_element", THROUGH),
    ("type_arguments type_parameter_list field_declaration_list negated_type", THROUGH),
    ("type_elem type_constraint empty_statement", THROUGH),

    ("package_clause", Custom(d::package, &[])),
    ("import_declaration", Node(K::Import, &[("_", F::Item)])),
    ("import_spec", Custom(d::import, &[])),
    ("function_declaration", Node(K::FunctionDeclaration, FUNCTION)),
    ("method_declaration method_elem", Node(K::MethodDefinition, FUNCTION)),
    ("func_literal", Node(K::Lambda, FUNCTION)),
    ("function_type", Node(K::FunctionType, FUNCTION)),
    ("parameter_list", Custom(d::parameters, &[("_", SAME)])),
    ("parameter_declaration variadic_parameter_declaration", Custom(d::parameter, &[])),
    ("type_parameter_declaration", Custom(d::type_parameter, &[])),
    ("field_declaration", Custom(d::field, &[])),
    ("type_spec type_alias", Custom(d::definition, &[])),
    ("var_declaration const_declaration", Custom(d::variables, &[("_", F::Item)])),
    ("var_spec const_spec", Custom(d::variable, &[])),
    ("short_var_declaration", Custom(d::short_variables, &[("left:", F::Name), ("right:", F::Value)])),

    ("block", Node(K::BlockStatement, &[("_", F::Item)])),
    ("expression_statement", Node(K::ExpressionStatement, VALUE)),
    ("assignment_statement", Custom(e::assignment, SIDES)),
    ("inc_statement dec_statement", Custom(e::update, VALUE)),
    ("send_statement", Node(K::SendStatement, &[("channel:", F::Left), ("value:", F::Right)])),
    ("go_statement", Node(K::GoStatement, VALUE)),
    ("defer_statement", Node(K::DeferStatement, VALUE)),
    ("return_statement", Node(K::ReturnStatement, VALUE)),
    ("break_statement", Node(K::BreakStatement, LABEL)),
    ("continue_statement", Node(K::ContinueStatement, LABEL)),
    ("goto_statement", Node(K::GotoStatement, LABEL)),
    ("fallthrough_statement", Node(K::Fallthrough, &[])),
    ("labeled_statement", Node(K::LabeledStatement, &[("label:", F::Label), ("_", F::Body)])),
    ("if_statement", Node(K::IfStatement, &[
        ("initializer:", F::Init), ("condition:", F::Condition), ("consequence:", F::Then), ("alternative:", F::Else),
    ])),
    ("for_statement", Custom(e::for_loop, &[("body:", F::Body), ("_", F::Condition)])),
    ("for_clause", Inline(&[("initializer:", F::Init), ("condition:", F::Condition), ("update:", F::Update)])),
    ("range_clause", Custom(e::range, SIDES)),
    ("expression_switch_statement type_switch_statement", Node(K::SwitchStatement, &[
        ("initializer: alias:", F::Init), ("value:", F::Value), ("_", F::Case),
    ])),
    ("select_statement", Node(K::SelectStatement, &[("_", F::Case)])),
    ("expression_case type_case communication_case default_case", Node(K::SwitchCase, &[
        ("statement_list", F::Body), ("_", F::Pattern),
    ])),
    ("receive_statement", Custom(e::receive, SIDES)),

    ("identifier", Custom(e::identifier, &[])),
    ("blank_identifier", Custom(wildcard, &[])),
    ("field_identifier package_identifier type_identifier label_name iota", Word(K::Identifier)),
    ("true false", Literal(Class::Boolean)),
    ("nil", Literal(Class::Null)),
    ("int_literal float_literal imaginary_literal", Custom(|r, field, node| r.number(field, node, true), &[])),
    ("interpreted_string_literal raw_string_literal rune_literal", Custom(e::string, &[])),
    ("expression_list", Custom(e::list, &[("_", SAME)])),
    ("call_expression", Node(K::CallExpression, &[
        ("function:", F::Callee), ("type_arguments:", F::TypeArgument), ("arguments:", F::Argument),
    ])),
    ("variadic_argument", Node(K::SpreadElement, VALUE)),
    ("selector_expression", Node(K::MemberExpression, &[("operand:", F::Object), ("field:", F::Property)])),
    ("index_expression", Custom(index, &[("operand:", F::Object), ("index:", F::Property)])),
    ("slice_expression", Node(K::Slice, &[("operand:", F::Object), ("_", F::Item)])),
    ("binary_expression", Node(K::BinaryExpression, SIDES)),
    ("unary_expression", Node(K::UnaryExpression, VALUE)),
    ("type_assertion_expression", Node(K::TSAsExpression, CAST)),
    ("type_conversion_expression", Custom(e::conversion, CAST)),
    ("type_instantiation_expression", Node(K::Instantiation, &[("type:", F::Value), ("_", F::TypeArgument)])),
    ("composite_literal literal_value", Custom(e::composite, &[("_", F::Item)])),
    ("keyed_element", Node(K::Property, &[("key:", F::Key), ("value:", F::Value)])),

    ("qualified_type", Node(K::MemberExpression, &[("package:", F::Object), ("name:", F::Property)])),
    ("generic_type", Inline(&[("type:", SAME), ("type_arguments:", F::TypeArgument)])),
    ("pointer_type", Node(K::PointerType, &[("_", F::Type)])),
    ("slice_type", Node(K::SliceType, &[("_", F::Type)])),
    ("array_type implicit_length_array_type", Node(K::ArrayType, &[("length:", F::Value), ("_", F::Type)])),
    ("map_type", Node(K::MapType, &[("_", F::TypeArgument)])),
    ("channel_type", Node(K::ChannelType, &[("_", F::Type)])),
    ("struct_type interface_type", Node(K::TSTypeLiteral, &[("type_elem", F::Base), ("_", F::Item)])),
];
