use lmp_tree::{Class as C, Flags, Language, Origin, classify_with};

use super::{check, flagged, read};
use crate::nodes;

#[test]
#[rustfmt::skip]
fn commands_and_words() {
    check("a.sh", "…\n", &[
        ("A=1 rm -f \"$d/x $y\" a${b}'c' 2>/dev/null", C::Call, "Call:rm(Init=Assignment:=(Left=A Right=1) Callee=rm Argument=\"-f\" Argument=Template(d \"/x \" y) Argument=Template(\"a\" b \"c\") Attribute=Redirect2>(Value=\"/dev/null\"))"),
        ("a | b | c > f || true", C::Statement, "Statement(Value=Logical:||(Left=Binary:|(Left=Binary:|(Left=Call:a(Callee=a) Right=Call:b(Callee=b)) Right=Call:c(Callee=c Attribute=Redirect>(Value=\"f\"))) Right=Call:true(Callee=true)))"),
        ("\\e'va'l $x ${y:-z} \"$(ls)\"", C::Call, "Call:eval(Callee=eval Argument=x Argument=Expansion:-(Left=y Right=\"z\") Argument=Template(Substitution(Statement(Value=Call:ls(Callee=ls)))))"),
        ("$run 0", C::Call, "Call(Callee=Template(run) Argument=0)"),
        ("cat <<E\nhi $x.\nE", C::Template, "Template(\"hi \" x \".\\n\")"),
        ("if a; then b; elif c; then d; else e; fi", C::Branch, "Branch(Condition=Call:a(Callee=a) Then=Block(Statement(Value=Call:b(Callee=b))) Else=Branch(Condition=Call:c(Callee=c) Then=Block(Statement(Value=Call:d(Callee=d))) Else=Block(Statement(Value=Call:e(Callee=e)))))"),
        ("case $x in a|b) ;; *) ;; esac", C::Switch, "Switch(Value=x Case=Case(Pattern=\"a\" Pattern=\"b\") Case=Case(Pattern=Pattern))"),
        ("for file do :; done", C::Loop, "Loop(Left=file Body=Block(Statement(Value=Call::(Callee=:))))"),
        ("local -r x=1 y", C::Statement, "Statement:local(Argument=\"-r\" Binding:x(Name=x Value=1) Binding:y(Name=y))"),
        ("[ -f $x ]", C::Call, "Call:[(Callee=[ Argument=Unary:-f(Value=x))"),
    ]);
}

#[test]
fn a_bats_test_is_a_function_named_by_its_title() {
    let tree =
        read("a.sh", "help() { :; }\n@test \"adds ${n} é\" {\n  skip\n}\n@test 'b' { run c; }\n");
    assert_eq!(flagged(&tree, C::Function, Flags::TEST), ["adds ${n} é", "b"]);
    assert_eq!(flagged(&tree, C::Call, Flags::TEST), ["skip", "run"]);
}

#[test]
fn a_function_hides_a_command_and_a_variable_does_not() {
    let tree = read("a.sh", "rm() { local ls; ls; }\nrm\n");
    let origins: Vec<Origin> =
        nodes(&tree, C::Call).iter().map(|&id| tree.resolve(id).origin).collect();
    assert_eq!(origins, [Origin::Global, Origin::Local]);
}

#[test]
fn a_shebang_makes_a_script() {
    for first in ["#!/bin/sh\n", "#!/usr/bin/env bash\n", "#!/usr/bin/env bats\n"] {
        assert_eq!(classify_with("bin/run", first.as_bytes()).language, Language::Shell);
    }
}
