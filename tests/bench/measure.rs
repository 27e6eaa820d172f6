//! Whole commands, timed in turns so that a change in the machine's mood meets all of them alike.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use aromba_tests::{World, binary, run};

pub struct Contender<'a> {
    command: Command,
    prepare: Box<dyn FnMut() + 'a>,
}

impl<'a> Contender<'a> {
    pub fn program(world: &World, program: &str, args: &[&str]) -> Self {
        let path = if program.starts_with("aromba-") {
            binary(program)
        } else {
            aromba_tests::program(program).expect(program)
        };
        let mut command = world.command(path);
        // Cargo's library path would slow the start of every dynamically linked peer.
        command.args(args).env_remove("LD_LIBRARY_PATH").stdin(Stdio::null());
        Self { command, prepare: Box::new(|| {}) }
    }

    pub fn verify(world: &World, args: &[&str]) -> Self {
        Self::program(world, "aromba-verify", args)
    }

    pub fn script(world: &World, script: &str) -> Self {
        Self::program(world, "sh", &["-ec", script])
    }

    /// Done before each turn, and not timed. The disk is then synced, so that no turn pays for another's writes.
    pub fn after(self, mut prepare: impl FnMut() + 'a) -> Self {
        let prepare = Box::new(move || {
            prepare();
            rustix::fs::sync();
        });
        Self { prepare, ..self }
    }

    fn milliseconds(&mut self) -> f64 {
        (self.prepare)();
        self.command.stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        let status = self.command.status().unwrap();
        let elapsed = started.elapsed();
        // An alert is a run that worked.
        if !matches!(status.code(), Some(0 | 4)) {
            panic!("{status}, and then {}", run(self.command.stdout(Stdio::piped()).stderr(Stdio::piped())));
        }
        elapsed.as_secs_f64() * 1000.0
    }

    /// The largest resident set of any one of its processes, in MB.
    pub fn peak_mb(&mut self, world: &World) -> f64 {
        (self.prepare)();
        let mut timed = world.command("/usr/bin/time");
        run(timed.args(["-q", "-f", "%M", "-o", "peak"]).arg(self.command.get_program()).args(self.command.get_args()));
        fs::read_to_string(world.path("peak")).unwrap().trim().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

/// The median milliseconds of each, after one turn to warm up.
pub fn medians<const N: usize>(turns: usize, contenders: [&mut Contender; N]) -> [f64; N] {
    medians_of_streaks(turns, 1, contenders)
}

/// A turn is a streak of runs. The kernel takes a sandbox apart after its command has ended, and so each pays for its own.
pub fn medians_of_streaks<const N: usize>(
    turns: usize,
    streak: usize,
    mut contenders: [&mut Contender; N],
) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..=turns {
        for (contender, own) in contenders.iter_mut().zip(&mut times) {
            own.extend((0..streak).map(|_| contender.milliseconds()));
        }
    }
    times.map(|mut own| {
        own.drain(..streak);
        own.sort_by(f64::total_cmp);
        own[own.len() / 2]
    })
}

pub fn ms(milliseconds: f64) -> String {
    format!("{milliseconds:.*} ms", if milliseconds < 10.0 { 2 } else { usize::from(milliseconds < 100.0) })
}

pub fn heading(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn ratio_heading() {
    heading(&["Work", "Aromba", "Compared with", "Its time", "Ratio", "Target"]);
}

pub fn ratio(work: &str, ours: f64, peer: &str, theirs: f64, target: f64) {
    let verdict = if ours / theirs <= target { "met" } else { "**missed**" };
    println!("| {work} | {} | {peer} | {} | {:.2} | {target}: {verdict} |", ms(ours), ms(theirs), ours / theirs);
}

/// Runs a step of the set-up.
pub fn shell(world: &World, script: &str) {
    run(world.command("sh").args(["-ec", script])).ok();
}
