use lmp_tree::{Class as C, Flags};

use super::{check, flagged, read, targets};

#[test]
#[rustfmt::skip]
fn statements_and_expressions() {
    check("A.java", "class A { void f() { … } }", &[
        ("final int a = 1, b;", C::Statement, "Statement(Binding:a(Type=<int> Name=a Value=1) Binding:b(Name=b))"),
        ("a.<T>g(1L).h();", C::Call, "Call:h(Callee=Member:h(Object=Call:g(Callee=Member:g(Object=a Property=g) TypeArgument=<T> Argument=1) Property=h))"),
        ("x = new a.Box<T>(1) { int n; };", C::Call, "Call:Box(Callee=Member:Box(Object=a Property=Box) TypeArgument=<T> Argument=1 Body=Definition(Binding:n(Type=<int> Name=n)))"),
        ("try (R r = g()) {} catch (A | B e) { throw e; } finally {}", C::Try, "Try(Init=Binding:r(Type=<R> Name=r Value=Call:g(Callee=g)) Body=Block Catch=Catch:e(Type=<A> Type=<B> Name=e Body=Block(Throw(Value=e))) Finally=Block)"),
        ("switch (a) { case B b when c -> {} default -> {} }", C::Switch, "Switch(Value=a Case=Case(Pattern=Pattern:b(Type=<B> Name=b) Condition=Conditional(Condition=c) Body=Block) Case=Case(Body=Block))"),
        ("g(x -> x, A.class, A::new);", C::Call, "Call:g(Callee=g Argument=Function(Parameter=Parameter:x(Name=x) Body=x) Argument=Member:class(Object=A Property=class) Argument=Member:new(Object=A Property=new))"),
        ("g(new int[] {0x1F, 0b11});", C::Array, "Array(Type=<int> 31 3)"),
        ("assert a : \"\\ud83d\\ude00\";", C::Assert, "Assert(Condition=a Value=\"😀\")"),
        ("s = \"\"\"\n    a\n      b \\\n    c\"\"\";", C::String, "\"a\\n  b c\""),
    ]);
}

#[test]
#[rustfmt::skip]
fn declarations() {
    check("A.java", "…", &[
        ("@A({\"x\"}) @B(k = false) class C extends D implements E {}", C::Definition, "Definition:C(Attribute=Attribute:A(Value=Call:A(Callee=A Argument=Array(\"x\"))) Attribute=Attribute:B(Value=Call:B(Callee=B Argument=Pair:k(Key=k Value=false))) Name=C Base=<D> Base=<E>)"),
        ("interface I { int f(T... all) throws E; }", C::Signature, "Signature:f(Type=<int> Name=f Parameter=Parameter:all(Type=<T> Name=all) Cause=<E>)"),
        ("import static a.B.*;", C::Import, "Import:a.B.*"),
        ("class C { @X List<T> a = b; }", C::Binding, "Binding:a(Attribute=Attribute:X(Value=X) Type=Type:List(Name=List TypeArgument=<T>) Name=a Value=b)"),
    ]);
    let tree = read("A.java", "class A { public static final int a = 1, b = 2; int c; static {} public void f() {} void g() {} }");
    assert!(flagged(&tree, C::Definition, Flags::STATIC).is_empty());
    assert_eq!(flagged(&tree, C::Binding, Flags::CONSTANT), ["a", "b"]);
    assert_eq!(flagged(&tree, C::Function, Flags::EXPORTED), ["f"]);
    let tree = read("A.java", "class A { void help() {} @Test void f() {} } class B { void g() {} } class C extends TestCase { void h() {} }");
    assert_eq!(flagged(&tree, C::Function, Flags::TEST), ["help", "f", "h"]);
}

#[test]
fn names_follow_imports_aliases_and_scopes() {
    let code = "import a.b.Tool; import static c.D.run; import static java.lang.System.out;
        class A {
            static final PrintStream ERR = java.lang.System.err;
            void own() {}
            void f(int run) {
                Tool.use(s); new Tool(s); run(s); out.println(s); ERR.print(s); own(s); Other.g(s);
                Thing Tool = null; Tool.use(s);
            }
        }";
    let expected = [
        "Imported a.b.Tool.use",
        "Imported a.b.Tool",
        "Imported c.D.run",
        "Global System.out.println",
        "Global System.err.print",
        "Local own",
        "Global Other.g",
        "Local Tool.use",
    ];
    assert_eq!(targets(&read("A.java", code)), expected);
}
