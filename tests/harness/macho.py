"""Runs a function of a macOS program on an emulated processor, and writes a core file.

This stands in for dyld and for a few functions of the system. It runs no constructors of globals.
The formats are those of <mach-o/loader.h> and <mach-o/fixup-chains.h>.
"""

import struct
import sys

from . import macos, packages

PAGE = 0x4000
SEGMENT = struct.Struct("<II16s4Q4I")
LC_THREAD, LC_SEGMENT_64, LC_DYLD_CHAINED_FIXUPS = 4, 0x19, 0x80000034
HEAP, STACK, STUBS, SIZE = 0x140000000, 0x16F000000, 0x180000000, 0x100000


class Image:
    """A program or a library, which is moved by `slide` from the addresses in its file."""

    def __init__(self, path, slide):
        self.path, self.slide, self.bytes = path, slide, path.read_bytes()
        self.segments, self.sections = [], {}
        at = 32
        for _ in range(self.unpack("I", 16)[0]):
            command, size = self.unpack("II", at)
            if command == LC_DYLD_CHAINED_FIXUPS:
                (self.fixups,) = self.unpack("I", at + 8)
            if command == LC_SEGMENT_64:
                self._add_segment(at)
            at += size
        self.base = self.segments[0][1]
        listed = map(str.split, macos.tool("nm", "-gUp", path).splitlines())
        self.exports = {name: int(address, 16) + slide for address, _, name in listed}

    def unpack(self, fields, at):
        return struct.unpack_from(f"<{fields}", self.bytes, at)

    def _add_segment(self, at):
        _, _, name, address, size, offset, stored, *_, count, _ = SEGMENT.unpack_from(
            self.bytes, at
        )
        if not name.startswith((b"__PAGEZERO", b"__LINKEDIT")):
            contents = memoryview(self.bytes)[offset : offset + stored]
            self.segments.append((name.rstrip(b"\0"), address + self.slide, size, contents))
        for i in range(count):
            section, _, start = self.unpack("16s16sQ", at + SEGMENT.size + 80 * i)
            self.sections[section.rstrip(b"\0")] = start + self.slide

    def _imports(self):
        """Yields the name and the addend of each imported symbol."""
        table, names, count, kind = self.unpack("4I", self.fixups + 8)
        fields, shift = {1: ("I", 9), 2: ("Ii", 9), 3: ("Qq", 32)}[kind]
        for i in range(count):
            word, *addend = self.unpack(fields, self.fixups + table + i * struct.calcsize(fields))
            start = self.fixups + names + (word >> shift)
            yield self.bytes[start : self.bytes.index(0, start)].decode(), sum(addend)

    def _chains(self):
        """Yields the offset of each page's first pointer, and what its targets are relative to."""
        starts = self.fixups + self.unpack("I", self.fixups + 4)[0]
        for offset in filter(None, self.unpack(f"{self.unpack('I', starts)[0]}I", starts + 4)):
            _, page, kind, segment, _, count = self.unpack("IHHQIH", starts + offset)
            for i, first in enumerate(self.unpack(f"{count}H", starts + offset + 22)):
                if first != 0xFFFF:
                    yield segment + i * page + first, {2: self.slide, 6: self.base}[kind]

    def link(self, cpu, address_of):
        imports = [address_of(name) + addend for name, addend in self._imports()]
        for offset, origin in self._chains():
            start = self.base + offset
            page, at, step = cpu.mem_read(start, PAGE - start % PAGE), 0, 1
            while step:
                (word,) = struct.unpack_from("<Q", page, at)
                if word >> 63:
                    target = imports[word & 0xFFFFFF] + (word >> 24 & 0xFF)
                else:
                    target = origin + word % 2**36 | (word >> 36 & 0xFF) << 56
                struct.pack_into("<Q", page, at, target % 2**64)
                step = word >> 51 & 0xFFF
                at += 4 * step
            cpu.mem_write(start, bytes(page))


