//! Debian 12's own kernel under QEMU, in which a test binary runs all its other tests again.

use std::process::Command;
use std::{env, fs};

use crate::{binary, require, run, tools, write};

/// Runs this test binary in the machine, with these of the project's programs, and asserts that every test passes.
/// The machine has little more than a shell and Perl. Tests whose names hold one of `left_out` stay out of it.
pub fn run_this_suite(programs: &[&str], left_out: &[&str]) {
    let machine = tools().join("machine");
    require!("qemu-system-x86_64", "cpio", machine.join("recipe"));

    let folder = tempfile::tempdir().unwrap();
    let (suite, this_test) = (folder.path().join("suite"), std::thread::current().name().unwrap().to_owned());
    let skipped = [&[this_test.as_str()], left_out].concat().join(" --skip ");
    write(suite.join("run"), format!("CI=true AROMBA_TEST_BINARIES=/suite /suite/tests --skip {skipped}\n"));
    fs::copy(env::current_exe().unwrap(), suite.join("tests")).unwrap();
    for program in programs {
        fs::copy(binary(program), suite.join(program)).unwrap();
    }
    let pack = r#"chmod -R a+rX suite && { cat "$0/system.cpio"; find suite | cpio --quiet -o -H newc; } >initrd"#;
    run(Command::new("sh").args(["-c", pack]).arg(&machine).current_dir(&folder)).ok();

    // When init ends the kernel panics, which ends QEMU. With fixed addresses, QEMU translates each program only once.
    let mut qemu = Command::new("timeout");
    qemu.args(
        "900 qemu-system-x86_64 -accel tcg -smp 2 -m 2048 -nic none -nographic -no-reboot -initrd initrd".split(' '),
    );
    qemu.args([
        "-append",
        "console=ttyS0 loglevel=0 panic=-1 mitigations=off norandmaps nokaslr init_on_alloc=0",
        "-kernel",
    ])
    .arg(machine.join("kernel"));
    let ran = run(qemu.current_dir(&folder)).ok();
    ran.says("kernel 6.1.").says("test result: ok.").never_says("ok. 0 passed").says("suite exited with 0");
}
