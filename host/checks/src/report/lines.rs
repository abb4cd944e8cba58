//! What well-known runners print. Each reader takes one trimmed line, and says `Some` if it is its.

use super::results::Report;

type Reader = fn(&mut Report, &str) -> Option<()>;

const READERS: [Reader; 7] = [cargo, go, unittest, pytest, tap, ticks, jest];

pub(super) fn read(output: &str) -> Report {
    let mut report = Report::default();
    for line in output.lines() {
        let line = without_colours(line);
        READERS.iter().find_map(|reader| reader(&mut report, line.trim()));
    }
    report
}

fn cargo(report: &mut Report, line: &str) -> Option<()> {
    if let Some(summary) = line.strip_prefix("test result: ") {
        return summarise(report, summary);
    }
    let (name, passed) = match line.strip_prefix("test ") {
        Some(test) => ending_in(test, " ... ok", " ... FAILED")?,
        None => (line.strip_suffix(" --- FAILED")?, false),
    };
    report.name(name, passed);
    Some(())
}

fn go(report: &mut Report, line: &str) -> Option<()> {
    if let Some((name, passed)) = starting_with(line, "--- PASS: ", "--- FAIL: ") {
        report.name(without_time(name), passed);
    } else if line.starts_with("--- SKIP: ") {
        report.count("skipped", 1);
    } else if line.ends_with("\t[no test files]") || line.ends_with("[no tests to run]") {
        report.count("passed", 0);
    } else {
        // It counts packages, not tests.
        let (package, passed) = starting_with(line, "ok  \t", "FAIL\t")?;
        report.count(if passed { "passed" } else { "failed" }, 1);
        if package.ends_with(" failed]") {
            report.name(package, false);
        }
    }
    Some(())
}

fn unittest(report: &mut Report, line: &str) -> Option<()> {
    if let Some(ran) = line.strip_prefix("Ran ") {
        let (number, rest) = ran.split_once(" test")?;
        report.count("passed", number.parse().ok().filter(|_| rest.contains(" in "))?);
    } else if let Some((others, _)) = starting_with(line, "OK (", "FAILED (") {
        // These are among the tests that "ran".
        for other in others.strip_suffix(')')?.split(", ") {
            let (word, number) = other.split_once('=')?;
            let (number, counts) = (number.parse().ok()?, report.counts.as_mut()?);
            counts.passed = counts.passed.saturating_sub(number);
            let failed = matches!(word, "failures" | "errors");
            report.count(if failed { "failed" } else { "skipped" }, number);
        }
    } else {
        let failed = line.strip_prefix("FAIL: ").or(line.strip_prefix("ERROR: "));
        let test = failed.or(line.strip_suffix(" ... ok"))?;
        let (method, rest) = test.split_once(" (")?;
        let place = rest.split_once(')').filter(|_| !method.contains(' '))?.0;
        report.name(&format!("{method} ({place})"), failed.is_none());
    }
    Some(())
}

fn pytest(report: &mut Report, line: &str) -> Option<()> {
    let bare = line.trim_matches(['=', ' ']);
    if let Some((summary, time)) = bare.rsplit_once(" in ")
        && time.split(' ').next().is_some_and(is_time)
    {
        if summary == "no tests ran" {
            report.count("passed", 0);
            return Some(());
        }
        let outcomes = ["passed", "failed", "skipped", "deselected", "xfailed", "error", "errors"];
        let (number, word) = summary.split(", ").next()?.split_once(' ')?;
        let is_summary = number.parse::<u64>().is_ok_and(|n| n > 0) && outcomes.contains(&word);
        return if is_summary { summarise(report, summary) } else { None };
    }
    let (test, passed) = starting_with(line, "PASSED ", "FAILED ")
        .or_else(|| Some((line.strip_prefix("ERROR ")?, false)))
        .or_else(|| Some((line.split_once(" PASSED")?.0, true)))?;
    let test = test.split(" - ").next()?;
    let file = test.split(' ').next()?;
    (file.contains("::") || file.ends_with(".py")).then(|| report.name(test, passed))
}

