//! JUnit XML, anywhere in a command's output.

use roxmltree::{Document, Node};

use super::results::Report;

/// `None` if the output holds no whole document.
pub(super) fn read(mut output: &str) -> Option<Report> {
    let mut report = None::<Report>;
    while let Some(start) = output.find("<testsuite") {
        let rest = &output[start..];
        let close = if rest.starts_with("<testsuites") { "</testsuites>" } else { "</testsuite>" };
        let Some(end) = rest.find(close) else { break };
        let (xml, after) = rest.split_at(end + close.len());
        output = after;
        let Ok(document) = Document::parse(xml) else { continue };
        let report = report.get_or_insert_default();
        report.count("passed", 0);
        for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            add(report, case);
        }
    }
    report
}

fn add(report: &mut Report, case: Node<'_, '_>) {
    let has = |tag: &str| case.children().any(|child| child.has_tag_name(tag));
    if has("skipped") {
        return report.count("skipped", 1);
    }
    let passed = !has("failure") && !has("error");
    let parts = ["classname", "name"].into_iter().filter_map(|name| case.attribute(name));
    report.name(&parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("::"), passed);
    report.count(if passed { "passed" } else { "failed" }, 1);
}
