//! What a rule can try when it is built against WASI.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::net::TcpStream;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

/// Everything that the rule can learn of the machine. `target` is a path, a space and an address.
pub fn probe(target: &str) -> String {
    let (path, address) = target.rsplit_once(' ').unwrap_or_default();
    println!("printed to stdout");
    eprintln!("printed to stderr");
    let started = Instant::now();
    format!(
        "read={} write={} list={} connect={} variables={} arguments={} now={:?} elapsed={:?} random={}",
        fs::read(path).is_ok(),
        fs::write(path, "overwritten").is_ok(),
        fs::read_dir(".").is_ok(),
        TcpStream::connect(address).is_ok(),
        env::vars().count(),
        env::args().count(),
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
        started.elapsed(),
        RandomState::new().hash_one(0),
    )
}

pub fn sleep() -> String {
    std::thread::sleep(Duration::from_secs(24 * 60 * 60));
    "woke".into()
}

pub fn hoard_handles() -> ! {
    loop {
        black_box(raw::subscribe_duration(1));
    }
}

/// Calls that take the host far longer than the fuel that they cost.
pub fn waste_time() -> ! {
    loop {
        black_box(raw::random_bytes(1 << 16));
    }
}

#[cfg(target_os = "wasi")]
mod raw {
    #[link(wasm_import_module = "wasi:clocks/monotonic-clock@0.2.0")]
    unsafe extern "C" {
        #[link_name = "subscribe-duration"]
        pub safe fn subscribe_duration(nanoseconds: u64) -> u32;
    }

    #[link(wasm_import_module = "wasi:random/random@0.2.0")]
    unsafe extern "C" {
        #[link_name = "get-random-bytes"]
        fn get_random_bytes(length: u64, list: *mut [usize; 2]);
    }

    pub fn random_bytes(length: u64) -> Vec<u8> {
        let mut list = [0; 2];
        // SAFETY: the host fills `list` with the address and length of bytes that it allocated
        // through this rule's allocator.
        unsafe {
            get_random_bytes(length, &raw mut list);
            Vec::from_raw_parts(std::ptr::with_exposed_provenance_mut(list[0]), list[1], list[1])
        }
    }
}

#[cfg(not(target_os = "wasi"))]
mod raw {
    pub fn subscribe_duration(_: u64) -> u32 {
        panic!("this act needs WASI")
    }

    pub fn random_bytes(_: u64) -> Vec<u8> {
        panic!("this act needs WASI")
    }
}
