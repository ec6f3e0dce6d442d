/// Parsing and inference allocate many small blocks; this also serves tree-sitter's C code.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    keylint::run()
}
