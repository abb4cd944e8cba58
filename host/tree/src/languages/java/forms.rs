//! What each construct of the grammar becomes.

use super::irregular as i;
use crate::languages::sitter::Form::{Comment, Custom, Flag, Inline, Literal, Node, Skip, Word};
use crate::languages::sitter::{Form, Roles, SAME, THROUGH, attribute, index, wildcard};
use crate::{Class, Field as F, Flags, Kind as K};

pub(super) const EVERYWHERE: Roles = &[
    ("modifiers annotation marker_annotation", F::Attribute),
    ("type_parameters", F::TypeParameter),
    ("type_arguments", F::TypeArgument),
];

pub(super) const TYPE_NAMES: &str = "type_identifier scoped_type_identifier generic_type \
    integral_type floating_point_type boolean_type void_type";

const TYPE: Roles = &[
    ("name:", F::Name),
    ("superclass super_interfaces extends_interfaces", F::Base),
    ("parameters:", F::Parameter),
    ("body:", F::Item),
];
const METHOD: Roles = &[
    ("type:", F::Type),
    ("name:", F::Name),
    ("parameters:", F::Parameter),
    ("throws", F::Cause),
    ("value:", F::Value),
    ("body:", F::Body),
];
const VARIABLE: Roles = &[("type:", F::Type), ("name:", F::Name), ("value:", F::Value)];
const VALUE: Roles = &[("_", F::Value)];
const ITEMS: Roles = &[("annotation marker_annotation _", F::Item)];
const SIDES: Roles = &[("left:", F::Left), ("right:", F::Right)];
const MEMBER: Roles = &[("_", F::Object), ("_", F::Property)];
const ARMS: Roles =
    &[("condition:", F::Condition), ("consequence:", F::Then), ("alternative:", F::Else)];
const LOOP: Roles =
    &[("init:", F::Init), ("condition:", F::Condition), ("update:", F::Update), ("body:", F::Body)];

