//! The inputs that are worth trying for a reason, and so come before random ones.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::SHORT_BYTES;
use super::substitution::{self, with};
use crate::Bytes;
use crate::decoders::{Comparison, Operand, Trace};
use crate::inputs::probes::values::quoted;
use crate::laws::recognise_document;
use crate::text::tokens;

/// In how many inputs one comparison is followed. An adapter may report it for every one.
const TIMES: u8 = 32;

/// When it has this many jobs or has tried this many inputs, it forgets the older ones.
const MEMORY: usize = 1 << 18;

/// More values than a counter can see in one short input.
const ZEROS: &[u8] = b",0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]";

/// Where a word is tried, with `W` for it.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "[W,W,W]", "W", "[W1]", "[1W]", "[W 1]", "[W[1]]", r#"[W"a"]"#, "[W\n1]", "{W:1}",
    r#"["W"]"#, r#"["W12"]"#, r#"["aWb"]"#, r#"["Wa,b c,d"]"#, r#"["W a,b c,d"]"#,
    r#"{"W":12}"#, r#"{"W":"a,b c"}"#, r#"{"W":[1,2]}"#, r#"{"W":{"a":1}}"#, r#"{"Wa":12}"#, r#"{"aW":12}"#,
];

#[derive(Default)]
pub(super) struct Agenda {
    /// The direct ones, the words, the guesses and the sweeps. No kind has to wait for another.
    lanes: [Lane; 4],
    followed: HashMap<Comparison, u8>,
    tried: HashSet<u64>,
}

/// The newest job is first, so that a word that has begun to match is followed to its end.
#[derive(Default)]
struct Lane {
    jobs: Vec<Job>,
    ready: Vec<Vec<u8>>,
}

enum Job {
    Direct(Bytes, Comparison),
    Guess(Bytes, Comparison),
    Sweep(Bytes),
    /// A long input, of which one token may do what was new.
    Parts(Bytes),
    /// A rejected one, of which the start may have been read.
    Close(Bytes),
    Word(Vec<u8>),
    /// Constants that stand together in the code.
    Neighbours(Vec<Vec<u8>>),
    /// An input beyond JSON that was accepted.
    Exploit(Bytes),
}

impl Agenda {
    pub(super) fn follow(
        &mut self,
        Trace {
            input,
            is_accepted,
            notes,
        }: &Trace,
    ) {
        let [direct, words, guesses, sweeps] = self.lanes.each_mut().map(|it| &mut it.jobs);
        let computed = notes
            .comparisons
            .iter()
            .filter(|it| substitution::is_computed(input, it));
        match input.len() {
            ..=SHORT_BYTES => sweeps.push(Job::Sweep(input.clone())),
            _ => direct.push(Job::Parts(input.clone())),
        }
        for comparison in notes.comparisons.iter().rev() {
            let times = self.followed.entry(comparison.clone()).or_default();
            if *times < TIMES {
                *times += 1;
                direct.push(Job::Direct(input.clone(), comparison.clone()));
            }
        }
        let likeliest = Vec::from_iter(computed.take(4)).into_iter().rev();
        guesses.extend(likeliest.map(|it| Job::Guess(input.clone(), it.clone())));
        match is_accepted {
            true if recognise_document(input).is_none() => direct.push(Job::Exploit(input.clone())),
            false if input.len() <= 2 * SHORT_BYTES => guesses.push(Job::Close(input.clone())),
            _ => {}
        }
        let names = Vec::from_iter(notes.comparisons.iter().filter_map(as_a_name));
        words.extend(
            (1..names.len())
                .map(|at| Job::Neighbours(names[at - 1..names.len().min(at + 3)].into())),
        );
    }

    pub(super) fn try_word(&mut self, word: &[u8]) {
        self.lanes[1].jobs.push(Job::Word(word.into()));
    }

