version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - forbidigo
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|log\.Fatal(f|ln)?|print(ln)?)$
          msg: standard output carries the protocol, and only main may exit
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
