//! Which oracles a panel has.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jsontally_scanner::Dialect;

use super::child::{self, Child};
use super::reference::Reference;
use super::{Fields, Function, Oracle, OracleInfo, Reads, RustOracle};
use crate::files::short_hash;
use crate::{Config, Error, Guard, Progress};

/// What a decoder that is added without a name is called, before its number.
pub(crate) const UNNAMED: &str = "cmd";

/// What to assemble a [`Panel`](crate::Panel) from. The default is every oracle that can run here,
/// against jsontally's own counter.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Oracles or whole decoders by name, each of which has to run. Empty means all that can, and
    /// `cmd` all that were added.
    pub oracles: Vec<String>,
    /// Shell commands to add as the oracles `cmd/1`, `cmd/2` and so on. They always run.
    pub oracle_commands: Vec<String>,
    /// The same for functions, whose numbers go on from there.
    pub functions: Vec<Function>,
    /// Its decoders are selected as the built-in ones are.
    pub config: Config,
    /// Keeps the oracles that this dialect bounds. It is also the dialect of the subject and of
    /// added oracles, which is otherwise strict.
    pub dialect: Option<Dialect>,
    /// A shell command to put in the place of jsontally's counter.
    pub subject: Option<String>,
    /// What an input has to pass to be judged.
    pub guard: Guard,
    /// Makes an error of any oracle that cannot run.
    pub require_all: bool,
    /// How long a child has for one answer, and as long again for each MiB of the input.
    pub timeout: Duration,
    /// Asks for the values that the decoders build.
    pub values: bool,
    /// How many threads work at once. The result is the same for any number.
    pub jobs: Option<NonZero<usize>>,
    /// Called with a decoder's name before its adapter is compiled, which only a first run does.
    pub on_compile: fn(&str),
    /// Kept up to date for another thread to show.
    pub progress: Arc<Progress>,
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            oracles: Vec::new(),
            oracle_commands: Vec::new(),
            functions: Vec::new(),
            config: Config::default(),
            dialect: None,
            subject: None,
            guard: Guard::NONE,
            require_all: false,
            timeout: Duration::from_secs(10),
            values: false,
            jobs: None,
            on_compile: |_| {},
            progress: Arc::default(),
        }
    }
}

/// A user's decoder.
#[derive(Clone, Debug)]
pub(crate) struct AddedDecoder {
    pub(crate) name: String,
    pub(crate) launch: Launch,
    /// The folder in which that runs, if not the current one.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) dialect: Option<Dialect>,
}

#[derive(Clone, Debug)]
pub(crate) enum Launch {
    /// An adapter of the user's, through the shell.
    Command(String),
    Function(Function),
}

/// What a run needs of its oracles beyond the user's [`Selection`].
#[derive(Default)]
pub(crate) struct Needs {
    pub(crate) coverage: bool,
    pub(crate) fields: Option<Arc<Fields>>,
}

/// An oracle that cannot run here.
#[derive(Clone, Debug)]
pub struct Skipped {
    /// The oracle, with no version.
    pub oracle: OracleInfo,
    /// What is missing, and what to install.
    pub reason: String,
}

type Running = Vec<Box<dyn Oracle>>;