/// The Test Anything Protocol, as `node --test` and Bats speak it.
fn tap(report: &mut Report, line: &str) -> Option<()> {
    if let Some(total) = line.strip_prefix("# ").or(line.strip_prefix("ℹ ")) {
        let (word, number) = total.split_once(' ')?;
        let number = number.parse().ok()?;
        let is_total = ["pass", "fail", "cancelled", "skipped", "todo"].contains(&word);
        return is_total.then(|| report.count(word, number));
    }
    let (test, passed) = starting_with(line, "ok ", "not ok ")?;
    let (number, name) = test.split_once(' ')?;
    number.parse::<u64>().ok()?;
    let directive = name.rsplit_once(" # ").map_or(String::new(), |(_, end)| end.to_lowercase());
    if !directive.starts_with("skip") && !directive.starts_with("todo") {
        report.name(name.trim_start_matches("- "), passed);
    }
    Some(())
}

/// The lists of Node's `spec` reporter, Jest, Vitest and Mocha.
fn ticks(report: &mut Report, line: &str) -> Option<()> {
    let (mark, name) = line.split_once(' ')?;
    let passed = match mark {
        "✔" | "✓" => true,
        "✖" | "✕" if name != "failing tests:" => false,
        _ => return None,
    };
    report.name(without_time(name), passed);
    Some(())
}

/// Jest, Vitest and Mocha.
fn jest(report: &mut Report, line: &str) -> Option<()> {
    if line.starts_with("No tests found") || line.starts_with("No test files found") {
        report.count("passed", 0);
    } else if let Some(summary) = line.strip_prefix("Tests:  ").or(line.strip_prefix("Tests  ")) {
        return summarise(report, summary);
    } else if let Some(name) = line.strip_prefix("FAIL ").or(line.strip_prefix("● ")) {
        let name = without_time(name.split(" [ ").next()?);
        if name != "Console" {
            report.name(name, false);
        }
    } else {
        let (number, word) = without_time(line).split_once(' ')?;
        let number = number.parse().ok()?;
        return ["passing", "failing", "pending"]
            .contains(&word)
            .then(|| report.count(word, number));
    }
    Some(())
}

/// Counts each number by the word after it, as in `1 failed, 2 passed`.
fn summarise(report: &mut Report, summary: &str) -> Option<()> {
    let words: Vec<_> = summary.split([' ', ',', ';']).filter(|word| !word.is_empty()).collect();
    let counted = words.windows(2).filter_map(|pair| Some((pair[1], pair[0].parse().ok()?)));
    counted.map(|(word, number)| report.count(word, number)).reduce(|(), ()| ())
}

fn starting_with<'a>(line: &'a str, pass: &str, fail: &str) -> Option<(&'a str, bool)> {
    let passed = line.strip_prefix(pass).map(|rest| (rest, true));
    passed.or_else(|| Some((line.strip_prefix(fail)?, false)))
}

fn ending_in<'a>(line: &'a str, pass: &str, fail: &str) -> Option<(&'a str, bool)> {
    let passed = line.strip_suffix(pass).map(|rest| (rest, true));
    passed.or_else(|| Some((line.strip_suffix(fail)?, false)))
}

/// A name must be the same in every run.
fn without_time(name: &str) -> &str {
    let bracketed = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    let split = bracketed.or(name.rsplit_once(' '));
    split.filter(|(_, time)| is_time(time)).map_or(name, |(name, _)| name)
}

fn is_time(text: &str) -> bool {
    let number = text.strip_suffix("ms").or(text.strip_suffix('s'));
    number.is_some_and(|number| number.trim_end().parse::<f64>().is_ok())
}

fn without_colours(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.filter_map(|part| part.split_once(|c: char| c.is_ascii_alphabetic()));
    [first].into_iter().chain(rest.map(|(_, text)| text)).collect()
}
