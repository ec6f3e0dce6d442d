//! Answers that are worked out once and shared, such that each is the same whoever asks first.
//!
//! A query that is asked again while it is open gets no answer, which ends the cycle. What is found meanwhile lacks
//! something, so it is kept only until the first query of the cycle, its *head*, is answered.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::infer::limits::{MAX_CYCLE, MAX_NESTED_QUERIES};
use crate::infer::state::{Changes, Need, NeedLog, Needs};

pub(crate) struct Queries<Q, A> {
    complete: FxHashMap<Q, Complete<Q, A>>,
    private: FxHashMap<Q, Complete<Q, A>>,
    /// Each with the number of the earliest open query that it waited for.
    provisional: FxHashMap<Q, (A, u64)>,
    provisional_order: Vec<Q>,
    open: Vec<Open<Q>>,
    opened: u64,
    /// How often an answer was missing or provisional. Nothing may be kept that was found while this grew.
    pub doubts: u64,
    pub log: NeedLog,
    /// What each answer rests on. An answer stands after those that it needs.
    grounds: Vec<(Q, Need, Needs)>,
    /// How often answers have been revised.
    revisions: u32,
    /// Whether some answers are kept that another first asker would have found otherwise.
    pub has_large_cycle: bool,
}

pub(crate) trait Question: Clone + Eq + Hash + 'static {
    /// Whether it may mean something else after a revision.
    fn is_transient(&self) -> bool {
        false
    }

    /// Whether only the present piece of work can ask it. What it needs then counts as that work's own needs.
    fn is_private(&self) -> bool {
        false
    }
}

struct Complete<Q, A> {
    answer: A,
    /// The other queries of its cycle. Within one of them, it would have been answered otherwise.
    cycle: Option<Rc<FxHashSet<Q>>>,
    /// How deep the queries under it went.
    height: usize,
}

struct Open<Q> {
    query: Q,
    number: u64,
    earliest: u64,
    height: usize,
    provisional_before: usize,
    needs_before: usize,
}

pub(crate) enum Asked<A> {
    Known(A),
    /// It is open now, and must be closed with its answer.
    Opened,
    Circular,
    TooDeep,
}

impl<Q, A> Default for Queries<Q, A> {
    fn default() -> Self {
        Self {
            complete: FxHashMap::default(),
            private: FxHashMap::default(),
            provisional: FxHashMap::default(),
            provisional_order: Vec::new(),
            open: Vec::new(),
            opened: 0,
            doubts: 0,
            log: NeedLog::default(),
            grounds: Vec::new(),
            revisions: 0,
            has_large_cycle: false,
        }
    }
}

impl<Q: Question, A: Clone> Queries<Q, A> {
    pub fn ask(&mut self, query: &Q) -> Asked<A> {
        let answers = if query.is_private() { &self.private } else { &self.complete };
        if let Some(known) = answers.get(query).filter(|known| self.holds_here(query, known)) {
            let (answer, height) = (known.answer.clone(), known.height);
            self.wait_for(u64::MAX, height);
            if !query.is_private() {
                self.log.note(self.need_of(query));
            }
            return Asked::Known(answer);
        }
        let circle = self.open.iter().find(|open| open.query == *query).map(|open| (Asked::Circular, open.number));
        let provisional =
            || self.provisional.get(query).map(|(answer, earliest)| (Asked::Known(answer.clone()), *earliest));
        if let Some((asked, earliest)) = circle.or_else(provisional) {
            self.doubts += 1;
            self.wait_for(earliest, 0);
            return asked;
        }
        if self.open.len() >= MAX_NESTED_QUERIES {
            self.doubts += 1;
            self.wait_for(0, MAX_NESTED_QUERIES);
            return Asked::TooDeep;
        }
        self.opened += 1;
        let (number, provisional_before) = (self.opened, self.provisional_order.len());
        self.open.push(Open {
            query: query.clone(),
            number,
            earliest: number,
            height: 0,
            provisional_before,
            needs_before: self.log.mark(),
        });
        Asked::Opened
    }

