//! What each construct of the grammar becomes.

use super::{declarations as d, expressions as e, strings};
use crate::languages::sitter::Form::{Comment, Custom, Inline, Literal, Node, Skip, Word};
use crate::languages::sitter::{Form, Roles, SAME, THROUGH, attribute, index, wildcard};
use crate::{Class, Field as F, Kind as K};

pub(super) const EVERYWHERE: Roles = &[
    ("modifier attribute_list", F::Attribute),
    ("type_parameter_list type_parameter_constraints_clause", F::TypeParameter),
    ("type_argument_list", F::TypeArgument),
    ("parameter_list bracketed_parameter_list receiver_parameter", F::Parameter),
    ("base_list", F::Base),
    ("argument_list", F::Argument),
    ("when_clause", F::Condition),
];

pub(super) const TYPE_NAMES: &str =
    "identifier qualified_name alias_qualified_name generic_name predefined_type implicit_type";

const TYPE: Roles = &[
    ("type:", F::Type),
    ("name:", F::Name),
    ("cases:", F::Base),
    ("body: extension_body", F::Item),
];
const METHOD: Roles = &[
    ("type: returns:", F::Type),
    ("name:", F::Name),
    ("implicit_parameter", F::Parameter),
    ("constructor_initializer", F::Init),
    ("body: block", F::Body),
];
const VARIABLE: Roles = &[
    ("type:", F::Type),
    ("name: discard parenthesized_variable_designation", F::Name),
    ("_", F::Value),
];
const VALUE: Roles = &[("_", F::Value)];
const ITEMS: Roles = &[("_", F::Item)];
const SIDES: Roles = &[("_", F::Left), ("_", F::Right)];
const ARMS: Roles =
    &[("condition:", F::Condition), ("consequence:", F::Then), ("alternative:", F::Else)];
const LOOP: Roles = &[
    ("initializer:", F::Init),
    ("condition:", F::Condition),
    ("update:", F::Update),
    ("body:", F::Body),
];

