//! Broken and outsized files give a sound tree or a clear refusal.

use lmp_tree::{Limit, NodeId, ParseError};

use crate::try_parse;

/// Parses and drops a tree on a thread with next to no stack.
fn on_small_stack(path: &'static str, text: String) -> Result<(), ParseError> {
    let work =
        move || try_parse(path, &text).map(|tree| tree.write_shape(0, true, &mut Vec::new()));
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap()
}

#[test]
#[rustfmt::skip]
fn nesting_is_read_up_to_its_limit() {
    use Limit::{BracketDepth as Brackets, TreeDepth as Depth};
    for (path, [prefix, before, middle, after, suffix], limit) in [
        ("a.go", ["package p\nvar a = ", "(", "a", ")", "\n"], Brackets),
        ("a.go", ["package p\nvar a = a", "", "", "+a", "\n"], Depth),
        ("A.java", ["class A { int a = ", "f(", "a", ")", "; }"], Brackets),
        ("A.java", ["class A { int a = a", "", "", ".b()", "; }"], Depth),
        ("A.cs", ["", "{", "", "}", ""], Brackets),
        ("A.cs", ["x = a", "", "", "?.b", ";"], Depth),
        ("a.sh", ["echo ", "$(a ", "b", ")", ""], Brackets),
        ("a.sh", ["a", "", "", " && a", ""], Depth),
        ("a.sh", ["if a; then b\n", "elif a; then b\n", "", "", "fi"], Depth),
        ("a.sql", ["SELECT ", "(", "1", ")", ""], Brackets),
    ] {
        let nest = |depth| [prefix, &before.repeat(depth), middle, &after.repeat(depth), suffix].concat();
        let (within, past) = if limit == Brackets { (990, 1_010) } else { (10_000, 51_000) };
        assert_eq!(on_small_stack(path, nest(within)), Ok(()), "{path} {before}{after}");
        assert_eq!(on_small_stack(path, nest(past)), Err(limit.into()), "{path} {before}{after}");
    }
}

#[test]
fn the_parser_stops_at_its_budget_and_the_next_file_is_unharmed() {
    let junk = "package p\n".to_owned() + &"/* ".repeat(1_000_000);
    assert_eq!(try_parse("a.go", &junk).err(), Some(Limit::Steps.into()));
    assert_eq!(try_parse("a.go", "package p\n").unwrap().len(), 2);
}

#[test]
fn any_cut_of_a_file_gives_a_tree_whose_spans_nest() {
    #[rustfmt::skip]
    let samples = [
        ("a.go", "package p\nimport (\"é/b\"; _ `c`)\ntype T[K any] struct{ a, b []int `é` }\nfunc (t T) f(x ...int) (e error) { for i, _ := range m[1:] { go g(T{a: 'é'}, \"\\u00e9\") } }\n"),
        ("A.java", "package a; import static b.*; @A(b = {1}) record R<T>(int a) { int b = 1, c; R { try (var x = f()) { s = \"\"\"\n é\\\n\"\"\"; } catch (E e) { g(A::new, x instanceof T t); } } }"),
        ("A.cs", "using X = A.B<T>;\n#if é\nclass A { int? P => a?.b[1]!; \n#else\n[B] void F(params int[] a) { x = $@\"é{{{a:N}\" + \"\"\"\n é\n \"\"\" + new { A = @b }; }\n#endif\n}"),
        ("a.sh", "@test \"é\" {\n a | b > f && c \"é$x\\\"\" $'\\é' ${y:-é}\n}\ncat <<E | d\né $(e)\nE\ncase é in *) local a=1;; esac"),
        ("a.sql", "DELIMITER é\nDO $é$ $a$ (é'é\\' [é] \"é\" /*!1 {{é}} `é` $a$;\nCOPY a FROM stdin;\né\n\\.\n)"),
    ];
    for (path, code) in samples {
        for (cut, _) in code.char_indices() {
            for part in [&code[..cut], &code[cut..]] {
                let tree = try_parse(path, part).unwrap_or_else(|error| panic!("{error}: {part}"));
                for id in 0..tree.len() as NodeId {
                    let (node, span) = (tree.node(id), tree.span(id));
                    assert!(part.get(span.range()).is_some(), "{:?} in {part}", node.kind());
                    assert!(tree.span(node.parent).contains(span), "{part}");
                    tree.resolve(id);
                }
            }
        }
    }
}