    /// Answers the query that was opened last.
    pub fn close(&mut self, answer: A) {
        let Some(Open { query, number, earliest, height, provisional_before, needs_before }) = self.open.pop() else {
            return;
        };
        let height = (height + 1).min(MAX_NESTED_QUERIES);
        if earliest < number && !self.open.is_empty() {
            self.provisional_order.push(query.clone());
            self.provisional.insert(query, (answer, earliest));
            return self.wait_for(earliest, height);
        }
        let mut cycle: FxHashSet<_> = self.provisional_order.drain(provisional_before..).collect();
        let answers: Vec<_> = cycle.iter().filter_map(|member| self.provisional.remove_entry(member)).collect();
        // The needs of the provisional answers have stayed in the log, and so are their head's.
        let need = self.need_of(&query);
        if !query.is_private() {
            self.grounds.push((query.clone(), need, self.log.take_since(needs_before)));
            self.log.note(need);
        }
        if cycle.len() > MAX_CYCLE {
            self.has_large_cycle = true;
            for member in cycle.drain().filter(|member| !member.is_private()) {
                self.grounds.push((member.clone(), self.need_of(&member), Needs::from([need])));
            }
            for (member, (answer, _)) in answers {
                self.keep(member, Complete { answer, cycle: None, height: 1 });
            }
        }
        self.keep(query, Complete { answer, cycle: (!cycle.is_empty()).then(|| Rc::new(cycle)), height });
        self.wait_for(u64::MAX, height);
    }

    /// Forgets the answers that rest on what has changed, and adds them to it. Returns their queries.
    pub fn revise(&mut self, changes: &mut Changes) -> Vec<Q> {
        self.revisions += 1;
        self.complete.retain(|query, _| !query.is_transient());
        let is_outdated = |(_, own, needs): &mut (Q, Need, Needs)| {
            let is_outdated = needs.iter().any(|need| changes.contains(need));
            changes.extend(is_outdated.then_some(*own));
            is_outdated
        };
        let outdated: Vec<_> = self.grounds.extract_if(.., is_outdated).map(|(query, ..)| query).collect();
        outdated.iter().for_each(|query| drop(self.complete.remove(query)));
        outdated
    }

    pub fn forget_private(&mut self) {
        self.private.clear();
    }

    /// Forgets the queries that a panic has left unanswered.
    pub fn abandon(&mut self) {
        self.open.clear();
        self.provisional.clear();
        self.provisional_order.clear();
    }

    fn keep(&mut self, query: Q, known: Complete<Q, A>) {
        if query.is_private() { &mut self.private } else { &mut self.complete }.insert(query, known);
    }

    fn need_of(&self, query: &Q) -> Need {
        if query.is_transient() { Need::of(&(query.clone(), self.revisions)) } else { Need::of(query) }
    }

    fn holds_here(&self, query: &Q, known: &Complete<Q, A>) -> bool {
        let is_in_cycle =
            |cycle: &Rc<FxHashSet<Q>>| self.open.iter().any(|open| open.query == *query || cycle.contains(&open.query));
        self.open.len() + known.height <= MAX_NESTED_QUERIES && !known.cycle.as_ref().is_some_and(is_in_cycle)
    }

    fn wait_for(&mut self, earliest: u64, height: usize) {
        if let Some(asker) = self.open.last_mut() {
            (asker.earliest, asker.height) = (asker.earliest.min(earliest), asker.height.max(height));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::infer::domain::hash;

    const NODES: usize = 8;

    impl Question for usize {}

    /// A capital letter is private.
    impl Question for char {
        fn is_private(&self) -> bool {
            self.is_uppercase()
        }
    }

    /// An answer that shows exactly where its cycles were ended.
    fn answer(queries: &mut Queries<usize, u64>, needs: &[Vec<usize>], node: usize) -> u64 {
        match queries.ask(&node) {
            Asked::Known(answer) => answer,
            Asked::Circular => 0,
            Asked::TooDeep => 1,
            Asked::Opened => {
                let found = needs[node].iter().fold(hash(node), |sum, &next| hash((sum, answer(queries, needs, next))));
                queries.close(found);
                found
            }
        }
    }

    fn assert_same_alone(needs: &[Vec<usize>], order: impl IntoIterator<Item = usize>) {
        let mut shared = Queries::default();
        for node in order {
            assert_eq!(answer(&mut shared, needs, node), answer(&mut Queries::default(), needs, node), "node {node}");
        }
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(512))]

        #[test]
        fn an_answer_does_not_depend_on_what_was_asked_before(
            needs in prop::collection::vec(prop::collection::vec(0..NODES, 0..3), NODES),
            order in prop::collection::vec(0..NODES, 0..20),
        ) {
            assert_same_alone(&needs, order);
        }
    }

