# TLS over TCP for this tree's programs.
APP_SOURCES += $(wildcard verified-c/src/tls/*.c)
