id: eval
language: typescript
severity: warning
rule:
  pattern: eval($$$)
---
id: new-function
language: typescript
severity: warning
rule:
  pattern: new Function($$$)
---
id: console
language: typescript
severity: warning
rule:
  pattern: console.$METHOD($$$)
---
id: debugger
language: typescript
severity: warning
rule:
  kind: debugger_statement
---
id: var
language: typescript
severity: warning
rule:
  kind: variable_declaration
---
id: empty-catch
language: typescript
severity: warning
rule:
  kind: catch_clause
  has: { field: body, regex: '^\{\s*\}$' }
---
id: explicit-any
language: typescript
severity: warning
rule:
  kind: predefined_type
  regex: ^any$
---
id: non-null-assertion
language: typescript
severity: warning
rule:
  kind: non_null_expression
