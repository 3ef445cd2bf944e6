.PHONY: test-monitor test-containers

# How changes are followed on macOS, with a git that has the same file monitor on Linux.
test-monitor:
	@.ci/tool --own git 'git>=2.55'
	TENON_TEST_MONITOR=1 go test -count 1 ./internal/watch
	TENON_WATCH=git go test -count 1 ./internal/shadow/...

# The shadows' tests and a published Python project, in a rootless Podman.
test-containers: build
	@.ci/tool python3 python
	@.ci/tool --debian podman podman
	@.ci/tool --debian runc runc
	@.ci/tool --debian busybox busybox-static
	go test -tags containers -c -o .tools/containers-test/ ./internal/shadow ./cmd/tenon/internal/e2e
	.ci/with-podman .tools/containers-test/shadow.test -test.timeout 30m
	TENON_BINARY=$(CURDIR)/bin/tenon .ci/with-podman .tools/containers-test/e2e.test -test.run '^TestContainer' -test.bench Container
