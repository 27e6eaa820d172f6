fn main() -> std::process::ExitCode {
    aromba_publish::main()
}
