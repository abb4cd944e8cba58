id: java-print
language: java
severity: warning
rule:
  kind: method_invocation
  has: { field: object, regex: '^System\.(out|err)$' }
---
id: java-empty-catch
language: java
severity: warning
rule:
  kind: catch_clause
  has: { field: body, regex: '^\{\s*\}$' }
