//! Compiles what the wrapper links into programs.

use crate::process::{Result, rustc};
use std::hash::{BuildHasher, BuildHasherDefault};
use std::path::{Path, PathBuf};

const RUNTIME: &str = include_str!("runtime.rs");

/// A configure script links test programs, which have no runtime.
const STAND_IN: &str = r#"#ifndef __ASSEMBLER__
__asm__(".pushsection .text\n.weak __sanitizer_cov_trace_pc\n.type __sanitizer_cov_trace_pc,%function\n"
        "__sanitizer_cov_trace_pc: ret\n.popsection");
#endif
"#;

/// The functions of libc that the runtime stands in for.
pub fn wrapped() -> impl Iterator<Item = &'static str> {
    RUNTIME.lines().filter_map(|line| line.strip_prefix("wrap! { ")?.split('(').next())
}

/// It holds the names of the counted crates and of the build, so that a program knows them however it is started.
pub fn runtime(folder: &Path, scratch: &Path, counted: &[String], build: &str) -> Result<PathBuf> {
    let text = |symbol: &str, text: &str| {
        let name = symbol.to_uppercase();
        let bytes = format!("{text}\0").into_bytes();
        format!("#[unsafe(export_name = {symbol:?})]\npub static {name}: [u8; {}] = {bytes:?};\n", bytes.len())
    };
    compile(
        folder,
        scratch,
        &[RUNTIME, &text("twincheck_counted_3", &counted.join(",")), &text("twincheck_build_3", build)].concat(),
    )
}

pub fn c_flags(folder: &Path, scratch: &Path) -> Result<PathBuf> {
    let header = folder.join("stand-in.h");
    let mut flags = "-fsanitize-coverage=trace-pc".to_owned();
    // CFLAGS has no quoting.
    if let Some(path) = header.to_str().filter(|path| !path.contains(char::is_whitespace)) {
        flags += &format!(" -include{path}");
    }
    let source = format!("{}const FLAGS: &CStr = c{flags:?};\n", include_str!("c_flags.rs"));
    let archive = compile(folder, scratch, &source)?;
    if !header.exists() {
        std::fs::write(&header, STAND_IN).map_err(|error| format!("cannot write {}: {error}", header.display()))?;
    }
    Ok(archive)
}

fn compile(folder: &Path, scratch: &Path, source: &str) -> Result<PathBuf> {
    let archive = folder.join(format!("lib{:x}.rlib", BuildHasherDefault::<fnv::FnvHasher>::new().hash_one(source)));
    let build = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        std::fs::write(scratch.join("runtime.rs"), source)?;
        let mut rustc = rustc();
        rustc.args(["--edition=2024", "--crate-type=rlib", "-Copt-level=3", "-Ccodegen-units=1", "-Cembed-bitcode=no"]);
        rustc.args(["-Cpanic=abort", "-Cforce-unwind-tables=yes"]);
        if !rustc.arg(scratch.join("runtime.rs")).arg("--out-dir").arg(scratch).status()?.success() {
            return Err(std::io::Error::other("rustc failed"));
        }
        // Another run must not find half of it.
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        std::fs::copy(scratch.join("libruntime.rlib"), &draft)?;
        draft.persist(&archive)?;
        Ok(())
    };
    if !archive.exists() {
        build().map_err(|error| format!("cannot build the runtime in {}: {error}", folder.display()))?;
    }
    Ok(archive)
}
