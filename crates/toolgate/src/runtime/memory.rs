//! The module's memory in the command, on Linux. wasmtime's own would grow by being copied, which takes twice
//! the address space for a moment. This one has the kernel move its pages.
#![expect(unsafe_code, reason = "it maps the memory that the module runs in")]

use std::ptr;

use rustix::io;
use rustix::mm::{
    Advice, MapFlags, MprotectFlags, MremapFlags, ProtFlags, madvise, mmap_anonymous, mprotect, mremap, munmap,
};
use wasmtime::{LinearMemory, MemoryCreator, MemoryType, Result};

/// A mapping grows by this much at a time. It is a multiple of a huge page.
const STEP_BYTES: usize = 16 << 20;
const READ_WRITE: MprotectFlags = MprotectFlags::READ.union(MprotectFlags::WRITE);

pub struct MovableMemories;

// SAFETY: each memory is zeroed, and has its guard behind it. `config::for_command` asks for no reservation.
unsafe impl MemoryCreator for MovableMemories {
    fn new_memory(
        &self,
        _: MemoryType,
        size: usize,
        _maximum: Option<usize>,
        _reservation: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        match MovableMemory::new(size, guard) {
            Ok(memory) => Ok(Box::new(memory)),
            Err(error) => Err(format!("its memory cannot be mapped: {error}")),
        }
    }
}

/// One mapping of `mapped` bytes. The first `size` are the module's. The rest, at least `guard`, fault when touched.
struct MovableMemory {
    start: *mut u8,
    size: usize,
    guard: usize,
    mapped: usize,
}

// SAFETY: it owns its mapping, as a `Vec` owns its buffer.
unsafe impl Send for MovableMemory {}
unsafe impl Sync for MovableMemory {}

impl MovableMemory {
    fn new(size: usize, guard: usize) -> io::Result<Self> {
        let mapped = (size + guard).next_multiple_of(STEP_BYTES);
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: the kernel picks a free place, and only that is touched.
        unsafe {
            let start = mmap_anonymous(ptr::null_mut(), mapped, access, MapFlags::PRIVATE)?;
            let memory = Self { start: start.cast(), size, guard, mapped };
            // One huge page costs less than the hundreds of faults that a start takes otherwise. The kernel
            // gives it only while all of it is writable, so it is touched before the guard is set.
            if madvise(start, mapped, Advice::LinuxHugepage).is_ok() {
                memory.start.write_volatile(0);
            }
            memory.close_tail()?;
            Ok(memory)
        }
    }

    fn remap(&mut self, mapped: usize) -> io::Result<()> {
        // SAFETY: the mapping is ours, and wasmtime asks where it is again after each growth.
        let moved = unsafe {
            // The kernel moves only a range that has one protection throughout.
            mprotect(self.start.cast(), self.mapped, READ_WRITE)?;
            mremap(self.start.cast(), self.mapped, mapped, MremapFlags::MAYMOVE)
        };
        if let Ok(start) = moved {
            self.start = start.cast();
            self.mapped = mapped;
        }
        self.close_tail()?;
        moved?;
        Ok(())
    }

    fn close_tail(&self) -> io::Result<()> {
        // SAFETY: the range is in the mapping, and past what the module may use.
        unsafe { mprotect(self.start.add(self.size).cast(), self.mapped - self.size, MprotectFlags::empty()) }
    }
}

// SAFETY: it keeps the layout that the struct describes, and moves only when it grows past its capacity.
unsafe impl LinearMemory for MovableMemory {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.mapped - self.guard
    }

    fn grow_to(&mut self, size: usize) -> Result<()> {
        if size > self.byte_capacity() {
            self.remap((size + self.guard).next_multiple_of(STEP_BYTES))?;
        }
        // SAFETY: the range is in the mapping.
        unsafe { mprotect(self.start.cast(), size, READ_WRITE) }?;
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.start
    }
}

impl Drop for MovableMemory {
    fn drop(&mut self) {
        // SAFETY: wasmtime drops a memory after its instance.
        let _ = unsafe { munmap(self.start.cast(), self.mapped) };
    }
}
