//! Code within components, pages and notebooks.

use lmp_tree::{Class, Language, ParseError, classify_with};

use crate::{calls, nodes, parse, text, texts, try_parse, values};

#[test]
fn a_components_language_is_that_of_its_script() {
    for (path, text, language, format) in [
        ("a.vue", "<script setup lang='ts'>", Language::TypeScript, "vue"),
        ("a.svelte", "<script>", Language::JavaScript, "svelte"),
        ("a.astro", "", Language::TypeScript, "astro"),
        ("a.htm", "", Language::JavaScript, "html"),
        ("a.ipynb", "", Language::Python, "jupyter"),
    ] {
        let class = classify_with(path, text.as_bytes());
        assert_eq!((class.language, class.format().name()), (language, format));
        assert!(!Language::FIRST_RELEASE.contains(&class.format()));
    }
}

#[test]
fn a_vue_component_is_one_tree_in_the_files_own_lines() {
    let tree = parse(
        "a.vue",
        r#"<script lang="ts" generic="T extends A<B>">import { exec as go } from "cp"</script>
<template>
<template v-for="(a, i) in list()"><p title="x()" :b="c &amp;&amp; é(1)" /></template>
<b @click="one(); go()" #row="{ a }">{{ a < 1 ? two() : "" }}</b>
<!-- {{ no() }} --><pre v-pre>{{ no() }}</pre>
</template>
<docs><script>no()</script></docs>
<script setup lang="ts">
go(<string>s)
</script><style>a { b: no() }</style>"#,
    );
    assert_eq!(
        calls(&tree),
        ["list 3:28", "é 3:68", "one 4:12", "cp.exec 4:19", "two 4:49", "cp.exec 9:1"]
    );
    assert_eq!((values(&tree, Class::Logical), tree.unread()), (vec!["&&"], None));
}

