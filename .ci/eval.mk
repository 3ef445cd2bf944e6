.PHONY: eval eval-tools test-eval

# The TypeScript tasks need a Node.js that runs .ts files.
eval-tools:
	@.ci/tool python3 python
	@node -e 'process.exit(process.features.typescript ? 0 : 1)' 2>/dev/null || .ci/tool --own node 'nodejs>=22.18'
	@.ci/tool npm 'nodejs>=22.18'

# Scores the configured model. For the flags: make eval EVAL=-help
eval: eval-tools
	go run ./cmd/tenon/internal/eval $(EVAL)

# Needs no model: each task's check must fail until its reference fix is in.
test-eval: eval-tools
	go test -tags toolchains -count 1 ./cmd/tenon/internal/eval
