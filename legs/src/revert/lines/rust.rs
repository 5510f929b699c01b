//! Rust, by its tokens, so that a test inside a macro is found too.

use std::path::Path;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::Kind;
use crate::source::Source;

/// An item that begins with one of these ends at a `;`, and one of the next also at a block.
const TO_A_SEMICOLON: [&str; 5] = ["const", "static", "let", "type", "use"];
const TO_A_BLOCK: [&str; 7] = ["fn", "mod", "impl", "struct", "enum", "trait", "extern"];

pub fn kinds(text: &str) -> Vec<Kind> {
    let Ok(tokens) = text.parse() else {
        return Vec::new();
    };
    let mut kinds = vec![Kind::Idle; text.lines().count()];
    mark_all(tokens, &mut kinds);
    kinds
}

/// Whether a `#[cfg(test)] mod` declares `file`, or a module around it.
pub fn is_test_module(file: &Path, source: &Source) -> bool {
    let declares = |parent: &Path, name: &str| {
        let (text, item) = (
            source.text(parent).unwrap_or_default(),
            format!("mod {name};"),
        );
        let is_it = |(kind, line): (Kind, &str)| kind == Kind::Test && line.contains(&item);
        text.contains(&item) && kinds(text).into_iter().zip(text.lines()).any(is_it)
    };
    let is_declared = |module: &Path| {
        let name = module.file_stem().unwrap_or_default().to_string_lossy();
        let beside = ["mod.rs", "lib.rs", "main.rs"].map(|it| module.with_file_name(it));
        let above = module.parent().map(|it| it.with_extension("rs"));
        beside
            .into_iter()
            .chain(above)
            .any(|it| declares(&it, &name))
    };
    file.extension().is_some_and(|it| it == "rs") && file.ancestors().any(is_declared)
}

fn mark(kinds: &mut [Kind], from: Span, to: Span, kind: Kind) {
    let lines = kinds.iter_mut().take(to.end().line);
    lines
        .skip(from.start().line - 1)
        .for_each(|it| *it = kind.max(*it));
}

fn mark_all(tokens: TokenStream, kinds: &mut [Kind]) {
    let tokens = Vec::from_iter(tokens);
    let mut rest = &tokens[..];
    while let Some(first) = rest.first() {
        let (mut attributes, mut item) = (Vec::new(), rest);
        while let Some((attribute, after)) = Attribute::at(item) {
            attributes.push(attribute);
            item = after;
        }
        let of_tests = attributes.iter().find(|it| it.is_of_tests());
        if let Some(attribute) = of_tests {
            let length = if attribute.is_inner {
                item.len()
            } else {
                length(item)
            };
            let (taken, after) = rest.split_at(rest.len() - item.len() + length);
            mark(
                kinds,
                first.span(),
                taken[taken.len() - 1].span(),
                Kind::Test,
            );
            rest = after;
            continue;
        }
        for attribute in attributes.iter().filter(|it| !it.is_a_comment()) {
            mark(kinds, attribute.span, attribute.span, Kind::Code);
        }
        match item.first() {
            Some(TokenTree::Group(group)) => {
                mark(kinds, group.span_open(), group.span_open(), Kind::Code);
                mark_all(group.stream(), kinds);
                mark(kinds, group.span_close(), group.span_close(), Kind::Code);
            }
            Some(token) => mark(kinds, token.span(), token.span(), Kind::Code),
            None => {}
        }
        rest = item.get(1..).unwrap_or_default();
    }
}

/// How many of `tokens` make the item, statement or field that they begin with.
fn length(tokens: &[TokenTree]) -> usize {
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    let is_a_block =
        |it: &TokenTree| matches!(it, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    let head = tokens
        .iter()
        .take_while(|it| !matches!(it, TokenTree::Punct(_)) && !is_a_block(it));
    let has = |words: &[&str]| {
        let is_one = |it: &TokenTree| matches!(it, TokenTree::Ident(it) if words.iter().any(|word| it == word));
        head.clone().any(is_one)
    };
    let (to_a_block, to_a_semicolon) = (has(&TO_A_BLOCK), has(&TO_A_SEMICOLON));
    let mut angles = 0_usize;
    let ends_it = |token: &TokenTree| {
        angles = (angles + usize::from(is(token, '<'))).saturating_sub(is(token, '>').into());
        is(token, ';')
            || (is_a_block(token) && (to_a_block || !to_a_semicolon))
            || (is(token, ',') && angles == 0 && !to_a_block && !to_a_semicolon)
    };
    let length = tokens
        .iter()
        .position(ends_it)
        .map_or(tokens.len(), |it| it + 1);
    length
        + usize::from(
            tokens
                .get(length)
                .is_some_and(|it| is(it, ',') || is(it, ';')),
        )
}

struct Attribute {
    span: Span,
    is_inner: bool,
    /// Its content, with no spaces.
    text: String,
}

impl Attribute {
    /// The one that `tokens` begin with, and what follows it.
    fn at(tokens: &[TokenTree]) -> Option<(Self, &[TokenTree])> {
        let (is_inner, rest) = match tokens {
            [TokenTree::Punct(hash), ..] if hash.as_char() != '#' => return None,
            [TokenTree::Punct(_), TokenTree::Punct(it), rest @ ..] if it.as_char() == '!' => {
                (true, rest)
            }
            [TokenTree::Punct(_), rest @ ..] => (false, rest),
            _ => return None,
        };
        let [TokenTree::Group(group), rest @ ..] = rest else {
            return None;
        };
        let (span, text) = (group.span(), group.stream().to_string().replace(' ', ""));
        (group.delimiter() == Delimiter::Bracket).then_some((
            Self {
                span,
                is_inner,
                text,
            },
            rest,
        ))
    }

    fn is_a_comment(&self) -> bool {
        self.text.starts_with("doc=")
    }

    fn is_of_tests(&self) -> bool {
        let (path, rest) = self.text.split_once(['(', '=']).unwrap_or((&self.text, ""));
        match path {
            // As in `any(test, feature = "test-util")`, which shares a helper with other crates' tests.
            "cfg" if rest.starts_with("any(") && !rest.contains("not(") => {
                let is_for_tests = |it: &str| {
                    ["test", "mock", "fuzz"]
                        .iter()
                        .any(|word| it.contains(word))
                };
                rest.split(',').filter(|it| *it != "))").all(is_for_tests)
            }
            "cfg" => {
                let first_level = rest.strip_prefix("all(").unwrap_or(rest).split('(').next();
                let mut plain = first_level.unwrap_or_default().split([',', ')']);
                plain.any(|it| it == "test")
                    || (rest.starts_with("all(") && rest.ends_with("),test))"))
            }
            _ => ["test", "test_case", "bench", "quickcheck"]
                .iter()
                .any(|it| path.ends_with(it)),
        }
    }
}
