APP_SOURCES += $(wildcard verified-c/src/pki/*.c)
