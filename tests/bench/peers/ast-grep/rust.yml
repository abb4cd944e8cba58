id: unwrap
language: rust
severity: warning
rule:
  pattern: $VALUE.unwrap()
---
id: print
language: rust
severity: warning
rule:
  kind: macro_invocation
  has: { field: macro, regex: "^(dbg|e?print(ln)?)$" }
---
id: ignored-error
language: rust
severity: warning
rule:
  kind: match_arm
  regex: '^Err\(_\) => \{\}'
---
id: undocumented-unsafe
language: rust
severity: warning
rule:
  kind: unsafe_block
  not:
    inside:
      stopBy: { kind: block }
      follows: { kind: line_comment, regex: SAFETY, stopBy: { not: { kind: line_comment } } }
