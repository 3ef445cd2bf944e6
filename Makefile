PREFIX ?= /usr/local
# BINARY is the one that is installed or packaged.
BINARY := bin/tenon
VERSION := $(shell sed -n 's/^const version = "\(.*\)"/\1/p' cmd/tenon/main.go)
COMMIT := $(shell git rev-parse --short=12 HEAD 2>/dev/null || echo unknown)

export PATH := $(CURDIR)/.tools/bin:$(PATH)
export TENON_BINARY := $(CURDIR)/bin/tenon

.PHONY: build demo test test-go test-tools lint lint-go vet-macos bench soak fuzz clean

build:
	go build -ldflags '-s -w -X main.commit=$(COMMIT)' -o bin/tenon ./cmd/tenon

demo: build
	@bin/tenon demo

# The files in .ci/ add their own prerequisites to test and lint.
test: test-go
lint: lint-go vet-macos

test-tools:
	@.ci/tool nvim 'nvim>=0.11'
	@.ci/tool hx helix
	@.ci/tool rg ripgrep
	@[ "$$(uname)" != Linux ] || .ci/tool bwrap bubblewrap
	@.ci/tool tmux tmux

# Vetting is left to lint, which covers it.
test-go: build test-tools
	go test -vet=off -timeout 20m ./...

# The linter's cache is this checkout's own: a shared one replays findings with another checkout's paths.
lint-go:
	@.ci/tool --own golangci-lint 'golangci-lint=2.12'
	GOLANGCI_LINT_CACHE='$(CURDIR)/.tools/lint-cache' golangci-lint run --build-tags toolchains,peers,live,containers,verdicts ./...

# Tree-sitter needs cgo, which can't cross-compile. The model SDKs are slow to vet, and nothing above them is specific to a system.
vet-macos:
	export GOOS=darwin GOARCH=arm64 CGO_ENABLED=0; \
	go vet $$(go list -e -test -f '{{or .ForTest .ImportPath}} {{.Deps}}' ./... | \
	  awk '$$1 !~ /\.test$$/ { all[$$1] } /go-tree-sitter|openai-go/ { skip[$$1] } END { for (p in all) if (!(p in skip)) print p }')

bench: build test-tools
	go test -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 60m ./cmd/tenon/internal/bench

soak:
	go build -race -o bin/tenon-race ./cmd/tenon
	TENON_BINARY=$(CURDIR)/bin/tenon-race go test -count 1 -v -timeout 30m ./cmd/tenon/internal/e2e -run TestSoak -soak $(or $(FOR),10m)

# Each fuzzer in turn; go test takes only one at a time.
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
	  go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(or $(FOR),30s) "./$${file%/*}" || exit; \
	done

clean:
	rm -rf bin dist .tools

include $(wildcard .ci/*.mk)
