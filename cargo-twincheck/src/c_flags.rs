//! Linked into the build script of a counted crate, so that the C which it compiles is counted too. This file is
//! compiled alone, with `FLAGS` added.
//!
//! Setting the variables for all of cargo would rebuild every crate that has C, each time counting is switched.
#![no_std]

use core::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn setenv(name: *const c_char, value: *const c_char, overwrite: c_int) -> c_int;
    fn asprintf(to: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

#[unsafe(export_name = "twincheck_c_flags")]
#[unsafe(link_section = ".init_array")]
pub static BEFORE_MAIN: extern "C" fn() = add_flags;

extern "C" fn add_flags() {
    add_to(c"CFLAGS");
    add_to(c"CXXFLAGS");
}

#[inline(always)]
fn add_to(variable: &CStr) {
    // SAFETY: every string ends in NUL, and no other thread runs before `main`.
    unsafe {
        let set = getenv(variable.as_ptr());
        let mut all = core::ptr::null_mut();
        let set = if set.is_null() { c"".as_ptr() } else { set };
        if asprintf(&raw mut all, c"%s %s".as_ptr(), set, FLAGS.as_ptr()) >= 0 {
            setenv(variable.as_ptr(), all, 1);
        }
    }
}
