fn main() -> std::process::ExitCode {
    keylint::run()
}
