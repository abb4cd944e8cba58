use lmp_tree::Class as C;

use super::{check, read};
use crate::{comments, parse, values};

#[test]
#[rustfmt::skip]
fn a_statement_is_its_tokens() {
    check("a.sql", "…", &[
        ("alter table `a b` drop [C d], add e int default (1.5);", C::Statement, "Statement:ALTER(ALTER TABLE a b DROP C d , ADD e int DEFAULT Array(1.5))"),
        ("SELECT 'a;''b', $q$ c; $q$, d[i]", C::Statement, "Statement:SELECT(SELECT \"a;'b\" , \" c; \" , d [ i ])"),
        ("DO $$ BEGIN DROP TABLE a; END $$;", C::Block, "Block(Statement:BEGIN(BEGIN DROP TABLE a) Statement:END(END))"),
    ]);
}

#[test]
fn each_dialect_ends_its_statements() {
    for code in [
        "SELECT 'it\\'s';\nDROP TABLE a;",
        "SELECT 'C:\\';\nDROP TABLE a;",
        "SELECT (1;\nDROP TABLE a;",
        "SELECT 1\ngo\nDROP TABLE a\nGO\n",
        "SELECT 1\n/\nDROP TABLE a",
        "DELIMITER $$\nSELECT 1$$\nDELIMITER ;\nDROP TABLE a;",
        "\\set x 'a\nSELECT 1;\n# it's MySQL\n/*!40000 DROP TABLE a */;",
    ] {
        assert_eq!(values(&read("a.sql", code), C::Statement), ["SELECT", "DROP"], "{code}");
    }
    let dump = read("a.sql", "COPY a FROM stdin;\n1\tO'Neil\n\\.\nDROP TABLE a; -- b\n/* c */");
    assert_eq!(values(&dump, C::Statement), ["COPY", "DROP"]);
    assert_eq!(comments(&dump), ["-- b", "/* c */"]);
}

#[test]
fn a_template_or_an_open_quote_is_a_gap() {
    let tree = parse("a.sql", "SELECT a\nFROM {{ ref('b') }};\nDROP TABLE ${schema}.c;");
    assert_eq!(values(&tree, C::Statement), ["SELECT", "DROP"]);
    assert_eq!(tree.unread().as_deref(), Some("read in part: line 2: a template"));
    let unread = parse("a.sql", "SELECT 'a").unread();
    assert_eq!(
        unread.as_deref(),
        Some("read in part: line 1: a quote or a comment that never ends")
    );
}