#[test]
fn sveltes_blocks_and_attributes_hold_code() {
    let tree = parse(
        "a.svelte",
        r#"<script>$: b = a()</script>
{#each c() as { d }, i (d)}{:else if e("}")}{/each}
{#await f() then g}{@const h: T = i()}{/await}
<p class="a {j()}" on:click={() => { k(/'/) }} {...l()} {m}>it's {n(`${1}`)}</p>"#,
    );
    assert_eq!((values(&tree, Class::Call).concat(), tree.unread()), ("acefijkln".into(), None));
}

#[test]
fn astro_has_a_script_above_its_markup() {
    let tree = parse(
        "a.astro",
        "---\nconst a: T = await b();\n---\n{c.map((d) => <p>it's {e()}<b {d}/></p>)}<i title=\"{no()}\" id=`${f()}`/>\n<script>g()</script>",
    );
    assert_eq!(
        (calls(&tree), tree.unread()),
        (["b 2:20", "c.map 4:2", "e 4:24", "f 4:66", "g 5:9"].map(String::from).to_vec(), None)
    );
}

#[test]
fn a_raw_html_sink_is_a_pair() {
    for (path, text, key) in [
        ("a.vue", "<template><p v-html='body'/></template>", "v-html"),
        ("a.svelte", "<p>{@html body}</p>", "@html"),
        ("a.astro", "<p set:html={body} />", "set:html"),
        ("a.astro", "{a && <p set:html={body} />}", "set:html"),
        ("a.astro", "{a && <br><p set:html={body} />}", "set:html"),
    ] {
        let tree = parse(path, text);
        let pair = nodes(&tree, Class::Pair)[0];
        let value = tree.child(pair, lmp_tree::Field::Value).unwrap();
        assert_eq!((tree.value(pair), tree.value(value)), (Some(key), Some("body")), "{text}");
    }
}

#[test]
fn a_page_is_read_as_a_browser_would_run_it() {
    for (page, expected) in [
        ("<SCRIPT type=' Text/JavaScript ' lang=en>a()</Script ><script type=module>b()", "ab"),
        (
            "<script type=application/ld+json>no()</script><textarea><script>no()</script></textarea>",
            "",
        ),
        (
            "<!-- <script>no()</script> --><!--><script>a()</script><!-- --!><script>b()</script>",
            "ab",
        ),
        ("<title><!--</title><script>a()</script>-->", "a"),
        ("<p title='<!--' onclick='return &#97;()'><a href=' JavaScript:b()'>", "ab"),
        ("<script>'<!--<script></script>'; a()</script><script/>b()</script>", "ab"),
        ("<script>a({{ data|tojson }}); {% if b %}c(){% endif %}</script>", "ac"),
        ("<script>\nx = @Model.Of[;\na()\n@if b(\n1)</script>", "ab"),
    ] {
        assert_eq!(values(&parse("a.html", page), Class::Call).concat(), expected, "{page}");
    }
}

#[test]
fn a_gap_in_the_grammar_is_said_and_a_broken_script_is_an_error() {
    for (path, text, said) in [
        ("a.vue", "<template lang='pug'>\np a</template><script>a()</script>", "pug"),
        ("a.vue", "<script lang='coffee'>b -> c</script><script>a()</script>", "coffee"),
        ("a.svelte", "\n{#new b}{a()}", "line 2"),
        ("a.html", "<script type='text/python'>b</script><script>a()</script>", "python"),
    ] {
        let tree = parse(path, text);
        assert_eq!(values(&tree, Class::Call), ["a"], "{text}");
        assert!(tree.unread().unwrap().contains(said), "{text}");
    }
    let Err(ParseError::Syntax { span, .. }) = try_parse("a.vue", "<script>a(;</script>") else {
        panic!()
    };
    assert_eq!(span.start, 10);
}

#[test]
fn a_comment_in_markup_suppresses_the_next_code() {
    let tree = parse(
        "a.vue",
        "<template>\n<!-- lmp-allow a.b: ours -->\n<p v-html='c'>{{ d }}</p></template>",
    );
    let found = &tree.suppressions()[0];
    assert_eq!((&*found.reason, &tree.source()[found.covers.range()]), ("ours", "<p v-html='c'>"));
}

const NOTEBOOK: &str = r##"{"cells": [
{"cell_type": "markdown", "source": ["no()"]},
{"cell_type": "code", "outputs": [{"text": ["no()"]}], "source": [
"%pip install a\n",
"from os import system as go\n",
"# lmp-allow a.b: ours\n",
"b = \"\u00e9\ud83e\udd80\"; c()"]},
{"cell_type": "code", "source": ["def ("]},
{"cell_type": "code", "source": "  if b:\r\n    \u0067o(\"x\")"}
], "metadata": {"kernelspec": {"name": "python3", "language": "R"}}}"##;

#[test]
fn a_notebooks_cells_are_one_program_at_their_places_in_the_file() {
    let tree = parse("a.ipynb", NOTEBOOK);
    assert_eq!(calls(&tree), ["c 7:30", "os.system 9:49"]);
    assert_eq!(values(&tree, Class::String), ["é🦀", "x"]);
    assert_eq!(texts(&tree, Class::Call)[1], r#"\u0067o(\"x\")"#);
    let cells: Vec<_> =
        nodes(&tree, Class::Call).into_iter().map(|id| tree.cell(tree.span(id).start)).collect();
    assert_eq!(cells, [Some(2), Some(4)]);
    assert!(tree.unread().unwrap().contains("cell 3"));
    let covers = tree.suppressions()[0].covers;
    assert!(text(&tree, tree.covering(covers)).starts_with("b = "));
}

#[test]
fn a_notebook_in_another_language_is_skipped() {
    let outcome = try_parse("a.ipynb", &NOTEBOOK.replace("python3", "ir"));
    assert!(matches!(outcome, Err(ParseError::Unsupported(_))));
}
