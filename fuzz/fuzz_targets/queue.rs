#![no_main]
twincheck::fuzz_target!(twincheck_suites::queue::suite().build());

#[global_allocator]
static ALLOCATOR: twincheck::probe::CountingAllocator = twincheck::probe::CountingAllocator::new(std::alloc::System);