    /// Like `answer`, where each node also reads an input of its own.
    fn answer_from(queries: &mut Queries<usize, u64>, needs: &[Vec<usize>], inputs: &[u8], node: usize) -> u64 {
        match queries.ask(&node) {
            Asked::Known(answer) => answer,
            Asked::Circular | Asked::TooDeep => 0,
            Asked::Opened => {
                queries.log.note(Need::of(&("input", node)));
                let add = |sum, &next: &usize| hash((sum, answer_from(queries, needs, inputs, next)));
                let found = needs[node].iter().fold(hash((node, inputs[node])), add);
                queries.close(found);
                found
            }
        }
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(512))]

        #[test]
        fn a_revised_answer_is_what_a_fresh_start_would_give(
            needs in prop::collection::vec(prop::collection::vec(0..NODES, 0..3), NODES),
            edits in prop::collection::vec((0..NODES, 0..NODES), 0..20),
        ) {
            let (mut shared, mut inputs) = (Queries::default(), [0; NODES]);
            for (changed, asked) in edits {
                inputs[changed] += 1;
                shared.revise(&mut Changes::from_iter([Need::of(&("input", changed))]));
                let fresh = answer_from(&mut Queries::default(), &needs, &inputs, asked);
                prop_assert_eq!(answer_from(&mut shared, &needs, &inputs, asked), fresh);
            }
        }
    }

    #[test]
    fn a_chain_is_cut_at_the_same_depth_when_its_end_is_known_already() {
        let length = MAX_NESTED_QUERIES * 2;
        let needs: Vec<Vec<_>> =
            (1..=length).map(|next| (next < length).then_some(next).into_iter().collect()).collect();
        assert_same_alone(&needs, (0..length).rev().chain(0..length));
    }

    #[test]
    fn only_a_cycle_that_keeps_its_first_answers_is_noted() {
        let is_noted = |spokes: usize| {
            let needs: Vec<Vec<_>> = [(1..=spokes).collect()].into_iter().chain(vec![vec![0]; spokes]).collect();
            let mut queries = Queries::default();
            answer(&mut queries, &needs, 0);
            queries.has_large_cycle
        };
        assert_eq!([MAX_CYCLE, MAX_CYCLE + 1].map(is_noted), [false, true]);
    }

    #[test]
    fn a_private_answer_is_forgotten_and_leaves_its_needs_to_the_work() {
        let (mut queries, input) = (Queries::<char, u64>::default(), Need::of(&"input"));
        for query in ['a', 'B'] {
            assert!(matches!(queries.ask(&query), Asked::Opened));
            queries.log.note(input);
            queries.close(1);
            assert!(matches!(queries.ask(&query), Asked::Known(1)));
            assert_eq!(queries.log.take_since(0).contains(&input), query == 'B');
        }
        queries.forget_private();
        assert!(matches!([queries.ask(&'a'), queries.ask(&'B')], [Asked::Known(1), Asked::Opened]));
    }

    #[test]
    fn a_query_that_a_panic_left_open_is_asked_afresh() {
        let mut queries = Queries::<usize, u64>::default();
        assert!(matches!([queries.ask(&0), queries.ask(&0)], [Asked::Opened, Asked::Circular]));
        queries.abandon();
        assert!(matches!(queries.ask(&0), Asked::Opened));
    }
}
