//! The guest's allocator.
//!
//! An instance lives for one call, so allocation is a pointer bump. It starts in what is left of
//! the initial memory, because growing a memory costs the host a system call. Blocks come
//! in powers of two and freed ones are reused, so a rule that builds and drops strings for
//! thousands of files does not run out of memory.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_grow, memory_size};
use std::cell::Cell;
use std::ptr;

const PAGE_BYTES: usize = 1 << 16;
/// The memory doubles up to this step. Past it, doubling would waste too much of the rule's limit.
const MAX_SPARE_PAGES: usize = 64;
/// The smallest block, and the alignment of all of them.
const MIN_BLOCK: usize = 16;

unsafe extern "C" {
    /// Placed by the linker after the stack and the data.
    static __heap_base: u8;
}

#[global_allocator]
static ALLOCATOR: Bump = Bump {
    next: Cell::new(0),
    end: Cell::new(0),
    freed: [const { Cell::new(ptr::null_mut()) }; usize::BITS as usize],
};

struct Bump {
    next: Cell<usize>,
    /// Zero until the first allocation.
    end: Cell<usize>,
    /// By size class, a list linked through each block's first word.
    freed: [Cell<*mut u8>; usize::BITS as usize],
}

// SAFETY: a rule has one thread.
unsafe impl Sync for Bump {}

// SAFETY: every block is aligned as asked, holds at least the size asked, lies above the program's
// data in memory that nothing else uses, and is handed out again only after it was freed.
unsafe impl GlobalAlloc for Bump {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let class = size_class(layout.size());
        let block = self.freed[class].get();
        if block.is_null() || layout.align() > MIN_BLOCK {
            return self.bump(1 << class, layout.align().max(MIN_BLOCK));
        }
        // SAFETY: `dealloc` stored the link in this block.
        self.freed[class].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let next = self.freed[size_class(layout.size())].replace(block);
        // SAFETY: the block is ours again, and large and aligned enough for a pointer.
        unsafe { block.cast::<*mut u8>().write(next) };
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // A block that shrinks is later freed into a smaller class, which it still fills.
        if size_class(size) <= size_class(layout.size()) {
            return block;
        }
        // SAFETY: the caller vouches for the new layout, and for `block` having the old one.
        unsafe {
            let larger = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !larger.is_null() {
                ptr::copy_nonoverlapping(block, larger, layout.size());
                self.dealloc(block, layout);
            }
            larger
        }
    }
}

impl Bump {
    fn bump(&self, size: usize, align: usize) -> *mut u8 {
        if self.end.get() == 0 {
            self.next.set((&raw const __heap_base).expose_provenance());
            self.end.set(memory_size(0) * PAGE_BYTES);
        }
        let start = self.next.get().next_multiple_of(align);
        let Some(next) = start.checked_add(size) else {
            return ptr::null_mut();
        };
        if next > self.end.get() {
            let missing = (next - self.end.get()).div_ceil(PAGE_BYTES);
            if memory_grow(0, missing.max(memory_size(0).min(MAX_SPARE_PAGES))) == usize::MAX {
                return ptr::null_mut();
            }
            self.end.set(memory_size(0).saturating_mul(PAGE_BYTES));
        }
        self.next.set(next);
        ptr::with_exposed_provenance_mut(start)
    }
}

fn size_class(size: usize) -> usize {
    size.max(MIN_BLOCK).next_power_of_two().trailing_zeros() as usize
}
