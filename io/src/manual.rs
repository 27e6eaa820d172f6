//! The hidden `generate` command of both programs, for those who package them.

use std::path::PathBuf;

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use clap_complete::Shell;

use crate::{PathContext, files};

/// Write man pages to DIR/man/, and completions for bash, zsh and fish to DIR/completions/
#[derive(clap::Args)]
#[command(after_help = "Example:\n  generate target/package")]
pub struct Generate {
    #[arg(value_name = "DIR")]
    out: PathBuf,
}

impl Generate {
    pub fn run<Cli: clap::CommandFactory>(&self) -> Result<Exit> {
        let (man, completions) = (self.out.join("man"), self.out.join("completions"));
        files::make_folder(&man, 0o755)?;
        files::make_folder(&completions, 0o755)?;
        clap_mangen::generate_to(Cli::command(), &man).at("write", &man)?;
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            let name = Cli::command().get_name().to_owned();
            clap_complete::generate_to(shell, &mut Cli::command(), name, &completions).at("write", &completions)?;
        }
        Ok(Exit::Done)
    }
}
