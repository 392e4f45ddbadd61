TOOLS := $(or $(BLUEPRINT_TOOLS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/blueprint-tools)
LINT_VERSION := 2.12.2
LINT := $(TOOLS)/golangci-lint-$(LINT_VERSION)/bin/golangci-lint
# Cached results name files by path, so a cache shared with a checkout that is gone gives false findings.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
# Every module that holds Go code of ours.
MODULES := . tests/e2e tests/editor tests/tools/aws

.PHONY: build test race lint e2e bench vscode generate

build:
	go build -o bin/ ./cmd/...

test:
	go test ./...

# The packages that run goroutines of their own, or inside Pulumi's.
race:
	go test -race -timeout=30m ./cli ./components ./components/kit ./components/workstation ./host/... \
	  $(addprefix ./internal/,deploy display enforce engine plan program savedplan)
	go test -race -timeout=30m -run 'Editor|EveryEdit|Marks|Disk|Session|Across' ./internal/lsp
	go test -race -timeout=30m -run AtOnce ./internal/validate

lint: $(LINT)
	for module in $(MODULES); do \
	  (cd $$module && go vet ./... && GOGC=300 $(LINT) run --config $(CURDIR)/.golangci.yml ./...) || exit; \
	done

e2e:
	tests/e2e/run
	tests/editor/run

bench:
	tests/bench/run $(ARGS)

# Compiles the VS Code extension into bin/blueprint.vsix. Needs Node.js 22.
vscode:
	mkdir -p bin
	cd editors/vscode && npm ci --ignore-scripts --no-audit --no-fund && npm run package

generate:
	go generate ./...

$(LINT):
	micromamba create --quiet --yes --prefix $(TOOLS)/golangci-lint-$(LINT_VERSION) \
	  --override-channels --channel conda-forge golangci-lint=$(LINT_VERSION)
