//! Follows JSON through chunks of any size and charges each value to its path. It does not validate.

use std::mem;

use super::longest::{Longest, Span};
use super::paths::{MOST_PATHS, Path};
use super::step::{self, ITEMS, LONGEST_STEP};

/// Six bytes of input can stand for one of a name.
const LONGEST_QUOTED_NAME: usize = 6 * LONGEST_STEP;

pub struct Walk {
    max_steps: usize,
    values: u64,
    offset: u64,
    previous: u8,
    token: Token,
    member: Member,
    quoted_name: Vec<u8>,
    /// From the innermost container to the value that comes next.
    step: String,
    /// What holds the documents, and then each open container that has a path.
    open: Vec<Open>,
    /// The open containers below those. They need no stack: a string before a colon is a name.
    pathless: u64,
    paths: usize,
    has_long_names: bool,
    has_forgotten_paths: bool,
    strings: Longest,
    numbers: Longest,
}

/// A container. Its path is out of the tree until it closes.
struct Open {
    step: String,
    path: Path,
    values_before: u64,
    is_object: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    None,
    /// A number or a literal.
    Word,
    String,
    Escape,
    /// A string has ended, and only whitespace has come since.
    AfterString,
}

/// How far the next member of the innermost object has come.
#[derive(Clone, Copy, PartialEq)]
enum Member {
    NotBegun,
    InName,
    Named,
    NameTooLong,
}

pub struct Found {
    pub root: Path,
    pub is_cut_short: bool,
    pub has_long_names: bool,
    pub has_forgotten_paths: bool,
    pub longest_string: Option<Span>,
    pub longest_number: Option<Span>,
}

impl Walk {
    pub fn new(max_steps: usize) -> Self {
        let documents = Open {
            step: String::new(),
            path: Path::default(),
            values_before: 0,
            is_object: false,
        };
        Self {
            max_steps,
            values: 0,
            offset: 0,
            previous: b' ',
            token: Token::None,
            member: Member::NotBegun,
            quoted_name: Vec::new(),
            step: String::new(),
            open: vec![documents],
            pathless: 0,
            paths: 0,
            has_long_names: false,
            has_forgotten_paths: false,
            strings: Longest::default(),
            numbers: Longest::default(),
        }
    }

    /// Calls `at_seam` with the offset in `chunk` of each byte where two documents run together.
    pub fn feed(&mut self, chunk: &[u8], mut at_seam: impl FnMut(usize)) {
        let mut at = 0;
        while let Some(&byte) = chunk.get(at) {
            let previous = mem::replace(&mut self.previous, byte);
            if self.open.len() == 1
                && !matches!(self.token, Token::String | Token::Escape)
                && is_seam(previous, byte)
            {
                at_seam(at);
            }
            let next = match self.token {
                Token::String | Token::Escape => self.in_string(byte),
                _ => self.outside_strings(byte),
            };
            self.measure(byte, next);
            (self.token, self.offset, at) = (next, self.offset + 1, at + 1);
            at += self.pass_run(&chunk[at..]);
        }
    }

    /// Takes at once the bytes that leave the token as it is. Returns how many.
    fn pass_run(&mut self, rest: &[u8]) -> usize {
        let length = match (self.token, rest) {
            (Token::Escape, _) | (Token::String, [b'"' | b'\\', ..]) => return 0,
            (Token::String, _) => memchr::memchr2(b'"', b'\\', rest),
            (Token::Word, _) => rest.iter().position(|it| !it.is_ascii_digit()),
            (Token::None | Token::AfterString, _) => rest.iter().position(|&it| it != b' '),
        };
        let run = &rest[..length.unwrap_or(rest.len())];
        match self.token {
            Token::String => self.strings.grow(run.len() as u64),
            Token::Word => self.numbers.grow(run.len() as u64),
            _ => {}
        }
        if self.member == Member::InName {
            let room = LONGEST_QUOTED_NAME - self.quoted_name.len();
            self.quoted_name.extend(&run[..run.len().min(room)]);
        }
        self.previous = *run.last().unwrap_or(&self.previous);
        self.offset += run.len() as u64;
        run.len()
    }

    /// Adds `byte`, which leads from the current token to `next`, to a string or a number.
    fn measure(&mut self, byte: u8, next: Token) {
        match (self.token, next) {
            (Token::String | Token::Escape, Token::String | Token::Escape) => self.strings.grow(1),
            (_, Token::String) => self.strings.begin(self.offset),
            (Token::Word, Token::Word) => self.numbers.grow(1),
            (_, Token::Word) if byte == b'-' || byte.is_ascii_digit() => {
                self.numbers.begin(self.offset);
                self.numbers.grow(1);
            }
            (_, Token::Word) => self.numbers.end(),
            _ => {}
        }
    }

