# The library behind the vectors' line protocol: docs/vectors.md.
$(eval $(call program,$(OUT)/bin/looma-vector-driver,$(wildcard verified-c/driver/*.c)))
