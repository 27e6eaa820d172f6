/// Glibc's allocator does not reuse a compressor's aligned block, which would cost 300 kB for every package.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    aromba_publish::main()
}