    pub fn finish(mut self) -> Found {
        let is_in_string = matches!(self.token, Token::String | Token::Escape);
        let is_cut_short = is_in_string || self.open.len() > 1;
        // As in the count, a name pays for the value that was to follow it.
        self.values += u64::from(self.member != Member::NotBegun && self.pathless == 0);
        while self.open.len() > 1 {
            self.close();
        }
        Found {
            root: self.innermost().children.remove(ITEMS).unwrap_or_default(),
            is_cut_short,
            has_long_names: self.has_long_names,
            has_forgotten_paths: self.has_forgotten_paths,
            longest_string: self.strings.found,
            longest_number: self.numbers.found,
        }
    }

    fn in_string(&mut self, byte: u8) -> Token {
        let is_name = self.member == Member::InName;
        if is_name && self.quoted_name.len() < LONGEST_QUOTED_NAME {
            self.quoted_name.push(byte);
        }
        match (self.token, byte) {
            (Token::String, b'\\') => Token::Escape,
            (Token::String, b'"') if is_name => {
                self.end_name();
                Token::None
            }
            (Token::String, b'"') => Token::AfterString,
            _ => Token::String,
        }
    }

    fn outside_strings(&mut self, byte: u8) -> Token {
        match byte {
            b'"' => {
                let in_object =
                    self.pathless == 0 && self.open.last().is_some_and(|it| it.is_object);
                if in_object && self.member == Member::NotBegun {
                    self.member = Member::InName;
                    self.quoted_name.clear();
                    self.quoted_name.push(byte);
                } else {
                    self.scalar();
                }
                return Token::String;
            }
            b'[' | b'{' => self.container(byte == b'{'),
            b']' | b'}' if self.pathless > 0 => self.pathless -= 1,
            b']' | b'}' if self.open.len() > 1 => self.close(),
            b':' if self.pathless > 0 && self.token == Token::AfterString => {
                self.member = Member::Named;
            }
            b',' => self.member = Member::NotBegun,
            b' ' | b'\t' | b'\n' | b'\r' if self.token == Token::AfterString => return self.token,
            b'-' | b'+' | b'.' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
                if self.token != Token::Word {
                    self.scalar();
                }
                return Token::Word;
            }
            _ => {}
        }
        Token::None
    }

    fn end_name(&mut self) {
        step::to_member(&self.quoted_name, &mut self.step);
        let fits = self.quoted_name.len() < LONGEST_QUOTED_NAME && self.step.len() <= LONGEST_STEP;
        self.has_long_names |= !fits;
        self.member = if fits {
            Member::Named
        } else {
            Member::NameTooLong
        };
    }

    /// Counts a value. If it has a path, this returns true and `step` leads there.
    fn begin_value(&mut self) -> bool {
        let is_named = mem::replace(&mut self.member, Member::NotBegun) == Member::Named;
        if self.pathless > 0 {
            // A name there has been counted as a string.
            self.values += u64::from(!is_named);
            return false;
        }
        self.values += 1;
        let is_item = self.open.last().is_some_and(|it| !it.is_object);
        if is_item {
            ITEMS.clone_into(&mut self.step);
        }
        (is_item || is_named) && self.open.len() - 1 <= self.max_steps
    }

    fn scalar(&mut self) {
        if !self.begin_value() {
            return;
        }
        let siblings = &mut self.open.last_mut().expect("the first stays").path.children;
        if let Some(path) = siblings.get_mut(&self.step) {
            path.values += 1;
        } else {
            let (step, mut path) = self.new_path();
            path.values = 1;
            self.innermost().children.insert(step, path);
        }
    }

    fn container(&mut self, is_object: bool) {
        if !self.begin_value() {
            self.pathless += 1;
            return;
        }
        let siblings = &mut self.open.last_mut().expect("the first stays").path.children;
        let known = siblings.remove_entry(&self.step);
        let (step, path) = known.unwrap_or_else(|| self.new_path());
        self.open.push(Open {
            step,
            path,
            values_before: self.values - 1,
            is_object,
        });
    }

    fn close(&mut self) {
        let mut closed = self.open.pop().expect("a container is open");
        closed.path.values += self.values - closed.values_before;
        self.innermost().children.insert(closed.step, closed.path);
        self.member = Member::NotBegun;
    }

    fn new_path(&mut self) -> (String, Path) {
        if self.paths == MOST_PATHS {
            self.forget_the_lighter_half();
        }
        self.paths += 1;
        (self.step.clone(), self.innermost().new_child())
    }

    fn forget_the_lighter_half(&mut self) {
        let mut weights = Vec::with_capacity(MOST_PATHS);
        (self.open.iter()).for_each(|it| it.path.weigh(&mut weights));
        let middle = weights.len() / 2;
        let light = *weights.select_nth_unstable(middle).1;
        let containers = self.open[1..].iter_mut();
        self.paths = containers.map(|it| 1 + it.path.forget(light)).sum();
        self.has_forgotten_paths = true;
    }

    fn innermost(&mut self) -> &mut Path {
        &mut self.open.last_mut().expect("the first stays").path
    }
}

/// Outside any value, a bracket or a quote parts two documents as well as whitespace does.
fn is_seam(previous: u8, byte: u8) -> bool {
    let touch = previous.is_ascii_graphic() && byte.is_ascii_graphic();
    touch && (b"]}\"".contains(&previous) || b"[{\"".contains(&byte))
}
