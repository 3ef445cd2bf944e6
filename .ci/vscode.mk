VSCODE := editors/vscode
VSCODE_TARGET := $(shell go env GOOS)-$(subst amd64,x64,$(shell go env GOARCH))
VSIX := dist/tenon-$(VERSION)-$(VSCODE_TARGET).vsix
VSCODE_MODULES := $(VSCODE)/node_modules/.package-lock.json

.PHONY: vsix vscode-tools test-vscode test-vscode-more lint-vscode clean-vscode

test: test-vscode
lint: lint-vscode
clean: clean-vscode

$(VSCODE_MODULES): $(VSCODE)/package-lock.json
	@.ci/tool npm 'nodejs>=22'
	@.ci/tool node 'nodejs>=22'
	cd $(VSCODE) && npm ci --ignore-scripts --no-audit --no-fund --loglevel error
	@touch $@

vsix: build $(VSCODE_MODULES)
	rm -rf $(VSCODE)/dist
	mkdir -p dist $(VSCODE)/dist
	cp $(or $(BINARY),bin/tenon) $(VSCODE)/dist/tenon
	cd $(VSCODE) && node build.mjs && node_modules/.bin/vsce package $(VERSION) --no-update-package-json --no-git-tag-version \
	  --target $(VSCODE_TARGET) --no-dependencies --allow-missing-repository --skip-license --out '$(CURDIR)/$(VSIX)'

vscode-tools:
	@.ci/tool --own code-server 'code-server=4.114'
	@.ci/tool --debian chromium chromium
	@.ci/tool python3 python

test-vscode: vsix vscode-tools
	cd $(VSCODE) && TENON_VSIX='$(CURDIR)/$(VSIX)' npm test

# The review's harder cases, the Task view, reloads and second windows, which would take CI too long.
test-vscode-more: vsix vscode-tools
	cd $(VSCODE) && TENON_VSIX='$(CURDIR)/$(VSIX)' npm run test:more

lint-vscode: $(VSCODE_MODULES)
	cd $(VSCODE) && npm run lint

clean-vscode:
	rm -rf $(addprefix $(VSCODE)/,dist out node_modules)