#[rustfmt::skip]
pub(super) const FORMS: &[(&str, Form)] = &[
    ("comment documentation_comment shebang_directive ignored_directive preproc_invalid", Comment),
    ("preproc_if preproc_endif preproc_define preproc_undef preproc_region preproc_endregion", Comment),
    ("preproc_line preproc_pragma preproc_nullable preproc_error preproc_warning", Comment),
    ("preproc_else attribute_target_specifier explicit_interface_specifier constructor_constraint", Skip),
    ("compilation_unit global_statement global_attribute attribute_list declaration_list", THROUGH),
    ("extension_body enum_member_declaration_list accessor_list union_case_list base_list", THROUGH),
    ("primary_constructor_base_type type_parameter_list type_parameter_constraint", THROUGH),
    ("argument_list bracketed_argument_list attribute_argument_list type_argument_list", THROUGH),
    ("parenthesized_expression parenthesized_pattern checked_expression checked_statement", THROUGH),
    ("ref_expression unsafe_expression ref_type scoped_type array_rank_specifier generic_name", THROUGH),
    ("switch_body finally_clause catch_filter_clause empty_statement constant_pattern", THROUGH),
    ("collection_element expression_element positional_pattern_clause property_pattern_clause", THROUGH),
    ("modifier", Custom(d::modifier, &[])),

    ("using_directive", Custom(d::using, &[])),
    ("namespace_declaration file_scoped_namespace_declaration", Custom(d::namespace, &[("name:", F::Name), ("_", F::Item)])),
    ("class_declaration", Node(K::ClassDeclaration, TYPE)),
    ("struct_declaration record_declaration", Node(K::Struct, TYPE)),
    ("interface_declaration", Node(K::Trait, TYPE)),
    ("enum_declaration", Node(K::Enum, TYPE)),
    ("union_declaration", Node(K::Union, TYPE)),
    ("extension_declaration", Node(K::Impl, TYPE)),
    ("delegate_declaration", Node(K::TypeAlias, TYPE)),
    ("enum_member_declaration", Node(K::Variant, VARIABLE)),
    ("method_declaration constructor_declaration destructor_declaration", Node(K::MethodDefinition, METHOD)),
    ("operator_declaration conversion_operator_declaration", Node(K::MethodDefinition, METHOD)),
    ("local_function_statement", Node(K::FunctionDeclaration, METHOD)),
    ("lambda_expression anonymous_method_expression", Node(K::Lambda, METHOD)),
    ("constructor_initializer", Node(K::CallExpression, &[("_", F::Callee)])),
    ("property_declaration indexer_declaration event_declaration", Node(K::AccessorProperty, &[
        ("type:", F::Type), ("name:", F::Name), ("accessors: arrow_expression_clause", F::Item), ("value:", F::Value),
    ])),
    ("accessor_declaration", Custom(d::accessor, &[("body:", F::Body)])),
    ("arrow_expression_clause", Custom(d::arrow, &[("_", F::Body)])),
    ("parameter_list bracketed_parameter_list", Custom(d::parameters, &[])),
    ("parameter receiver_parameter", Node(K::Parameter, VARIABLE)),
    ("type_parameter", Node(K::TypeParameter, VARIABLE)),
    ("type_parameter_constraints_clause", Node(K::WherePredicate, &[("_", F::Type), ("_", F::Base)])),
    ("field_declaration event_field_declaration", Custom(d::fields, &[])),
    ("local_declaration_statement variable_declaration", Custom(d::variables, &[])),
    ("variable_declarator", Inline(&[("name:", F::Name), ("bracketed_argument_list", F::Argument), ("_", F::Value)])),
    ("declaration_expression", Node(K::VariableDeclarator, VARIABLE)),
    ("attribute", Custom(attribute, &[])),

    ("block", Node(K::BlockStatement, ITEMS)),
    ("unsafe_statement", Custom(e::unsafe_block, &[("_", SAME)])),
    ("expression_statement", Node(K::ExpressionStatement, VALUE)),
    ("return_statement", Node(K::ReturnStatement, VALUE)),
    ("throw_statement throw_expression", Node(K::ThrowStatement, VALUE)),
    ("yield_statement", Node(K::YieldExpression, VALUE)),
    ("break_statement", Node(K::BreakStatement, &[("_", F::Label)])),
    ("continue_statement", Node(K::ContinueStatement, &[("_", F::Label)])),
    ("goto_statement", Node(K::GotoStatement, &[("_", F::Label)])),
    ("labeled_statement", Node(K::LabeledStatement, &[("_", F::Label), ("_", F::Body)])),
    ("lock_statement", Node(K::LockStatement, &[("_", F::Value), ("_", F::Body)])),
    ("using_statement fixed_statement", Node(K::WithStatement, &[("_", F::Item), ("_", F::Body)])),
    ("if_statement", Node(K::IfStatement, ARMS)),
    ("for_statement", Node(K::ForStatement, LOOP)),
    ("while_statement", Node(K::WhileStatement, LOOP)),
    ("do_statement", Node(K::DoWhileStatement, LOOP)),
    ("foreach_statement", Custom(d::for_each, &[("right:", F::Right), ("body:", F::Body)])),
    ("switch_statement", Node(K::SwitchStatement, &[("value:", F::Value), ("body:", F::Case)])),
    ("switch_section", Custom(e::section, &[])),
    ("switch_expression", Node(K::MatchExpression, &[("_", F::Value), ("_", F::Case)])),
    ("switch_expression_arm", Node(K::MatchArm, &[("_", F::Pattern), ("_", F::Body)])),
    ("when_clause", Node(K::Guard, &[("_", F::Condition)])),
    ("try_statement", Node(K::TryStatement, &[("body:", F::Body), ("catch_clause", F::Catch), ("finally_clause", F::Finally)])),
    ("catch_clause", Node(K::CatchClause, &[
        ("catch_declaration", F::Name), ("catch_filter_clause", F::Condition), ("body:", F::Body),
    ])),
    ("catch_declaration", Inline(VARIABLE)),

    ("identifier", Custom(e::identifier, &[])),
    ("implicit_parameter predefined_type implicit_type", Word(K::Identifier)),
    ("'this'", Word(K::ThisExpression)),
    ("'base'", Word(K::Super)),
    ("boolean_literal", Literal(Class::Boolean)),
    ("null_literal", Literal(Class::Null)),
    ("integer_literal real_literal", Custom(|r, field, node| r.number(field, node, false), &[])),
    ("string_literal character_literal verbatim_string_literal raw_string_literal", Custom(strings::plain, &[])),
    ("interpolated_string_expression", Custom(strings::interpolated, &[])),
    ("invocation_expression", Node(K::CallExpression, &[("function:", F::Callee)])),
    ("object_creation_expression implicit_object_creation_expression", Node(K::NewExpression, &[
        ("type:", F::Callee), ("initializer_expression", F::Value),
    ])),
    ("argument attribute_argument", Custom(e::argument, &[("name:", F::Key), ("_", F::Value)])),
    ("member_access_expression qualified_name alias_qualified_name member_binding_expression", Custom(e::member, &[])),
    ("element_access_expression", Custom(index, &[("expression:", F::Object), ("subscript:", F::Property)])),
    ("element_binding_expression", Custom(e::element_binding, &[("_", F::Property)])),
    ("conditional_access_expression", Custom(e::conditional_access, &[])),
    ("assignment_expression", Node(K::AssignmentExpression, SIDES)),
    ("binary_expression is_pattern_expression is_expression and_pattern or_pattern", Node(K::BinaryExpression, SIDES)),
    ("prefix_unary_expression postfix_unary_expression", Custom(e::unary, VALUE)),
    ("typeof_expression sizeof_expression default_expression", Node(K::UnaryExpression, VALUE)),
    ("negated_pattern relational_pattern", Node(K::UnaryExpression, VALUE)),
    ("conditional_expression", Node(K::ConditionalExpression, ARMS)),
    ("cast_expression", Node(K::Cast, &[("type:", F::Type), ("value:", F::Value)])),
    ("as_expression", Node(K::TSAsExpression, &[("left:", F::Value), ("right:", F::Type)])),
    ("await_expression", Node(K::AwaitExpression, VALUE)),
    ("range_expression", Node(K::RangeExpression, ITEMS)),
    ("tuple_expression", Node(K::TupleExpression, ITEMS)),
    ("collection_expression", Node(K::ArrayExpression, ITEMS)),
    ("spread_element", Node(K::SpreadElement, VALUE)),
    ("array_creation_expression implicit_array_creation_expression stackalloc_expression", Node(K::ArrayExpression, &[
        ("type:", F::Type), ("_", F::Item),
    ])),
    ("initializer_expression", Custom(e::initializer, ITEMS)),
    ("anonymous_object_creation_expression", Custom(e::anonymous_object, &[])),
    ("with_expression", Node(K::ObjectExpression, &[("_", F::Value), ("_", F::Item)])),
    ("with_initializer", Node(K::Property, &[("_", F::Key), ("_", F::Value)])),

    ("discard", Custom(wildcard, &[])),
    ("declaration_pattern var_pattern type_pattern", Node(K::NamedPattern, VARIABLE)),
    ("recursive_pattern list_pattern", Node(K::StructPattern, &[("type:", F::Type), ("name:", F::Name), ("_", F::Item)])),
    ("subpattern", Custom(e::subpattern, &[("_", F::Key), ("_", F::Value)])),
    ("parenthesized_variable_designation", Node(K::TuplePattern, ITEMS)),
    ("nullable_type", Custom(d::nullable, &[("_", SAME)])),
    ("array_type", Node(K::ArrayType, &[("type:", F::Type), ("rank:", F::Value)])),
    ("pointer_type", Node(K::PointerType, &[("type:", F::Type)])),
    ("tuple_type", Node(K::TupleType, ITEMS)),
    ("tuple_element", Inline(&[("type:", SAME)])),
];
