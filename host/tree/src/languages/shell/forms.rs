//! What each construct of the grammar becomes.

use super::{commands as c, words as w};
use crate::languages::sitter::Form::{Comment, Custom, Inline, Node, Skip, Word};
use crate::languages::sitter::{Form, Roles, SAME, THROUGH, index};
use crate::{Field as F, Kind as K};

const VALUE: Roles = &[("_", F::Value)];
const SIDES: Roles = &[("_", F::Left), ("_", F::Right)];

#[rustfmt::skip]
pub(super) const FORMS: &[(&str, Form)] = &[
    ("comment", Comment),
    ("test_operator file_descriptor heredoc_start heredoc_end", Skip),
    ("parenthesized_expression translated_string", THROUGH),

    ("program", Custom(|r, field, node| c::statements(r, field, node.children()), &[])),
    ("compound_statement do_group subshell", Custom(c::block, &[])),
    ("command_substitution process_substitution", Custom(c::block, &[])),
    ("function_definition", Custom(c::function, &[("name:", F::Name), ("body:", F::Body), ("redirect:", F::Attribute)])),
    ("if_statement", Custom(c::branch, &[])),
    ("case_statement", Custom(|r, field, node| c::redirected(r, K::SwitchStatement, field, node), &[
        ("value:", F::Value), ("_", F::Case),
    ])),
    ("case_item", Custom(c::case, &[])),
    ("while_statement", Custom(|r, field, node| c::redirected(r, K::WhileStatement, field, node), &[
        ("condition:", F::Condition), ("body:", F::Body),
    ])),
    ("c_style_for_statement", Custom(|r, field, node| c::redirected(r, K::ForStatement, field, node), &[
        ("initializer:", F::Init), ("condition:", F::Condition), ("update:", F::Update), ("body:", F::Body),
    ])),
    ("for_statement", Custom(c::for_each, &[("value:", F::Item)])),

    ("command", Custom(|r, field, node| c::redirected(r, K::Command, field, node), &[
        ("variable_assignment", F::Init), ("name:", F::Callee), ("redirect:", F::Attribute), ("_", F::Argument),
    ])),
    ("test_command unset_command", Custom(c::builtin, &[("_", F::Argument)])),
    ("command_name", Custom(w::name, &[])),
    ("list", Node(K::BinaryExpression, SIDES)),
    ("pipeline", Custom(c::pipeline, &[])),
    ("negated_command", Node(K::UnaryExpression, VALUE)),
    ("redirected_statement", Custom(c::redirected_statement, &[("_", SAME)])),
    ("file_redirect herestring_redirect heredoc_redirect", Custom(c::redirect, &[
        ("redirect:", F::Attribute), ("argument:", F::Argument), ("pipeline right:", F::Item), ("_", F::Value),
    ])),
    ("variable_assignment", Node(K::AssignmentExpression, SIDES)),
    ("variable_assignments", Node(K::SequenceExpression, &[("_", F::Item)])),
    ("declaration_command", Custom(c::declaration, &[])),

    ("word regex extglob_pattern raw_string ansi_c_string string concatenation", Custom(w::word, &[])),
    ("brace_expression heredoc_body", Custom(w::word, &[])),
    ("number", Custom(w::number, &[("_", SAME)])),
    ("variable_name special_variable_name", Word(K::Identifier)),
    ("simple_expansion expansion", Custom(w::expansion, SIDES)),
    ("arithmetic_expansion", Node(K::Expansion, VALUE)),
    ("subscript", Custom(index, &[("name:", F::Object), ("index:", F::Property)])),
    ("array", Node(K::ArrayExpression, &[("_", F::Item)])),
    ("binary_expression", Node(K::BinaryExpression, SIDES)),
    ("unary_expression", Node(K::UnaryExpression, VALUE)),
    ("postfix_expression", Node(K::UpdateExpression, VALUE)),
    ("ternary_expression", Node(K::ConditionalExpression, &[
        ("condition:", F::Condition), ("consequence:", F::Then), ("alternative:", F::Else),
    ])),
    ("heredoc_content string_content", Inline(&[])),
];
