//! JSON, TOML and YAML.

use lmp_tree::{Class, Kind, NodeId, Tree};

use crate::{comments, nodes, parse, text, texts, values};

fn meaning(tree: &Tree, id: NodeId) -> String {
    let children: Vec<String> = tree.children(id).map(|child| meaning(tree, child)).collect();
    match tree.node(id).class() {
        Class::Object => format!("{{{}}}", children.join(",")),
        Class::Array | Class::File => format!("[{}]", children.join(",")),
        Class::Pair => children.join(":"),
        Class::String => format!("{:?}", tree.value(id).unwrap()),
        _ => tree.value(id).unwrap_or("null").to_owned(),
    }
}

#[test]
fn the_same_data_is_the_same_tree_in_every_format() {
    let expected = r#"[{"a":{"b":{"c":"é\n"},"d":[16,true]},"e":[{"f":"1"}]}]"#;
    for (path, text) in [
        ("a.json", r#"{"a": {"b": {"c": "\u00e9\n"}, "d": [16, true]}, "e": [{"f": "1"}]}"#),
        ("a.toml", "[a.b]\nc = \"é\\n\"\n[a]\nd = [0x10, true]\n[[e]]\nf = '1'"),
        ("a.toml", "a = { b.c = \"é\\n\", d = [1_6, true] }\ne = [{ 'f' = '1' }]"),
        ("a.yaml", "a:\n  b:\n    c: |\n      é\n  d: [0x10, True]\ne:\n- f: '1'"),
    ] {
        let tree = parse(path, text);
        assert_eq!(meaning(&tree, 0), expected, "{text}");
    }
}

#[test]
fn comments_are_those_outside_strings() {
    assert_eq!(
        comments(&parse("a.json", "// a\n[\"// b\" /* c // d */]")),
        ["// a", "/* c // d */"]
    );
    assert_eq!(
        comments(&parse("a.toml", "# a\n['#b']\nc = '''\n# d''' # e\n['#b'.f] # g")),
        ["# a", "# e", "# g"]
    );
    assert_eq!(
        comments(&parse("a.yaml", "# é\nb: c#d # e\nf: | # f\n  # g\n# h\ni: '# j' # k")),
        ["# é", "# e", "# f", "# h", "# k"]
    );
}

#[test]
fn yaml_spans_are_bytes_and_end_with_their_last_member() {
    let tree = parse("a.yaml", "é: [🦀, 'b' ] # c\nd:\n  - e\n\nf:\ng: \"h\"  \n");
    assert_eq!(texts(&tree, Class::Pair), ["é: [🦀, 'b' ]", "d:\n  - e", "f", "g: \"h\""]);
}

#[test]
fn yaml_keeps_its_documents_and_never_expands_an_alias() {
    let tree = parse("a.yaml", "on: &a [yes, ~, 1.5]\nb: *a\n---\n1: 2");
    assert_eq!(meaning(&tree, 0), r#"[{"on":["yes",null,1.5],"b":a},{"1":2}]"#);
    assert_eq!(values(&tree, Class::Pair), ["on", "b", "1"]);
    let alias = nodes(&tree, Class::Other)[0];
    assert_eq!(tree.node(alias).kind(), Kind::Alias);
    assert_eq!(text(&tree, tree.resolve(alias).declaration.unwrap()), "[yes, ~, 1.5]");
}

#[test]
fn empty_files_parse() {
    for path in ["a.json", "a.toml", "a.yaml", "a.js", "a.rs", "a.py"] {
        assert!(parse(path, "").is_parsed());
    }
}
