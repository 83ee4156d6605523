# make install and make dist. docs/install.md is the manual.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
PKGCONF_PIN := $(PINNED)/.tools/pkgconf.conda.json

.PHONY: install dist test-command test-install
# Through the environment, so that no character in a folder's name needs quoting.
install: export INSTALL_DESTDIR = $(DESTDIR)
install: export INSTALL_PREFIX = $(PREFIX)
install: export INSTALL_LIBDIR = $(LIBDIR)
install: library $(OUT)/bin/looma ## Install under PREFIX (/usr/local), staged in DESTDIR
	@sh verified-c/install/install.sh $(OUT) $(VERSION) $(PICOTLS)

# In a git checkout the tracked files, as they are now; elsewhere all but build/.
dist: ## Make a source archive in build/
	@mkdir -p build
	@if test -e .git; then git ls-files -z; else find . -path ./build -prune -o ! -type d -printf '%P\0'; fi \
	  >build/dist-files
	@LC_ALL=C sort -z build/dist-files | tar --null --files-from=- --owner=0 --group=0 --numeric-owner \
	  --mode=u+w,go=u,go-w --transform='flags=r;s,^,looma-$(VERSION)/,' -czf build/looma-$(VERSION).tar.gz
	@echo "  DIST   build/looma-$(VERSION).tar.gz"

INSTALL_TEST_NEEDS := all $(TEST_TOOLS) $(OPENSSL_PIN) $(PKGCONF_PIN) \
  $(PINNED)/.tools/clang.conda.json $(PINNED)/verified-c/deps/valkey.conda.json
test-commands: $(INSTALL_TEST_NEEDS)

# Two parts of test-commands by themselves.
test-command: $(OUT)/bin/looma $(TEST_TOOLS) $(OPENSSL_PIN)
	LOOMA_BUILD=$(OUT) $(PYTEST) verified-c/tests/command $(PYTEST_FLAGS)

test-install: $(INSTALL_TEST_NEEDS)
	$(PYTEST) verified-c/tests/install $(PYTEST_FLAGS)
