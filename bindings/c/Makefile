PREFIX ?= /usr/local
CARGO_TARGET_DIR ?= ../target
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
ROOT := $(DESTDIR)$(PREFIX)

.PHONY: build install header

build:
	cargo build --quiet --locked --release --target-dir '$(CARGO_TARGET_DIR)'

install:
	install -d '$(ROOT)/include' '$(ROOT)/lib/pkgconfig'
	install -m 644 include/jsontally.h '$(ROOT)/include'
	install -m 644 '$(CARGO_TARGET_DIR)'/release/libjsontally.a \
	  '$(CARGO_TARGET_DIR)'/release/libjsontally.so '$(ROOT)/lib'
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' jsontally.pc.in \
	  >'$(ROOT)/lib/pkgconfig/jsontally.pc'

# The cbindgen of Debian 12 reads neither `unsafe(no_mangle)` nor C string literals.
HEADER ?= include/jsontally.h
header:
	mkdir -p '$(CARGO_TARGET_DIR)'
	sed -E 's/unsafe\((no_mangle)\)/\1/; s/\bc"/"/g; /^pub mod /d' src/lib.rs >'$(CARGO_TARGET_DIR)/header.rs'
	sed -E 's/unsafe\((no_mangle)\)/\1/; /^\/\/!/d' src/rules.rs >>'$(CARGO_TARGET_DIR)/header.rs'
	cbindgen --quiet --config cbindgen.toml --output '$(HEADER)' '$(CARGO_TARGET_DIR)/header.rs'
