fn main() -> std::process::ExitCode {
    mumt::run_command_line()
}
