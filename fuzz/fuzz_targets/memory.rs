#![no_main]

use jsontally_oracles::{CountingAllocator, Target};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

libfuzzer_sys::fuzz_target!(|artifact: &[u8]| Target::Memory.run(artifact));
