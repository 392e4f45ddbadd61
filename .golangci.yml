version: "2"
run:
  timeout: 20m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        components-stand-alone:
          files: ["**/components/**", "!**/kittest/**", "!$test"]
          deny:
            - pkg: github.com/secopslog/blueprint/host
            - pkg: github.com/secopslog/blueprint/internal
        unstable-engine-api-stays-in-engine:
          files: ["!**/internal/engine/**", "!**/internal/sandbox/**", "!$test", "!**/tests/**"]
          deny:
            - pkg: github.com/pulumi/pulumi/pkg/v3/engine
            - pkg: github.com/pulumi/pulumi/pkg/v3/backend
            - pkg: github.com/pulumi/pulumi/pkg/v3/resource
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/secopslog/blueprint]
