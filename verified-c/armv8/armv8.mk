# Runs the vectors on the ARMv8 back end from an x86-64 machine, with a cross compiler and qemu-user.
# They are a large download, so `make test` leaves this out. The driver has the core and no AWS-LC,
# so the files that need certificates are left out too.

CROSS_ARM := $(DEPS)/cross-arm
CROSS_ARM_PIN := $(PINNED)/verified-c/armv8/cross-arm.conda.json
ARMV8_DRIVER := build/armv8/looma-vector-driver
ARMV8_RUN := $(CROSS_ARM)/bin/qemu-execve-aarch64 -cpu neoverse-n1 $(ARMV8_DRIVER)
ARMV8_VECTORS := chain digest digits header hint merkle signer wots
ARMV8_SOURCES := $(wildcard verified-c/src/hash/*.c verified-c/src/core/*.c) \
  $(filter-out %/verifier_operations.c,$(wildcard verified-c/driver/*.c))

.PHONY: armv8-driver check-vectors-armv8

# The ordinary rules, with another compiler and output folder.
ifeq ($(VARIANT),armv8)
armv8-driver: $(call objects,$(ARMV8_SOURCES)) $(OBJ)/libhacl.a
	@$(CC) -static $^ $(LINK_FLAGS) -o $(ARMV8_DRIVER)
endif

check-vectors-armv8: $(CROSS_ARM_PIN) c-dependencies ## Run the vectors on the ARMv8 back end, under qemu
	@$(MAKE) VARIANT=armv8 armv8-driver CC=$(CROSS_ARM)/bin/aarch64-conda-linux-gnu-gcc \
	  AR=$(CROSS_ARM)/bin/aarch64-conda-linux-gnu-ar \
	  OBJCOPY=$(CROSS_ARM)/bin/aarch64-conda-linux-gnu-objcopy
	@$(ARMV8_RUN) --backends | grep -qx armv8 || \
	  { echo "error: the emulated CPU does not offer the armv8 back end" >&2; exit 1; }
	@LOOMA_BACKEND=armv8 $(CHECK_VECTORS) --no-skips $(ARMV8_VECTORS:%=--files testvectors/v1/%.json) \
	  -- $(ARMV8_RUN)
