# For OpenBench, which runs: make EXE=name [EVALFILE=net] [CC=compiler]. Others use ./build.sh.
EXE ?= leeward
BUILD := build/make

# The net goes at the program's end, with its length and a mark, as in lc0.
APPEND_NET := import sys; net = open(sys.argv[1], "rb").read(); \
	open(sys.argv[2], "ab").write(net + len(net).to_bytes(4, "little") + b"Lc0!")

.PHONY: all
all:
	test -f $(BUILD)/build.ninja || CC="$(CC)" meson setup $(BUILD) -Dtests=disabled
	ninja -C $(BUILD)
	cp -f $(BUILD)/leeward$(if $(filter Windows_NT,$(OS)),.exe) "$(BUILD)/with-net"
ifdef EVALFILE
	python3 -c '$(APPEND_NET)' "$(EVALFILE)" "$(BUILD)/with-net"
endif
	mv -f "$(BUILD)/with-net" "$(EXE)$(if $(filter Windows_NT,$(OS)),.exe)"
