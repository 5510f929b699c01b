//! LibAFL's corpus, scheduler and mutators, with ours among them.
//!
//! Its executors and stages are not used: they run one input at a time, and a pipe needs batches.

use std::borrow::Cow;

use libafl::HasMetadata;
use libafl::corpus::{Corpus, CorpusId, InMemoryCorpus, Testcase};
use libafl::inputs::BytesInput;
use libafl::mutators::{
    HavocScheduledMutator, MutationResult, Mutator, SingleChoiceScheduledMutator, Tokens,
    havoc_mutations, tokens_mutations,
};
use libafl::schedulers::{QueueScheduler, Scheduler};
use libafl::state::{HasCorpus, HasMaxSize, HasRand, StdState};
use libafl_bolts::Named;
use libafl_bolts::rands::{Rand, StdRand};
use libafl_bolts::tuples::{Merge, tuple_list};

use super::grammar::{self, Material};
use crate::decoders::TRACED_BYTES;
use crate::inputs::Aim;

type InMemory = InMemoryCorpus<BytesInput>;
type State = StdState<InMemory, BytesInput, StdRand, InMemory>;
type AnyMutator = Box<dyn Mutator<BytesInput, State>>;

const IN_MEMORY: &str = "a corpus in memory has every input that it was given";

pub(super) struct Engine {
    state: State,
    scheduler: QueueScheduler,
    /// The inputs that have yet to be changed. The newest go before the scheduler's choice.
    fresh: Vec<CorpusId>,
    /// The input that is being changed, and how many more times.
    parent: (BytesInput, usize),
    /// Those that know JSON, and those that do not.
    mutators: [AnyMutator; 2],
    /// The generator that is aimed at, and the other.
    generators: [Box<dyn Iterator<Item = Vec<u8>>>; 2],
}

impl Engine {
    pub(super) fn new(aim: Aim, seed: u64) -> Self {
        let (random, empty) = (StdRand::with_seed(seed), InMemory::new);
        let mut state = StdState::new(random, empty(), empty(), &mut (), &mut ()).expect(IN_MEMORY);
        state.set_max_size(TRACED_BYTES);
        state.add_metadata(Tokens::new());
        let ours = tuple_list!(
            Ours(grammar::replace_a_value),
            Ours(grammar::add_a_neighbour),
            Ours(grammar::change_a_string),
            Ours(grammar::change_bytes),
            Ours(grammar::change_bytes),
            Ours(grammar::vary)
        );
        let havoc = havoc_mutations()
            .merge(tokens_mutations())
            .merge(tokens_mutations());
        let mut generators = [Aim::Counts, Aim::Values].map(|it| it.stream(seed));
        generators.rotate_left(usize::from(aim == Aim::Values));
        Self {
            state,
            scheduler: QueueScheduler::new(),
            fresh: Vec::new(),
            parent: (BytesInput::new(Vec::new()), 0),
            mutators: [
                Box::new(SingleChoiceScheduledMutator::new(ours)),
                Box::new(HavocScheduledMutator::with_max_stack_pow(havoc, 1)),
            ],
            generators,
        }
    }

    pub(super) fn keep(&mut self, input: &[u8]) {
        let kept = self
            .state
            .corpus_mut()
            .add(Testcase::new(input.to_vec().into()));
        let id = kept.expect(IN_MEMORY);
        self.scheduler.on_add(&mut self.state, id).expect(IN_MEMORY);
        self.fresh.push(id);
    }

    /// Whether it is new.
    pub(super) fn add_word(&mut self, word: &Vec<u8>) -> bool {
        !word.is_empty()
            && self
                .state
                .metadata_or_insert_with(Tokens::new)
                .add_token(word)
    }

    /// A kept input with a few changes, or a generated one. Those matter less where coverage steers.
    pub(super) fn next(&mut self, has_coverage: bool) -> Vec<u8> {
        let choices = match self.state.corpus().count() {
            0 => 3,
            _ if has_coverage => 24,
            _ => 7,
        };
        if let choice @ 0..3 = self.state.rand_mut().below_or_zero(choices) {
            return self.generators[choice / 2].next().unwrap_or_default();
        }
        if self.parent.1 == 0 {
            let id = self
                .fresh
                .pop()
                .unwrap_or_else(|| self.scheduler.next(&mut self.state).expect(IN_MEMORY));
            let parent = self
                .state
                .corpus()
                .cloned_input_for_id(id)
                .expect(IN_MEMORY);
            // A short input runs sooner, and a change is likelier to hit the byte that matters.
            let turns = (512 / (parent.as_ref().len() + 16)).max(1);
            self.parent = (parent, turns);
        }
        self.parent.1 -= 1;
        let mut input = self.parent.0.clone();
        for _ in 0..[1, 1, 2, 3][self.state.rand_mut().below_or_zero(4)] {
            let mutator = &mut self.mutators[usize::from(self.state.rand_mut().coinflip(0.25))];
            mutator
                .mutate(&mut self.state, &mut input)
                .expect(IN_MEMORY);
        }
        input.into_inner()
    }
}

/// A change of ours as a mutator of LibAFL's.
struct Ours(fn(&mut Vec<u8>, Material));

impl Named for Ours {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("grammar")
    }
}

impl Mutator<BytesInput, State> for Ours {
    fn mutate(
        &mut self,
        state: &mut State,
        input: &mut BytesInput,
    ) -> Result<MutationResult, libafl::Error> {
        let mut random = fastrand::Rng::with_seed(state.rand_mut().next());
        let other = state.corpus().nth(random.usize(..state.corpus().count()));
        let other = state.corpus().cloned_input_for_id(other)?;
        let word = random
            .choice(state.metadata::<Tokens>()?.tokens())
            .map(Vec::as_slice);
        self.0(
            input.as_mut(),
            Material {
                random,
                word,
                other: other.as_ref(),
            },
        );
        input.as_mut().truncate(TRACED_BYTES);
        Ok(MutationResult::Mutated)
    }

    fn post_exec(&mut self, _: &mut State, _: Option<CorpusId>) -> Result<(), libafl::Error> {
        Ok(())
    }
}
