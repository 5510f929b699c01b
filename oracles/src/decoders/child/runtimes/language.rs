//! How an adapter in each language is built and run.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use crate::decoders::child::cache::{self, Source};
use crate::decoders::{Function, Runtime, Start};

macro_rules! adapter {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../../adapters/", $name)))
    };
}
pub(super) use adapter;

const CLASSPATH: &str = "JSONTALLY_CLASSPATH";
const SYSTEM_JARS: &str = "/usr/share/java";

pub(super) enum Language {
    Go,
    Node,
    Php,
    /// With the module to import.
    Python(&'static str),
    /// With the library to require.
    Ruby(&'static str),
    Java {
        adapter: Source,
        /// Where no class path is given, these are looked for among the system's.
        jars: &'static [&'static str],
    },
    /// For C libraries too: the adapter, and the library's name in pkg-config.
    Cpp(Source, &'static str),
    /// The same, for a library that is all in its headers, and so is compiled with the adapter.
    CppHeaders(Source, &'static str),
}

/// A program and its arguments.
pub(super) struct CommandLine(Vec<OsString>);

impl CommandLine {
    fn new(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self(words.into_iter().map(Into::into).collect())
    }

    pub(super) fn command(&self, way: &str) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).arg(way);
        command
    }
}

impl Language {
    pub(super) fn start(&self) -> Start {
        match self {
            Self::Go | Self::Php | Self::Cpp(..) | Self::CppHeaders(..) => Start::Program,
            Self::Node | Self::Python(_) | Self::Ruby(_) => Start::Interpreter,
            Self::Java { .. } => Start::Jvm,
        }
    }

    /// Compiles the adapter unless that has been done, and says how to run it. It calls `compiling` first.
    pub(super) fn prepare(&self, compiling: &dyn Fn()) -> io::Result<CommandLine> {
        let script = |words: &[&str]| Ok(CommandLine::new(words));
        match *self {
            Self::Go => go(false, compiling),
            Self::Node => script(&["node", "-e", adapter!("adapter.js").1]),
            Self::Php => {
                let code = adapter!("adapter.php").1.trim_start_matches("<?php");
                let settings = ["-n", "-dmemory_limit=-1", "-ddisplay_errors=stderr"];
                script(&[&["php"], &settings[..], &["-r", code, "--"]].concat())
            }
            // Isolated, so that a json.py in the folder under review is not what gets imported.
            Self::Python(module) => {
                script(&["python3", "-I", "-c", adapter!("adapter.py").1, module])
            }
            Self::Ruby(library) => script(&["ruby", "-e", adapter!("adapter.rb").1, library]),
            Self::Java { adapter, jars } => java(adapter, jars, compiling),
            Self::Cpp(adapter, package) | Self::CppHeaders(adapter, package) => {
                cpp(adapter, package, false, compiling)
            }
        }
    }

