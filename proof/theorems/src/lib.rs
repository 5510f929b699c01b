//! Proves that the count is never lower than what a model of a decoder builds.
//!
//! Read `model`, `reader`, `product`, `search` and `claims`, in that order; docs/proof.md gives an
//! outline. `scanner` and `cover` serve the hazards' theorem and the tests of real code.
//!
//! # Why the count is never lower
//!
//! Take any decoder, and the bytes that it reads before its first error. The rules are numbered as in
//! docs/counting.md.
//!
//! - **The decoder and the scanner agree on where the strings are.** Both start outside a string, and
//!   both go in or out only at a quote that no backslash escapes. To disagree, a decoder must skip a
//!   quote or backslash that the scanner acts on, read the bytes in another encoding, or parse the
//!   content of a string. Each known way to do so is a hazard.
//! - **Each value that the decoder builds starts at a token.** By rules 1 and 2, the scanner sees a
//!   token wherever a value can start, even where a streaming decoder reads `00` as two values.
//! - **Each of those tokens is counted, or a string before it was.** Rule 3 makes a token free only
//!   after a counted string and a colon. If the decoder takes that string as a name, it builds one
//!   value for the two. If it takes the string as a value, the colon is its first error.
//! - **After a hazard, nothing is assumed.** A value takes at least one byte, and a level takes a
//!   bracket or an escaped one.
//!
//! The first point depends on how real decoders behave, so the models describe that. A model does not
//! imitate a decoder that reads on in a wholly different way, as UTF-16 or as a second document. From
//! there it builds a value for every byte.
//!
//! # What keeps the states finite
//!
//! The *product* is the graph of the scanner's and a model's states on the same bytes. Its scanner is
//! the one that ships: `Stepper` calls `step` with one byte. The proof assumes that a longer slice
//! gives the same result, so `scan` must stay a plain loop over `step`. Three things could grow
//! without end.
//!
//! **The totals.** `search` follows the lead of one total over another, which is no part of a state.
//! For depth, it lets a closing bracket take the scanner below zero, which can only lower the lead. A
//! length either grows or is set anew. Where the model's is set, the search takes the least that the
//! lead can be, and where only the scanner's is set, the theorem fails. Exactness is the same search
//! with the sign reversed.
//!
//! **The model's stack.** In the strict dialect, a model remembers only its innermost container. At a
//! closing bracket it tries all three possibilities: an array, an object or no container. Every real
//! run is among these, so the proof holds for any nesting. If a counterexample depends on such a guess,
//! the search is repeated with a longer memory.
//!
//! **The lenient scanner's stack.** This is real code with 1,024 levels, so the proof limits the
//! nesting instead. It covers every stack of up to 3 levels, and every way to add two levels to one
//! stack of 63 and one of 1,023. There the stack first crosses into another machine word, and ends.
//! One model, `forgiving`, is enough for this dialect: every other reads valid JSON in the same way,
//! and after that builds no more than a value for each byte and a level for each bracket.
//!
//! # Each hazard is needed
//!
//! `scanner` can take one hazard out, and the search must then find a model that builds more than the
//! count. What remains is a plain count of tokens, in which a backslash escapes a quote outside a
//! string too. The theorem says that this scanner needs each hazard, not that every scanner does.
//!
//! # From the models to real code
//!
//! This part is a test. For each transition, `cover` makes an input from the shortest way to its state,
//! one of its bytes, and the rest of a document with more values. It also tries all 256 bytes at each
//! point of JSON's grammar, since a decoder may tell apart bytes that the models do not.
//!
//! Each oracle must have a model, and build no more than it on those inputs, on generated ones and on
//! the corpora. Each back end must agree with the scalar one when the transition's byte starts a chunk,
//! and when it falls on each multiple of 64 within 512 bytes, the most that a back end takes at once.

mod claims;
mod cover;
pub mod model;
mod product;
mod reader;
mod scanner;
mod search;

pub use claims::{Claim, Failure, Proof, need_for};
pub use cover::{Example, completed, cover};
pub use model::Model;
pub use product::Nesting;
pub use search::Theorem;
