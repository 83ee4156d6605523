# TLS over TCP for this tree's programs. The library's channel to KeyDist uses the first three too.
TLS_IN_LIBRARY := $(addprefix verified-c/src/tls/,ciphers.c groups.c tcp.c)
LIB_SOURCES += $(TLS_IN_LIBRARY)
APP_SOURCES += $(filter-out $(TLS_IN_LIBRARY),$(wildcard verified-c/src/tls/*.c))

.PHONY: demo
demo: check-vectors $(OUT)/bin/looma ## Check the vectors, then time real handshakes beside ML-DSA
	@echo
	@$(OUT)/bin/looma demo
