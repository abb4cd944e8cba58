use lmp_tree::{Class as C, Flags};

use super::{check, flagged, read, targets};
use crate::{comments, parse, values};

#[test]
#[rustfmt::skip]
fn statements_and_expressions() {
    check("A.cs", "class A { void F() { … } }", &[
        ("a.G<T>(1m, k: out b);", C::Call, "Call:G(Callee=Member:G(Object=a Property=G) TypeArgument=<T> Argument=1 Argument=Pair:k(Key=k Value=b))"),
        ("a?.b.C();", C::Call, "Call:C(Callee=Member:C(Object=Member:b(Object=a Shortcut Property=b) Property=C))"),
        ("x = a?.b?[0];", C::Member, "Member:0(Object=Member:b(Object=a Shortcut Property=b) Shortcut Property=0)"),
        ("x = new Box(1) { A = true, [\"k\"] = 2 };", C::Call, "Call:Box(Callee=Box Argument=1 Value=Object(Pair:A(Key=A Value=true) Pair:k(Key=\"k\" Value=2)))"),
        ("x = new { A = 1, b };", C::Object, "Object(Pair:A(Key=A Value=1) b)"),
        ("x = $\"a{{{b,3:N}\\n\";", C::Template, "Template(\"a{\" b \"\\n\")"),
        ("G(@\"a\"\"\\b\", \"\"\"\n  c\n   d\n  \"\"\", $\"e\", \"f\"u8);", C::Call, "Call:G(Callee=G Argument=\"a\\\"\\\\b\" Argument=\"c\\n d\" Argument=\"e\" Argument=\"f\")"),
        ("try {} catch (E e) when (ok) { throw; } catch {}", C::Try, "Try(Body=Block Catch=Catch:e(Type=<E> Name=e Condition=ok Body=Block(Throw)) Catch=Catch(Body=Block))"),
        ("switch (a) { case 1: break; default: return; }", C::Switch, "Switch(Value=a Case=Case(Pattern=1 Body=Jump) Case=Case(Body=Return))"),
        ("x = a switch { 1 when b => c, _ => d! };", C::Switch, "Switch(Value=a Case=Case(Pattern=1 Condition=Conditional(Condition=b) Body=c) Case=Case(Pattern=Pattern Body=Cast(Value=d)))"),
        ("using (var r = G()) {}", C::With, "With(Statement(Binding:r(Type=<var> Name=r Value=Call:G(Callee=G))) Body=Block)"),
        ("_ = a ?? b;", C::Assignment, "Assignment:=(Left=Pattern Right=Logical:??(Left=a Right=b))"),
    ]);
}

#[test]
#[rustfmt::skip]
fn declarations() {
    check("A.cs", "namespace N; class A { … }", &[
        ("[Fact(Skip = \"x\")] void F(int a = 1, params T[] all) => G();", C::Function, "Function:F(Attribute=Attribute:Fact(Value=Call:Fact(Callee=Fact Argument=Pair:Skip(Key=Skip Value=\"x\"))) Type=<void> Name=F Parameter=Parameter:a(Type=<int> Name=a Value=1) Parameter=Parameter:all(Type=Type(Type=<T>) Name=all) Body=Call:G(Callee=G))"),
        ("int? P { get => a; set; } = 1;", C::Binding, "Binding:P(Type=<int> Name=P Function:get(Body=a) Signature:set Value=1)"),
        ("int P => a;", C::Binding, "Binding:P(Type=<int> Name=P Function:get(Body=a))"),
    ]);
    let tree = read("A.cs", "class A { async Task F() { G(() => H()); I(async x => J()); } }");
    assert_eq!(flagged(&tree, C::Call, Flags::IN_ASYNC), ["G", "I", "J"]);
    let tree = read("A.cs", "class A { void Help() {} [Fact] void F() {} } class B { void G() {} }");
    assert_eq!(flagged(&tree, C::Function, Flags::TEST), ["Help", "F"]);
}

#[test]
fn directives_are_comments_and_every_branch_is_read() {
    let code = "#pragma warning disable CS1 // why\n#if A\nOne();\n#elif B\nTwo();\n#else\nThree();\n#endif\n";
    let tree = read("A.cs", code);
    assert_eq!(values(&tree, C::Call), ["One", "Two", "Three"]);
    let expected = ["#pragma warning disable CS1 // why", "#if A", "#elif B", "#else", "#endif"];
    assert_eq!(comments(&tree), expected);

    let halves = "class A {\n#if A\nvoid F(int a) {\n#else\nvoid F() {\n#endif\nG(); } }\n";
    let tree = parse("A.cs", halves);
    assert_eq!(values(&tree, C::Call), ["G"]);
    assert!(tree.unread().is_some_and(|note| note.contains("line 4")), "{:?}", tree.unread());
}

#[test]
fn names_follow_aliases_and_scopes() {
    let code = "using P = System.Diagnostics.Process; using System;
        class A { void F(T Console) { P.Start(s); global::System.Console.Write(s); Console.Write(s); }
                  void G() { Console.Write(s); F(s); } }";
    let expected = [
        "Imported System.Diagnostics.Process.Start",
        "Global System.Console.Write",
        "Local Console.Write",
        "Global Console.Write",
        "Local F",
    ];
    assert_eq!(targets(&read("A.cs", code)), expected);
}
