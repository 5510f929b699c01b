//! Writes docs/commands.md from the command line's definition, so that the two cannot differ.

use std::collections::{BTreeMap, HashMap};

use clap::{Arg, Command, CommandFactory};

#[test]
fn the_command_reference_is_current() {
    let mut cli = crate::Cli::command();
    cli.build();
    let mut page = "# Commands\n\n<!-- Generated: UPDATE_EXPECT=1 cargo test -p jsontally-cli --bin jsontally -->\n\n".to_owned();
    page += &format!(
        "{}.\nResults go to standard output; progress and notes go to standard error.\n",
        about(&cli)
    );
    page += &examples(&cli);
    let mut first_seen = HashMap::new();
    for command in cli
        .get_subcommands_mut()
        .filter(|it| it.get_name() != "help")
    {
        let usage = command.render_usage().to_string();
        page += &format!("\n## {}\n\n{}.\n\n", command.get_name(), about(command));
        page += &format!("`{}`\n\n", usage.trim_start_matches("Usage: "));
        page += &arguments(command, &mut first_seen);
        page += &examples(command);
    }
    expect_test::expect_file!["../../docs/commands.md"].assert_eq(&page);
}

/// A row stands under the first command that has it, and later ones point there.
fn arguments(command: &Command, first_seen: &mut HashMap<String, String>) -> String {
    let (mut table, mut shared) = (String::new(), BTreeMap::<_, Vec<_>>::new());
    let is_shown = |it: &&Arg| it.get_id() != "help" && !it.is_hide_set();
    for argument in command.get_arguments().filter(is_shown) {
        let first = first_seen.entry(row(argument));
        let first = first.or_insert_with(|| command.get_name().into()).clone();
        match argument.get_long().filter(|_| first != command.get_name()) {
            Some(flag) => shared.entry(first).or_default().push(format!("`--{flag}`")),
            None => table += &row(argument),
        }
    }
    let line = |(first, flags): (_, Vec<_>)| {
        format!("\nAs for [`{first}`](#{first}): {}.\n", flags.join(", "))
    };
    let shared = String::from_iter(shared.into_iter().map(line));
    format!("| argument | default | meaning |\n| --- | --- | --- |\n{table}{shared}")
}

fn about(command: &Command) -> String {
    command
        .get_about()
        .expect("every command says what it does")
        .to_string()
}

fn examples(command: &Command) -> String {
    let examples = command.get_after_help().or(command.get_after_long_help());
    format!(
        "\n```text\n{}\n```\n",
        examples.expect("every command has examples")
    )
}

fn row(argument: &Arg) -> String {
    let takes_values = argument.get_action().takes_values();
    let defaults = argument
        .get_default_values()
        .iter()
        .filter(|_| takes_values);
    let defaults: Vec<_> = defaults.map(|it| format!("`{}`", it.display())).collect();
    let mut meaning = argument
        .get_help()
        .expect("every argument has help")
        .to_string();
    let choices = argument.get_possible_values();
    if !choices.is_empty() {
        let names: Vec<_> = choices
            .iter()
            .map(|it| format!("`{}`", it.get_name()))
            .collect();
        meaning += &format!(". One of {}", names.join(", "));
    }
    format!("| `{argument}` | {} | {meaning} |\n", defaults.join(", "))
}
