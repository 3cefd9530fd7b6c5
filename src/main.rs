fn main() -> std::process::ExitCode {
    waitlist::main()
}
