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

#[test]
fn yaml_may_be_indented_as_loosely_as_libyaml_allows() {
    for (text, expected) in [
        ("a:\n  b: [\n  1,\n2\n]\nc: 3", r#"[{"a":{"b":[1,2]},"c":3}]"#),
        ("- a: {\n    b: c\n  }", r#"[[{"a":{"b":"c"}}]]"#),
        ("a:\n  b: 'one\ntwo'", r#"[{"a":{"b":"one two"}}]"#),
    ] {
        assert_eq!(meaning(&parse("a.yaml", text), 0), expected);
    }
}

#[test]
fn json_is_read_as_its_own_tool_reads_it() {
    assert_eq!(meaning(&parse(".babelrc", "{a: 'b'}"), 0), r#"[{"a":"b"}]"#);
    assert_eq!(meaning(&parse(".eslintrc", "a: b"), 0), r#"[{"a":"b"}]"#);
    assert_eq!(meaning(&parse("scores.json", "[NaN]"), 0), "[[NaN]]");
    let error = |text| crate::try_parse("a.json", text).unwrap_err();
    assert!(matches!(error("{\"a\": 1}\n{\"a\": 2}\n"), lmp_tree::ParseError::Unsupported(_)));
    assert!(matches!(error("{a: 1}"), lmp_tree::ParseError::Syntax { .. }));
}

#[test]
fn a_yaml_block_is_its_whole_lines() {
    let tree = parse("a.yaml", "a: | # b\n\n  c\n  d\n\ne: >\n# f\ng: h");
    assert_eq!(texts(&tree, Class::String)[1], "\n  c\n  d");
    assert_eq!(comments(&tree), ["# b", "# f"]);
}