    /// The same for a build that reports coverage, if there can be one.
    pub(super) fn prepare_traced(&self, compiling: &dyn Fn()) -> Option<CommandLine> {
        match *self {
            Self::Go => go(true, compiling).ok(),
            Self::CppHeaders(adapter, package) => cpp(adapter, package, true, compiling).ok(),
            _ => None,
        }
    }
}

/// What runs a user's function, which is configured in `folder`.
pub(crate) fn function(function: &Function, folder: Option<&Path>) -> Command {
    let (program, flags, [adapter, tracer]) = match function.runtime {
        Runtime::Python => {
            // Until the adapter has its own imports, it keeps the current folder off the path.
            let start =
                "import sys; sys.path[:1] = filter(None, sys.path[:1]); exec(sys.argv.pop(1))";
            (
                "python3",
                &["-B", "-c", start][..],
                [adapter!("adapter.py"), adapter!("tracer.py")],
            )
        }
        Runtime::Node => (
            "node",
            &["--expose-internals", "-e"][..],
            [adapter!("adapter.js"), adapter!("tracer.js")],
        ),
    };
    let mut program = PathBuf::from(function.interpreter.as_deref().unwrap_or(program));
    if let Some(folder) = folder.filter(|_| program.components().count() > 1) {
        program = path::absolute(folder.join(&program)).unwrap_or(program);
    }
    let mut command = Command::new(program);
    command
        .args(flags)
        .args([adapter.1, "--", &function.name, tracer.1]);
    command
}

fn go(is_traced: bool, compiling: &dyn Fn()) -> io::Result<CommandLine> {
    let sources = &[adapter!("adapter.go"), adapter!("coverage.go")][..1 + usize::from(is_traced)];
    let go = |arguments| {
        let mut go = command("go", arguments);
        // The decoder under test is the installed one, whatever go.mod or go.work is near.
        go.envs([
            ("GOTOOLCHAIN", "local"),
            ("GOWORK", "off"),
            ("CGO_ENABLED", "0"),
        ]);
        go
    };
    let settings = ["env", "GOVERSION", "GOOS", "GOARCH", "GOEXPERIMENT"];
    let toolchain = run(&mut go(&settings))?;
    let mut build = vec!["build"];
    build.extend(is_traced.then_some("-gcflags=encoding/json/...=-d=libfuzzer"));
    build.extend(sources.iter().map(|it| it.0));
    let folder = cache::compiled(sources, &toolchain, |folder| {
        compiling();
        run(go(&build).current_dir(folder)).map(drop)
    })?;
    Ok(CommandLine::new([folder.join("adapter")]))
}

fn cpp(
    adapter: Source,
    package: &str,
    is_traced: bool,
    compiling: &dyn Fn(),
) -> io::Result<CommandLine> {
    // More optimising would take longer than a run spends decoding.
    const FLAGS: &[&str] = &["-std=c++17", "-O1", "-DNDEBUG", "-w", "-pthread"];
    let version = run(&mut command("pkg-config", &["--modversion", package]))?;
    let library = run(&mut command("pkg-config", &["--cflags", "--libs", package]))?;
    let compiler = run(&mut command("c++", &["--version"]))?;
    let toolchain = format!("{FLAGS:?}{version}{library}{compiler}");
    let sources = [adapter!("protocol.hpp"), adapter, adapter!("coverage.c")];
    let folder = cache::compiled(
        &sources[..2 + usize::from(is_traced)],
        &toolchain,
        |folder| {
            compiling();
            let compile = |words: &[&str]| {
                let mut compile = command("c++", FLAGS);
                compile.arg("-Wfatal-errors").args(words);
                run(compile.args(library.split_whitespace()).current_dir(folder)).map(drop)
            };
            if !is_traced {
                return compile(&["-o", "adapter", adapter.0]);
            }
            let tracing = "-fsanitize-coverage=trace-pc,trace-cmp";
            compile(&[
                tracing,
                "-DJSONTALLY_COVERAGE",
                "-c",
                "-o",
                "adapter.o",
                adapter.0,
            ])?;
            compile(&["-o", "adapter", "adapter.o", "coverage.c"])
        },
    )?;
    Ok(CommandLine::new([folder.join("adapter")]))
}

fn java(adapter: Source, system_jars: &[&str], compiling: &dyn Fn()) -> io::Result<CommandLine> {
    let mut classpath = jars(system_jars)?;
    let jars = env::join_paths(&classpath).map_err(io::Error::other)?;
    let sources = [
        adapter!("Adapter.java"),
        adapter!("Field.java"),
        adapter!("TreeText.java"),
        adapter,
    ];
    let ported = (adapter.0 == "JacksonAdapter.java").then(|| for_jackson_3(adapter.1));
    let folder = cache::compiled(&sources, &format!("{jars:?}{ported:?}"), |folder| {
        compiling();
        let mut javac = command("javac", &["--release", "17", "-proc:none"]);
        javac.args(["-J-XX:TieredStopAtLevel=1", "-Xmaxerrs", "1", "-cp"]);
        javac.arg(&jars).args(sources.map(|(name, _)| name));
        match (run(javac.current_dir(folder)), &ported) {
            (Err(as_2), Some(ported)) => {
                fs::write(folder.join(adapter.0), ported)?;
                let both = |as_3| io::Error::other(format!("{as_2}; for Jackson 3, {as_3}"));
                run(&mut javac).map(drop).map_err(both)
            }
            (compiled, _) => compiled.map(drop),
        }
    })?;
    classpath.insert(0, folder);
    // One collector thread and the quick compiler: several JVMs share the machine with us.
    // Most inputs are rejected, and a stack trace costs more than the parse.
    let mut java = CommandLine::new([
        "java",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-StackTraceInThrowable",
        "-Xms32m",
        "-cp",
    ]);
    let classpath = env::join_paths(classpath).map_err(io::Error::other)?;
    let class = adapter.0.trim_end_matches(".java");
    java.0.extend([classpath, class.into()]);
    Ok(java)
}

/// Jackson 3 has another package, a few other names, and unchecked exceptions.
fn for_jackson_3(adapter: &str) -> String {
    adapter
        .replace("com.fasterxml.jackson", "tools.jackson")
        .replace("core.JsonFactory", "core.json.JsonFactory")
        .replace("TextNode", "StringNode")
        .replace("textNode", "stringNode")
        .replace(".fields()", ".properties().iterator()")
        .replace(
            "(IOException ",
            "(IOException | tools.jackson.core.JacksonException ",
        )
}

fn jars(system_jars: &[&str]) -> io::Result<Vec<PathBuf>> {
    if let Some(classpath) = env::var_os(CLASSPATH) {
        return env::split_paths(&classpath).map(path::absolute).collect();
    }
    let locate = |name| match PathBuf::from(format!("{SYSTEM_JARS}/{name}.jar")) {
        jar if jar.exists() => Ok(jar),
        jar => Err(io::Error::other(format!("there is no {}", jar.display()))),
    };
    system_jars.iter().map(locate).collect()
}

fn command(program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

/// Runs a tool to its end and returns what it printed.
fn run(command: &mut Command) -> io::Result<String> {
    let tool = command.get_program().display().to_string();
    let output = (command.stdin(Stdio::null()).output())
        .map_err(|error| io::Error::other(format!("cannot run `{tool}`: {error}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(output.stderr.trim_ascii());
        return Err(io::Error::other(format!(
            "`{tool}` failed, saying {complaint:?}"
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
