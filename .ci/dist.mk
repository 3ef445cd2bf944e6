ARCHIVE := tenon-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: install uninstall dist release test-install

SHARE = $(DESTDIR)$(PREFIX)/share
COMPLETIONS = bash:bash-completion/completions/tenon zsh:zsh/site-functions/_tenon fish:fish/vendor_completions.d/tenon.fish

install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin' '$(SHARE)/tenon/nvim' '$(SHARE)/doc/tenon'
	install -m 755 $(BINARY) '$(DESTDIR)$(PREFIX)/bin/tenon'
	for pair in $(COMPLETIONS); do \
	  file='$(SHARE)'/$${pair#*:}; mkdir -p "$${file%/*}" && bin/tenon completion $${pair%%:*} > "$$file" || exit; \
	done
	cp -R editors/nvim/lua editors/nvim/plugin editors/nvim/doc '$(SHARE)/tenon/nvim'
	cp -R editors/helix '$(SHARE)/tenon'
	cp -R README.md docs '$(SHARE)/doc/tenon'

uninstall:
	rm -rf '$(DESTDIR)$(PREFIX)/bin/tenon' '$(SHARE)/tenon' '$(SHARE)/doc/tenon'
	for pair in $(COMPLETIONS); do rm -f '$(SHARE)'/$${pair#*:}; done

# The archive is an installation with the VS Code package added, so it can be unpacked over any prefix.
dist: vsix
	rm -rf dist/$(ARCHIVE)
	$(MAKE) install DESTDIR= PREFIX=dist/$(ARCHIVE)
	cp $(VSIX) dist/$(ARCHIVE)/share/tenon/tenon.vsix
	tar -C dist -czf dist/$(ARCHIVE).tar.gz $(ARCHIVE)
	rm -rf dist/$(ARCHIVE)

SYSTEMS := linux-amd64 linux-arm64 darwin-arm64 darwin-amd64

# An archive and a VS Code package for each system, and their checksums. A cold build takes minutes for each.
release:
	@.ci/tool --own zig 'zig=0.15'
	rm -rf dist
	for system in $(SYSTEMS); do \
	  .ci/cross-build $${system%-*} $${system#*-} bin/tenon-$$system $(COMMIT) && \
	  $(MAKE) dist BINARY=bin/tenon-$$system ARCHIVE=tenon-$(VERSION)-$$system \
	    VSCODE_TARGET=$$(echo $$system | sed s/amd64/x64/) || exit; \
	done
	cd dist && sha256sum *.tar.gz *.vsix > SHA256SUMS

test-install: dist
	.ci/check-install dist/$(ARCHIVE).tar.gz
