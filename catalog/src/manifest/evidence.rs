//! One item of `suggest.when`.

use std::fmt;
use std::str::FromStr;

use crate::name;
use crate::path::PathPattern;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Binary(String),
    Port(u16),
    Container(String),
    Path(PathPattern),
}

impl FromStr for Evidence {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("binary", program)) if name::is_program(program) => Ok(Self::Binary(program.into())),
            Some(("container", name)) if name::is_file_stem(name) => Ok(Self::Container(name.into())),
            Some(("port", port)) => port.parse().map(Self::Port).map_err(|_| format!("`{port}` is not a port")),
            Some(("path", path)) => path.parse().map(Self::Path),
            _ => Err(format!("`{text}` is none of binary:NAME, port:NUMBER, container:NAME and path:PATH")),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary(program) => write!(f, "binary:{program}"),
            Self::Port(port) => write!(f, "port:{port}"),
            Self::Container(name) => write!(f, "container:{name}"),
            Self::Path(path) => write!(f, "path:{path}"),
        }
    }
}

crate::stored_as_text!(Evidence);
