.PHONY: peer-tools test-peers

PEERS := @modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/inspector@2.12.0 acpx@0.19.1 \
  @openai/codex@0.177.3 opencode-ai@1.19.5
PEER_PATH := $(CURDIR)/.tools/peers/node_modules/.bin

peer-tools:
	@node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null || .ci/tool --own node 'nodejs>=22.18'
	@.ci/tool npm 'nodejs>=22.18'
	@.ci/tool --debian ip iproute2
	npm install --prefix .tools/peers --ignore-scripts --no-audit --no-fund --loglevel error $(PEERS)
	cd .tools/peers/node_modules && ln -sf ../opencode-linux-$(subst amd64,x64,$(shell go env GOARCH))/bin/opencode .bin/opencode

# Real MCP and ACP programs, and other agents, with a scripted model. They call home, so they get no network.
test-peers: build peer-tools
	go test -tags peers -c -o bin/peers.test ./cmd/tenon/internal/e2e
	cd cmd/tenon/internal/e2e && PATH='$(PEER_PATH)':$$PATH unshare --map-root-user --net \
	  sh -c 'ip link set lo up && exec $(CURDIR)/bin/peers.test -test.v -test.timeout 20m -test.run "^TestPeer$(PEER)"'
