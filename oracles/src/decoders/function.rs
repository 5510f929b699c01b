//! A user's decoder that is one function, and needs no adapter of its own.
//!
//! Bytes in its result are read as a string. A date or the like is one value that equals no JSON.
//! `undefined`, and null from a blank input, are no value.

use std::fmt;

use crate::Error;

/// A language in which a function can be a decoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// Python.
    Python,
    /// Node.js.
    Node,
}

/// It takes bytes, and returns their value or raises an error. It displays as it was written.
#[derive(Clone, Debug)]
pub struct Function {
    pub(super) runtime: Runtime,
    /// `MODULE:NAME`.
    pub(super) name: String,
    pub(super) interpreter: Option<String>,
}

impl Function {
    /// Reads `MODULE:NAME`, or `MODULE:NAME@INTERPRETER`.
    pub fn parse(runtime: Runtime, text: &str) -> Result<Self, Error> {
        let (module, rest) = text.split_once(':').unwrap_or_default();
        let (name, interpreter) = match rest.split_once('@') {
            Some((name, interpreter)) => (name, Some(interpreter)),
            None => (rest, None),
        };
        let is_a_path = runtime == Runtime::Python && module.contains(['/', '\\']);
        if module.is_empty()
            || name.is_empty()
            || name.contains(':')
            || interpreter == Some("")
            || is_a_path
        {
            let form = match runtime {
                Runtime::Python => "MODULE:FUNCTION, such as json:loads or app.body:decode",
                Runtime::Node => "MODULE:EXPORT, such as json5:parse or ./body.js:decode",
            };
            return Err(Error(format!("{text:?} is not {form}")));
        }
        Ok(Self {
            runtime,
            name: format!("{module}:{name}"),
            interpreter: interpreter.map(Into::into),
        })
    }

    /// The flag that adds it.
    pub fn flag(&self) -> &'static str {
        match self.runtime {
            Runtime::Python => "--python",
            Runtime::Node => "--node",
        }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        (self.interpreter.iter()).try_for_each(|it| write!(f, "@{it}"))
    }
}