impl Selection {
    /// The oracles that run, with the subject after them, and those that cannot.
    pub(crate) fn start(&self, needs: &Needs) -> Result<(Running, Vec<Skipped>), Error> {
        let commands = self.oracle_commands.iter().cloned().map(Launch::Command);
        let launches = commands.chain(self.functions.iter().cloned().map(Launch::Function));
        let unnamed = Vec::from_iter((1..).zip(launches).map(|(number, launch)| AddedDecoder {
            name: format!("{UNNAMED}/{number}"),
            launch,
            folder: None,
            dialect: None,
        }));
        let added = || self.config.decoders.iter().chain(&unnamed);
        let in_rust = || RustOracle::all().filter(|it| self.values || !it.repeats_a_count);
        let mut known = Vec::from_iter(in_rust().map(|it| it.info.clone()).chain(child::all()));
        known.retain(|it| self.values || !it.reads.is_typed());
        // It is no decoder, so it takes part only when it is named. A user's own may have its name.
        let reference =
            Some(Reference::new()).filter(|it| self.values && !self.config.has(&it.info().name));
        known.extend(reference.as_ref().map(|it| it.info().clone()));
        let reference = reference.filter(|it| self.oracles.contains(&it.info().name));
        for decoder in added() {
            let name = &decoder.name;
            if name == UNNAMED || known.iter().any(|it| answers_to(it, name)) {
                let problem = format!("the name {name:?} is taken; give that decoder another");
                return Err(Error(problem));
            }
            known.push(self.info_of(decoder));
        }
        (self.oracles.iter()).try_for_each(|name| self.check_name(name, &known))?;

        let added = added()
            .map(|it| (it, self.info_of(it)))
            .filter(|(_, info)| self.wants(info) || unnamed.iter().any(|it| it.name == info.name))
            .map(|(decoder, info)| Child::added(decoder, info, self, needs))
            .collect::<Result<Vec<_>, _>>()?;
        let (built_in, skipped) = child::start_built_in(self, needs);
        if let Some(Skipped { oracle, reason }) = skipped.first()
            && (self.require_all || !self.oracles.is_empty())
        {
            let problem = format!("the oracle {} cannot run: {reason}", oracle.name);
            return Err(Error(problem));
        }
        let subject = self.subject.iter().map(|it| Child::subject(it, self));
        let children = built_in.into_iter().chain(added).chain(subject);
        let in_rust = in_rust().filter(|it| self.wants(&it.info));
        let in_rust = in_rust.map(|it| it.boxed(self.values, needs));
        let reference = reference.into_iter().map(|it| Box::new(it) as _);
        let running = reference
            .chain(in_rust)
            .chain(children.map(|it| Box::new(it) as _));
        Ok((running.collect(), skipped))
    }

    /// Whether any decoder is added without a name.
    pub(crate) fn has_unnamed(&self) -> bool {
        !self.oracle_commands.is_empty() || !self.functions.is_empty()
    }

    /// The one dialect that is on trial. Our counter has them all, unless one is asked for.
    pub(crate) fn only_dialect(&self) -> Option<Dialect> {
        (self.dialect).or(self.subject.as_ref().map(|_| Dialect::default()))
    }

    pub(super) fn wants(&self, oracle: &OracleInfo) -> bool {
        let is_named = self.oracles.iter().any(|name| answers_to(oracle, name));
        (is_named || self.oracles.is_empty())
            && self.is_bounded(oracle)
            && match self.values {
                true => oracle.reads != Reads::Other,
                false => !oracle.reads.is_typed(),
            }
    }

    fn is_bounded(&self, oracle: &OracleInfo) -> bool {
        (self.only_dialect()).is_none_or(|dialect| oracle.is_bounded_by(dialect))
    }

    fn info_of(&self, decoder: &AddedDecoder) -> OracleInfo {
        let command = match &decoder.launch {
            Launch::Command(command) => command.clone(),
            Launch::Function(function) => format!("{} {function}", function.flag()),
        };
        OracleInfo {
            name: decoder.name.clone(),
            decoder: decoder.name.clone(),
            dialect: decoder.dialect.or(self.dialect).unwrap_or_default(),
            command_hash: Some(short_hash(command.as_bytes())),
            ..OracleInfo::default()
        }
    }

    fn check_name(&self, name: &str, known: &[OracleInfo]) -> Result<(), Error> {
        let named = Vec::from_iter(known.iter().filter(|it| answers_to(it, name)));
        Err(Error(match named.first() {
            _ if named.iter().any(|it| self.is_bounded(it)) => return Ok(()),
            Some(it) => format!("only the {} dialect bounds {name}", it.dialect),
            None => {
                let names = Vec::from_iter(known.iter().map(|it| &*it.name)).join(", ");
                format!("there is no oracle {name:?}; there are {names}")
            }
        }))
    }
}

fn answers_to(oracle: &OracleInfo, name: &str) -> bool {
    oracle.name == name || oracle.decoder == name || oracle.is_added() && name == UNNAMED
}
