.PHONY: test-toolchains test-toolchain-tools

# The Go, Python and make cases are part of `make test`.
test-go: test-toolchain-tools

test-toolchain-tools:
	@.ci/tool python3 python

# Each toolchain in both shadows: a failing test passes on a staged fix and fails again after the reject, and the real
# tree is unchanged. The tests start their own PostgreSQL.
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

# The verdict on published projects, in both shadows. PROJECTS=regexp picks some, as in PROJECTS='(click|cobra)/copy'.
# They are fetched once, into .tools/verdicts. One comes from Debian's sources, and needs apt-get.
.PHONY: test-verdicts
test-verdicts: build test-toolchain-tools
	@.ci/tool node nodejs
	@.ci/tool npm nodejs
	@.ci/tool cargo rust
	@.ci/tool rustc rust
	@.ci/tool java openjdk
	@.ci/tool mvn maven
	TENON_VERDICTS=$(CURDIR)/.tools/verdicts go test -tags verdicts -count 1 -timeout 2h -v \
		-run '^TestVerdicts$$/$(PROJECTS)' ./cmd/tenon/internal/e2e