    /// It leaves a share of the turns to chance.
    pub(super) fn next(&mut self, random: &mut fastrand::Rng) -> Option<Vec<u8>> {
        let first = match random.u8(..8) {
            0 => return None,
            lane @ 1..4 => usize::from(lane),
            _ => 0,
        };
        if self.tried.len() > MEMORY {
            (self.tried, self.followed) = Default::default();
        }
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        [first, 0, 1, 2, 3]
            .into_iter()
            .find_map(|lane| self.lanes[lane].find(|it| self.tried.insert(hasher.hash_one(it))))
    }
}

impl Iterator for Lane {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        if self.jobs.len() > MEMORY {
            self.jobs.drain(..MEMORY / 2);
        }
        while self.ready.is_empty() {
            self.ready = self.jobs.pop()?.inputs();
        }
        self.ready.pop()
    }
}

impl Job {
    fn inputs(self) -> Vec<Vec<u8>> {
        match self {
            Self::Direct(input, comparison) => substitution::direct(&input, &comparison),
            Self::Guess(input, comparison) => substitution::guessed(&input, &comparison),
            Self::Sweep(input) => substitution::swept(&input),
            Self::Parts(input) => {
                let parts = tokens(&input)
                    .map(|it| &input[it])
                    .filter(|it| it.len() <= SHORT_BYTES);
                let parts = parts.filter(|it| !b"[]{},:".contains(&it[0])).take(32);
                parts
                    .flat_map(|it| [[b"[", it, b"]"].concat(), [b"{", it, b":1}"].concat()])
                    .collect()
            }
            Self::Word(word) => {
                let set = |it: &&str| Vec::from_iter(it.split('W').map(str::as_bytes)).join(&*word);
                SETTINGS.iter().map(set).collect()
            }
            Self::Close(input) => (1..input.len()).map(|end| closed(&input[..end])).collect(),
            Self::Neighbours(words) => objects(&words),
            Self::Exploit(input) => exploits(&input),
        }
    }
}

fn closed(start: &[u8]) -> Vec<u8> {
    let mut closers = Vec::new();
    for token in tokens(start) {
        match start[token.start] {
            opener @ (b'[' | b'{') => closers.push(opener + 2),
            b']' | b'}' => drop(closers.pop()),
            _ => {}
        }
    }
    start.iter().chain(closers.iter().rev()).copied().collect()
}

/// A constant in quotes, if it could be a member's name or its tag.
fn as_a_name(Comparison { wanted, seen }: &Comparison) -> Option<Vec<u8>> {
    let is_plain = |it: &u8| it.is_ascii_graphic() && !b"\"\\".contains(it);
    match (wanted, seen) {
        (Operand::Bytes(word), Operand::Bytes(seen)) if seen.is_empty() && word.len() > 1 => {
            word.iter().all(is_plain).then(|| quoted(word))
        }
        _ => None,
    }
}

/// Code such as `it.type == "set" && it.items` takes no new branch until one member has the right
/// name and the right value, and then wants the others.
fn objects(words: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut objects = Vec::new();
    for (name, tag) in (1..words.len()).flat_map(|it| [(0, it), (it, 0)]) {
        for filling in [&b"12"[..], br#""a,b c""#, b"[1,2]"] {
            let members = (0..words.len()).filter(|&it| it != tag).map(|it| {
                [&*words[it], if it == name { &words[tag] } else { filling }].join(&b':')
            });
            objects.push([b"{", &*Vec::from_iter(members).join(&b','), b"}"].concat());
        }
    }
    objects
}

/// What a decoder accepts beyond JSON breaks a law only once it hides values from the counter: by
/// standing for one many times, or by holding a quote that the counter takes for the start of a string.
fn exploits(input: &[u8]) -> Vec<Vec<u8>> {
    let words = tokens(input)
        .map(|it| &input[it])
        .filter(|it| it.len() > 1 && it[0] != b'"');
    let repeated = words
        .take(4)
        .chain([input])
        .map(|it| [b"[", &*[it; 4].join(&b','), b"]"].concat());
    let quoted = (0..=input.len().min(64)).flat_map(|at| {
        [&b"\""[..], b"\"\n"].map(|quote| [b"[", &*with(input, at..at, quote), ZEROS].concat())
    });
    quoted.chain(repeated).collect()
}
