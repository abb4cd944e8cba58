//! Reads test results out of a command's output.

mod junit;
mod lines;
mod results;

pub use results::{Counts, Report};

impl Report {
    /// From JUnit XML if the output holds some, else from what the runner printed.
    pub fn read(output: &str) -> Self {
        junit::read(output).unwrap_or_else(|| lines::read(output))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_counts_the_tests_of_each_runner() {
        let runs = [
            (
                "PASSED t.py::test_a\nFAILED t.py::test_b[x y] - assert 1\nERROR    root:m.py:1 log\n\
                 \x1b[31m== 1 failed, 1 passed, 1 skipped in 0.02s ==\x1b[0m",
                "t.py::test_a",
                "t.py::test_b[x y]",
            ),
            (
                "test_a (t.T) ... ok\nFAIL: test_b (t.T) (n=1)\nERROR: no such row (sorry)\n\
                 Ran 3 tests in 0.001s\n\nFAILED (failures=1, skipped=1)",
                "test_a (t.T)",
                "test_b (t.T)",
            ),
            (
                "ok 1 - adds\n  not ok 2 - takes away\nok 3 - later # SKIP\n# pass 1\n# fail 1\n# skipped 1",
                "adds",
                "takes away",
            ),
            (
                "✔ adds (0.5ms)\n✖ takes away (1ms)\nℹ pass 1\nℹ fail 1\nℹ todo 1\n✖ failing tests:",
                "adds",
                "takes away",
            ),
            (
                " ✓ a.test.js > adds 2ms\n FAIL  a.test.js > takes away\n  Tests  1 failed | 1 passed | 1 skipped (3)",
                "a.test.js > adds",
                "a.test.js > takes away",
            ),
            (
                "  ✓ adds (3 ms)\n  ● Console\n  ● takes away\nTests:       1 failed, 1 skipped, 1 passed, 3 total",
                "adds",
                "takes away",
            ),
            (
                "test a::adds ... ok\ntest a::takes ... FAILED\n\
                 test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; finished in 0.00s",
                "a::adds",
                "a::takes",
            ),
            (
                "--- PASS: TestA (0.00s)\nok  \tm/a\t0.1s\n--- FAIL: TestB (0.01s)\n--- SKIP: TestC (0.00s)\nFAIL\tm/b\t0.1s",
                "TestA",
                "TestB",
            ),
            (
                r#"noise <testsuites><testsuite><testcase classname="k" name="a"/><testcase name="b &amp; c"><failure/>
                   </testcase><testcase name="d"><skipped/></testcase></testsuite></testsuites> noise"#,
                "k::a",
                "b & c",
            ),
        ];
        for (output, passed, failed) in runs {
            let wanted = Report {
                passed: [passed.to_owned()].into(),
                failed: [failed.to_owned()].into(),
                counts: Some(Counts { passed: 1, failed: 1, skipped: 1 }),
            };
            assert_eq!(Report::read(output), wanted, "{output}");
        }
    }

    #[test]
    fn knows_when_no_test_ran() {
        let nothing = [
            "Ran 0 tests in 0.000s\n\nOK",
            "Ran 2 tests in 0.000s\n\nOK (skipped=2)",
            "no tests ran in 0.01s",
            "3 skipped in 0.01s",
            "# tests 0\n# pass 0\n# fail 0",
            "No tests found, exiting with code 0",
            "  0 passing (1ms)",
            "test result: ok. 0 passed; 0 failed; 0 ignored",
            "?   \tm/a\t[no test files]\nok  \tm/b\t0.1s [no tests to run]",
            "<testsuite name=\"all\"></testsuite>",
        ];
        for output in nothing {
            assert!(Report::read(output).ran_nothing(), "{output}");
        }
        let something = [
            "",
            "Compiled 0 files in 0.1s\n0 errors in 3 files",
            "0 errors in 1.2s",
            "test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
            "?   \tm/a\t[no test files]\nok  \tm/b\t0.1s",
        ];
        for output in something {
            assert!(!Report::read(output).ran_nothing(), "{output}");
        }
    }
}
