.PHONY: test-toolchains test-toolchain-tools

# The Go, Python and make rows are part of `make test`.
test-go: test-toolchain-tools

test-toolchain-tools:
	@.ci/tool python3 python

# Every row of the table in docs/shadows.md, in both shadows. The tests start their own PostgreSQL.
test-toolchains: build test-tools test-toolchain-tools
	@.ci/tool node nodejs
	@.ci/tool npm nodejs
	@.ci/tool pnpm pnpm
	@.ci/tool cargo rust
	@.ci/tool rustc rust
	@.ci/tool cmake cmake
	@.ci/tool java openjdk
	@.ci/tool mvn maven
	@.ci/tool postgres postgresql
	go test -tags toolchains -count 1 -timeout 30m -v -run '^TestToolchain' ./cmd/tenon/internal/e2e
