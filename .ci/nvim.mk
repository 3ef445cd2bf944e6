.PHONY: lint-nvim

lint: lint-nvim

lint-nvim:
	@.ci/tool nvim 'nvim>=0.11'
	@.ci/tool --debian luacheck lua-check
	@.ci/tool lua-language-server lua-language-server
	cd editors/nvim && luacheck --quiet .
	VIMRUNTIME=$$(nvim --clean --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit) \
	  lua-language-server --check editors/nvim --checklevel Warning --logpath .tools/luals --metapath .tools/luals
