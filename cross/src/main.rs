//! `probe-cli BACKEND INPUTS`

fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let mut next = || arguments.next().expect("usage: probe-cli BACKEND INPUTS");
    let (backend, inputs) = (next(), std::fs::read_to_string(next())?);
    print!("{}", probe::answer(&backend.to_string_lossy(), &inputs));
    Ok(())
}
