use lmp_tree::{Class as C, Flags};

use super::{check, flagged, read, targets};

#[test]
#[rustfmt::skip]
fn statements_and_expressions() {
    check("a.go", "package p\nfunc f() {\n…\n}\n", &[
        ("v, _ := a.g(1, xs...)", C::Statement, "Statement::=(Binding(Name=Pattern(v Pattern) Value=Call:g(Callee=Member:g(Object=a Property=g) Argument=1 Argument=Spread(Value=xs))))"),
        ("_ = g()", C::Statement, "Statement(Value=Assignment:=(Left=Pattern Right=Call:g(Callee=g)))"),
        ("if err := g(); err != nil { return nil, err }", C::Branch, "Branch(Init=Statement::=(Binding:err(Name=err Value=Call:g(Callee=g))) Condition=Binary:!=(Left=err Right=Null) Then=Block(Return(Value=Array(Null err))))"),
        ("for i := range xs {}", C::Loop, "Loop(Left=i Right=xs Body=Block)"),
        ("for ok {}", C::Loop, "Loop(Condition=ok Body=Block)"),
        ("switch a { case 1, 2: b++; default: }", C::Switch, "Switch(Value=a Case=Case(Pattern=1 Pattern=2 Body=Statement(Value=Unary:++(Value=b))) Case=Case)"),
        ("c := &tls.Config{Skip: true}", C::Object, "Object:Config(Type=<Config> Pair:Skip(Key=Skip Value=true))"),
        ("c := []T{{1}, {A: 2}}", C::Array, "Array(Type=Type(Type=<T>) Array(1) Object(Pair:A(Key=A Value=2)))"),
        ("v := parse[int](s)", C::Call, "Call:parse(Callee=parse TypeArgument=<int> Argument=s)"),
        ("g(\"a\\t\\u00e9\\x41\\101\", `a\\t`, 0o17, 017, 1e3, m[\"k\"])", C::Call, "Call:g(Callee=g Argument=\"a\\téAA\" Argument=\"a\\\\t\" Argument=15 Argument=15 Argument=1000 Argument=Member:k(Object=m Property=\"k\"))"),
        ("p := new(\"a\"); q := new([]int)", C::Call, "Call:new(Callee=new Argument=\"a\")"),
        ("g := func() {}", C::Function, "Function:g(Body=Block)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn declarations() {
    check("a.go", "package p\n…\n", &[
        ("func (s *S) Get(a, b int, r ...T) (n int, err error) {}", C::Function, "Function:Get(Parameter=Parameter:s(Name=s Type=Type(Type=<S>)) Name=Get Parameter=Parameter:a(Name=a) Parameter=Parameter:b(Name=b Type=<int>) Parameter=Parameter:r(Name=r Type=<T>) Type=Type(Parameter:n(Name=n Type=<int>) Parameter:err(Name=err Type=<error>)) Body=Block)"),
        ("type S struct { io.Reader; Name string `json:\"n\"` }", C::Definition, "Definition:S(Name=S Base=<Reader> Binding:Name(Name=Name Type=<string> Label=\"json:\\\"n\\\"\"))"),
        ("type I interface { Close() error }", C::Definition, "Definition:I(Name=I Signature:Close(Name=Close Type=<error>))"),
        ("import \"net/http\"", C::Import, "Import:net/http(Name=http)"),
    ]);
    let tree = read("a.go", "package p\nconst Max, min = 1, 0\nvar Seen, x int\nvar Log T\nfunc Get() { var Local int }\nfunc put() {}\n");
    assert_eq!(flagged(&tree, C::Function, Flags::EXPORTED), ["Get"]);
    assert_eq!(flagged(&tree, C::Binding, Flags::EXPORTED), ["Log"]);
}

#[test]
fn names_follow_imports_aliases_and_scopes() {
    let code = r#"package p
import (
    "os/exec"
    r "math/rand/v2"
    "gopkg.in/yaml.v3"
    "github.com/mattn/go-sqlite3"
    "github.com/jackc/pgx/v5"
)
var run = exec.Command
type T struct { yaml int; a [len(s)]int }
func (T) println() {}
func f() {
    run(s); r.Int(s); yaml.Load(s); sqlite3.Open(s); pgx.Connect(s); println(s)
    if yaml := yaml.New(s); ok { yaml.Load(s) }
    yaml.Load(s)
    for _, exec := range exec.All(s) { exec.Command(s) }
}
"#;
    let expected = [
        "Global len",
        "Imported os/exec.Command",
        "Imported math/rand/v2.Int",
        "Imported gopkg.in/yaml.v3.Load",
        "Imported github.com/mattn/go-sqlite3.Open",
        "Imported github.com/jackc/pgx/v5.Connect",
        "Global println",
        "Imported gopkg.in/yaml.v3.New",
        "Local yaml.Load",
        "Imported gopkg.in/yaml.v3.Load",
        "Imported os/exec.All",
        "Local exec.Command",
    ];
    assert_eq!(targets(&read("a.go", code)), expected);
}