class Process:
    def __init__(self, program, *libraries):
        sys.path.append(str(packages.pypi("unicorn==2.1.4")))
        import unicorn

        self.registers = {
            name: getattr(unicorn.arm64_const, f"UC_ARM64_REG_{name.upper()}")
            for name in ["x0", "x1", "x2", "sp", "lr"]
        }
        self.images = [Image(path, i << 33) for i, path in enumerate([program, *libraries])]
        self.cpu = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        self.cpu.ctl_set_cpu_model(unicorn.arm64_const.UC_CPU_ARM64_MAX)
        self.writable = [(HEAP, SIZE), (STACK, SIZE)]
        self.heap_end, self.stubs = HEAP, ["return"]
        for address in [HEAP, STACK, STUBS]:
            self.cpu.mem_map(address, SIZE)
        self.cpu.mem_write(STUBS, struct.pack("<I", 0xD65F03C0) * (SIZE // 4))  # ret
        self.cpu.hook_add(unicorn.UC_HOOK_CODE, self._call_system, None, STUBS, STUBS + SIZE)
        for image in self.images:
            for name, address, size, contents in image.segments:
                self.cpu.mem_map(address, size)
                self.cpu.mem_write(address, bytes(contents))
                if name != b"__TEXT":
                    self.writable.append((address, size))
            image.link(self.cpu, self._address_of)

    def _address_of(self, name):
        for image in self.images:
            if name in image.exports:
                return image.exports[name]
        self.stubs.append(name)
        return STUBS + 32 * (len(self.stubs) - 1)

    def _allocate(self, size, *_):
        address, self.heap_end = self.heap_end, self.heap_end + (size // 64 + 1) * 64
        return address

    def _write(self, address, contents, result):
        self.cpu.mem_write(address, bytes(contents))
        return result

    def _copy(self, to, source, size):
        return self._write(to, self.cpu.mem_read(source, size), to)

    def _find(self, text, byte, size):
        at = self.cpu.mem_read(text, size).find(byte % 256)
        return 0 if at < 0 else text + at

    def _thread_variable(self, descriptor, *_):
        """The only thread uses the variables' initial values in place."""
        (offset,) = struct.unpack("<Q", self.cpu.mem_read(descriptor + 16, 8))
        sections = [image for image in self.images if image.base < descriptor][-1].sections
        return (sections.get(b"__thread_data") or sections[b"__thread_bss"]) + offset

    def _call_system(self, cpu, address, *_):
        functions = {
            "__Znwm": self._allocate,
            "_posix_memalign": lambda to, _, size: self._write(
                to, struct.pack("<Q", self._allocate(size)), 0
            ),
            "_memcpy": self._copy,
            "_memmove": self._copy,
            "_memset": lambda to, byte, size: self._write(to, [byte % 256] * size, to),
            "_bzero": lambda to, size, _: self._write(to, size, 0),
            "__ZdlPv": lambda *_: 0,
            "__ZdlPvm": lambda *_: 0,
            "_strlen": lambda text, *_: cpu.mem_read(text, 256).index(0),
            "_memchr": self._find,
            # A hash table works with any hash function, and any number of buckets.
            "__ZNSt3__113__hash_memoryEPKvm": lambda _, size, __: size,
            "__ZNSt3__112__next_primeEm": lambda count, *_: count,
            "__tlv_bootstrap": self._thread_variable,
            "___cxa_guard_acquire": lambda *_: 0,  # The statics of functions stay as zeros.
        }
        name = self.stubs[(address - STUBS) // 32]
        assert name in functions, f"the program called {name}, which has no stand-in"
        arguments = [cpu.reg_read(self.registers[name]) for name in ["x0", "x1", "x2"]]
        cpu.reg_write(self.registers["x0"], functions[name](*arguments))

    def run(self, function):
        self.cpu.reg_write(self.registers["sp"], STACK + SIZE)
        self.cpu.reg_write(self.registers["lr"], STUBS)
        self.cpu.emu_start(self.images[0].exports[f"_{function}"], STUBS)
        return self

    def open_core_in(self, console, path):
        """The core leaves out the code. It has no dyld, so LLDB takes none of it for writable."""
        commands, offset = b"", PAGE
        for address, size in self.writable:
            place, read_write = [address, size, offset, size], [3, 3]
            commands += SEGMENT.pack(LC_SEGMENT_64, SEGMENT.size, b"", *place, *read_write, 0, 0)
            offset += size
        commands += struct.pack("<4I", LC_THREAD, 16 + 272, 6, 68) + bytes(272)  # its registers
        arm64_core = [0xFEEDFACF, 0x0100000C, 0, 4]
        header = struct.pack("<8I", *arm64_core, len(self.writable) + 1, len(commands), 0, 0)
        contents = [self.cpu.mem_read(*region) for region in self.writable]
        path.write_bytes(b"".join([(header + commands).ljust(PAGE, b"\0"), *contents]))

        console(f"target create --no-dependents {self.images[0].path} --core {path}")
        for library in self.images[1:]:
            console(f"target modules add {library.path}")
        for image in self.images:
            console(f"target modules load --file {image.path} --slide {image.slide}")