#[rustfmt::skip]
pub(super) const FORMS: &[(&str, Form)] = &[
    ("line_comment block_comment", Comment),
    ("dimensions permits asterisk", Skip),
    ("program modifiers parenthesized_expression argument_list", THROUGH),
    ("static_initializer", Inline(&[("block", SAME)])),
    ("interface_body enum_body enum_body_declarations annotation_type_body", THROUGH),
    ("superclass super_interfaces extends_interfaces type_list throws type_bound", THROUGH),
    ("formal_parameters inferred_parameters type_parameters type_arguments generic_type", THROUGH),
    ("resource_specification catch_type finally_clause switch_block pattern", THROUGH),
    ("record_pattern_body annotated_type dimensions_expr", THROUGH),
    ("'public' 'protected'", Flag(Flags::EXPORTED)),
    ("'static'", Flag(Flags::STATIC)),
    ("'final'", Flag(Flags::CONSTANT)),

    ("package_declaration", Custom(i::package, &[])),
    ("import_declaration", Custom(i::import, &[])),
    ("class_declaration", Node(K::ClassDeclaration, TYPE)),
    ("interface_declaration annotation_type_declaration", Node(K::Trait, TYPE)),
    ("enum_declaration", Node(K::Enum, TYPE)),
    ("record_declaration", Node(K::Struct, TYPE)),
    ("class_body", Custom(i::class_body, &[("_", F::Item)])),
    ("enum_constant", Node(K::Variant, &[("name:", F::Name), ("arguments:", F::Argument), ("body:", F::Body)])),
    ("method_declaration annotation_type_element_declaration", Node(K::MethodDefinition, METHOD)),
    ("constructor_declaration compact_constructor_declaration", Node(K::MethodDefinition, METHOD)),
    ("lambda_expression", Node(K::Lambda, METHOD)),
    ("formal_parameter", Node(K::Parameter, VARIABLE)),
    ("spread_parameter receiver_parameter", Custom(i::special_parameter, &[
        ("variable_declarator this identifier", F::Name), ("_", F::Type),
    ])),
    ("type_parameter", Node(K::TypeParameter, &[("type_bound", F::Base), ("_", F::Name)])),
    ("field_declaration constant_declaration", Custom(|r, _, node| r.declarators(K::PropertyDefinition, node, node), &[])),
    ("local_variable_declaration", Custom(i::variables, &[])),
    ("variable_declarator", Inline(VARIABLE)),
    ("annotation marker_annotation", Custom(attribute, &[])),
    ("annotation_argument_list", Inline(&[("annotation marker_annotation _", SAME)])),
    ("element_value_pair", Node(K::KeywordArgument, &[("key:", F::Key), ("value:", F::Value)])),
    ("element_value_array_initializer", Node(K::ArrayExpression, ITEMS)),

    ("block constructor_body", Node(K::BlockStatement, ITEMS)),
    ("expression_statement", Node(K::ExpressionStatement, VALUE)),
    ("explicit_constructor_invocation", Custom(i::constructor_call, &[
        ("object:", F::Object), ("constructor:", F::Callee), ("arguments:", F::Argument),
    ])),
    ("return_statement", Node(K::ReturnStatement, VALUE)),
    ("throw_statement", Node(K::ThrowStatement, VALUE)),
    ("yield_statement", Node(K::BreakStatement, VALUE)),
    ("break_statement", Node(K::BreakStatement, &[("_", F::Label)])),
    ("continue_statement", Node(K::ContinueStatement, &[("_", F::Label)])),
    ("labeled_statement", Node(K::LabeledStatement, &[("_", F::Label), ("_", F::Body)])),
    ("assert_statement", Node(K::Assert, &[("_", F::Condition), ("_", F::Value)])),
    ("synchronized_statement", Node(K::LockStatement, &[("body:", F::Body), ("_", F::Value)])),
    ("if_statement", Node(K::IfStatement, ARMS)),
    ("for_statement", Node(K::ForStatement, LOOP)),
    ("while_statement", Node(K::WhileStatement, LOOP)),
    ("do_statement", Node(K::DoWhileStatement, LOOP)),
    ("enhanced_for_statement", Custom(i::for_each, &[("type:", F::Type), ("name:", F::Name)])),
    ("switch_expression", Node(K::SwitchStatement, &[("condition:", F::Value), ("body:", F::Case)])),
    ("switch_block_statement_group switch_rule", Node(K::SwitchCase, &[("switch_label", F::Pattern), ("_", F::Body)])),
    ("switch_label", Inline(&[("guard", F::Condition), ("_", SAME)])),
    ("guard", Node(K::Guard, &[("_", F::Condition)])),
    ("try_statement try_with_resources_statement", Node(K::TryStatement, &[
        ("resources:", F::Init), ("body:", F::Body), ("catch_clause", F::Catch), ("finally_clause", F::Finally),
    ])),
    ("resource", Node(K::VariableDeclarator, &[("type:", F::Type), ("name:", F::Name), ("_", F::Value)])),
    ("catch_clause", Node(K::CatchClause, &[("body:", F::Body), ("_", F::Name)])),
    ("catch_formal_parameter", Inline(&[("catch_type", F::Type), ("name:", F::Name)])),

    ("identifier type_identifier integral_type floating_point_type boolean_type void_type", Word(K::Identifier)),
    ("this", Word(K::ThisExpression)),
    ("super", Word(K::Super)),
    ("true false", Literal(Class::Boolean)),
    ("null_literal", Literal(Class::Null)),
    ("decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal \
      decimal_floating_point_literal hex_floating_point_literal", Custom(|r, field, node| r.number(field, node, true), &[])),
    ("string_literal character_literal", Custom(i::string, &[])),
    ("method_invocation", Custom(i::call, &[("arguments:", F::Argument)])),
    ("object_creation_expression", Node(K::NewExpression, &[
        ("type:", F::Callee), ("arguments:", F::Argument), ("class_body", F::Body), ("_", F::Object),
    ])),
    ("field_access", Node(K::MemberExpression, &[("object:", F::Object), ("field:", F::Property)])),
    ("scoped_identifier scoped_type_identifier", Node(K::MemberExpression, MEMBER)),
    ("class_literal method_reference", Custom(i::member_by_keyword, MEMBER)),
    ("array_access", Custom(index, MEMBER)),
    ("assignment_expression", Node(K::AssignmentExpression, SIDES)),
    ("binary_expression", Node(K::BinaryExpression, SIDES)),
    ("instanceof_expression", Custom(i::instance_of, &[("right:", F::Type), ("name:", F::Name), ("pattern:", F::Item)])),
    ("unary_expression", Node(K::UnaryExpression, VALUE)),
    ("update_expression", Node(K::UpdateExpression, VALUE)),
    ("ternary_expression", Node(K::ConditionalExpression, ARMS)),
    ("cast_expression", Node(K::Cast, &[("type:", F::Type), ("value:", F::Value)])),
    ("array_creation_expression", Node(K::ArrayExpression, &[
        ("type:", F::Type), ("dimensions:", F::Argument), ("value:", F::Item),
    ])),
    ("array_initializer", Custom(i::array, ITEMS)),

    ("underscore_pattern", Custom(wildcard, &[])),
    ("type_pattern record_pattern_component", Node(K::NamedPattern, &[("identifier underscore_pattern", F::Name), ("_", F::Type)])),
    ("record_pattern", Node(K::StructPattern, &[("record_pattern_body", F::Item), ("_", F::Type)])),
    ("array_type", Node(K::ArrayType, &[("element:", F::Type)])),
    ("wildcard", Node(K::InferredType, &[("super", F::Label), ("_", F::Base)])),
];
