version: 2
project_name: blueprint

before:
  hooks:
    # The programs report kit.Version and stacks record it, so a release's tag must be the same.
    - grep -r --include=*.go -w 'Version = "{{ if .IsSnapshot }}.*{{ else }}{{ .Version }}{{ end }}"' components/kit

builds:
  - &build
    id: blueprint
    binary: blueprint
    main: ./cmd/blueprint
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
  - <<: *build
    id: provider
    binary: pulumi-resource-secopslog
    main: ./cmd/pulumi-resource-secopslog
  - <<: *build
    id: analyzer
    binary: pulumi-analyzer-secopslog
    main: ./cmd/pulumi-analyzer-secopslog

archives:
  - id: everything
    name_template: blueprint-v{{ .Version }}-{{ .Os }}-{{ .Arch }}
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [README.md, CHANGELOG.md, docs, schemas/*.json]
  # The name and format that `pulumi plugin install --server` asks for, on every system.
  - id: plugin
    ids: [provider]
    name_template: pulumi-resource-secopslog-v{{ .Version }}-{{ .Os }}-{{ .Arch }}
    files: [README.md]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  draft: true
