id: go-print
language: go
severity: warning
rule:
  kind: call_expression
  has: { field: function, regex: '^(fmt\.Print(f|ln)?|print(ln)?)$' }
---
id: go-panic
language: go
severity: warning
rule:
  kind: call_expression
  regex: '^panic\(err\)$'
---
id: go-dropped-error
language: go
severity: warning
rule:
  any: [{ kind: assignment_statement }, { kind: short_var_declaration }]
  has: { field: left, regex: ", _$" }
