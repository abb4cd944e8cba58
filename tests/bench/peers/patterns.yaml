# Conventions that both LMP and Semgrep run, as they are.
rules:
  - id: no-console
    message: m
    severity: INFO
    languages: [javascript, typescript]
    patterns:
      - pattern: console.$LEVEL(...)
      - metavariable-regex: { metavariable: $LEVEL, regex: (log|warn|error)$ }
  - id: own-errors
    message: m
    severity: INFO
    languages: [javascript, typescript]
    pattern: throw new Error("...")
  - id: one-clock
    message: m
    severity: INFO
    languages: [javascript, typescript]
    pattern-either: [{ pattern: Date.now() }, { pattern: new Date() }, { pattern: Math.random() }]
  - id: guarded-parse
    message: m
    severity: INFO
    languages: [javascript, typescript]
    patterns:
      - pattern: JSON.parse(...)
      - pattern-not-inside: try { ... } catch ($E) { ... }
  - id: radix
    message: m
    severity: INFO
    languages: [javascript, typescript]
    pattern: parseInt($TEXT)
  - id: includes
    message: m
    severity: INFO
    languages: [javascript, typescript]
    pattern-either: [{ pattern: $LIST.indexOf($X) !== -1 }, { pattern: $LIST.indexOf($X) === -1 }]
  - id: no-splice-in-loop
    message: m
    severity: INFO
    languages: [javascript, typescript]
    patterns:
      - pattern: $LIST.splice(...)
      - pattern-inside: while ($C) { ... }
  - id: long-timer
    message: m
    severity: INFO
    languages: [javascript, typescript]
    patterns:
      - pattern: setTimeout($F, $MS)
      - metavariable-comparison: { metavariable: $MS, comparison: $MS >= 10 }
  - id: no-assign
    message: m
    severity: INFO
    languages: [javascript, typescript]
    pattern: Object.assign({}, ...)
  - id: text-to-regex
    message: m
    severity: INFO
    languages: [javascript, typescript]
    mode: taint
    pattern-sources: [{ pattern: $X.source }]
    pattern-sinks: [{ pattern: new RegExp(...) }]
