//! Random operations, against a `BTreeMap` that states the order directly; then the shortcuts.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Class, Entry, ID_LIMIT, Id, Moment, NONE, Schedule};
use crate::heap::HeapKey;

#[derive(Clone, Debug)]
enum Op {
    /// Moves the id if it is scheduled already.
    Insert(Id, i32, Class),
    /// Next to the entry with this index, wrapping; after it if true.
    Beside(Id, usize, bool),
    Cancel(Id),
    Pop,
    PopBefore(i32),
    TakeIfNext(Id),
}

fn op() -> impl Strategy<Value = Op> {
    let id = || 0..60_u32;
    let delay = prop_oneof![Just(0), 0..3, 0..50];
    let class = prop_oneof![
        4 => Just(Class::Normal),
        1 => Just(Class::Urgent),
        1 => Just(Class::Front),
        1 => Just(Class::Late),
    ];
    prop_oneof![
        8 => (id(), delay, class).prop_map(|(id, delay, class)| Op::Insert(id, delay, class)),
        4 => (id(), 0..60_usize, any::<bool>())
            .prop_map(|(id, index, is_after)| Op::Beside(id, index, is_after)),
        2 => id().prop_map(Op::Cancel),
        3 => Just(Op::Pop),
        1 => (1..4).prop_map(Op::PopBefore),
        1 => id().prop_map(Op::TakeIfNext),
    ]
}

#[derive(Default)]
struct Model {
    now: i32,
    count: i64,
    entries: BTreeMap<(i32, Class, i64), Id>,
}

impl Model {
    fn time_of(&self, id: Id) -> Option<f64> {
        let found = self.entries.iter().find(|(_, it)| **it == id);
        found.map(|(key, _)| f64::from(key.0))
    }

    fn cancel(&mut self, id: Id) -> Option<f64> {
        let time = self.time_of(id);
        self.entries.retain(|_, it| *it != id);
        time
    }

    /// Returns the neighbour, if there is any entry.
    fn insert_beside(&mut self, id: Id, index: usize, is_after: bool) -> Option<Id> {
        let index = index.checked_rem(self.entries.len())?;
        let mut list: Vec<_> = std::mem::take(&mut self.entries).into_iter().collect();
        let (key, other) = list[index];
        list.insert(index + usize::from(is_after), (key, id));
        self.count += 100;
        let renumbered = list.into_iter().zip(0..);
        self.entries
            .extend(renumbered.map(|((key, id), order)| ((key.0, key.1, order), id)));
        Some(other)
    }

    fn pop_before(&mut self, limit: i32) -> Option<Entry> {
        let first = self.entries.first_entry().filter(|it| it.key().0 < limit)?;
        self.now = first.key().0;
        Some(Entry::of(first.remove()))
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn agrees_with_a_sorted_map(
        start in -20..20,
        // Starting near the top makes the sequence numbers and the lanes' places wrap.
        counters in prop_oneof![Just(0), u32::MAX - 200..=u32::MAX],
        ops in prop::collection::vec(op(), 0..500),
    ) {
        let mut schedule = Schedule::new(f64::from(start));
        schedule.sequence = counters;
        schedule.normal.departed = counters;
        schedule.admit(60);
        let mut model = Model { now: start, ..Model::default() };
        for op in ops.into_iter().chain(vec![Op::Pop; 61]) {
            match op {
                Op::Insert(id, delay, class) => {
                    prop_assert_eq!(schedule.cancel(id), model.cancel(id));
                    model.count += 1;
                    let order = if class == Class::Front { -model.count } else { model.count };
                    model.entries.insert((model.now + delay, class, order), id);
                    let time = f64::from(model.now + delay);
                    let usual = schedule.instant_after(f64::from(delay)).filter(|_| class == Class::Normal);
                    if !usual.is_some_and(|it| schedule.insert_later(id, it)) {
                        schedule.insert(id, time, class);
                    }
                    prop_assert_eq!(schedule.time_of(id), model.time_of(id));
                }
                Op::Beside(id, index, is_after) => {
                    prop_assert_eq!(schedule.cancel(id), model.cancel(id));
                    if let Some(other) = model.insert_beside(id, index, is_after) {
                        schedule.insert_beside(id, other, is_after);
                    }
                    let mut entries: Vec<_> = schedule.entries().collect();
                    entries.sort_by_key(|it| it.0);
                    let listed = entries.iter().map(|it| (it.0.time(), it.1.id()));
                    let expected = model.entries.iter().map(|(key, &id)| (f64::from(key.0), id));
                    prop_assert!(listed.eq(expected));
                    for after in [None, model.time_of(id).map(|_| id)] {
                        let mut ids = model.entries.values().copied();
                        if after.is_some() {
                            ids.find(|&it| it == id);
                        }
                        let accept = |id| id % 3 == 0;
                        prop_assert_eq!(schedule.next_where(after, accept), ids.find(|&it| accept(it)));
                    }
                }
                Op::Cancel(id) => prop_assert_eq!(schedule.cancel(id), model.cancel(id)),
                Op::Pop => {
                    prop_assert_eq!(schedule.pop_before(Moment::LAST), model.pop_before(i32::MAX));
                }
                Op::PopBefore(ahead) => {
                    let limit = model.now + ahead;
                    let popped = schedule.pop_before(Moment::start_of(f64::from(limit)));
                    prop_assert_eq!(popped, model.pop_before(limit));
                }
                Op::TakeIfNext(id) => {
                    if schedule.take_if_next(id) {
                        prop_assert_eq!(model.pop_before(model.now + 1), Some(Entry::of(id)));
                    }
                }
            }
            let next = model.entries.keys().next();
            prop_assert_eq!(schedule.now(), f64::from(model.now));
            prop_assert_eq!(schedule.calendar.len(), schedule.calendar.keys().count());
            prop_assert_eq!(schedule.peek(), next.map(|key| f64::from(key.0)));
            let is_quiet = next.is_none_or(|key| (key.0, key.1) > (model.now, Class::Normal));
            prop_assert_eq!(schedule.is_quiet(), is_quiet);
        }
        prop_assert_eq!(schedule.peek(), None);
    }
}

fn schedule_at(now: f64) -> Schedule {
    let mut schedule = Schedule::new(now);
    schedule.admit(9);
    schedule
}

fn drain(schedule: &mut Schedule) -> Vec<Entry> {
    std::iter::from_fn(|| schedule.pop_before(Moment::LAST)).collect()
}

#[test]
fn times_of_every_size_leave_in_order_and_unchanged() {
    let times = [f64::MIN, -1.0, -5e-324, -0.0, 5e-324, 1e15, f64::MAX];
    let mut schedule = schedule_at(f64::MIN);
    for id in (0..7).rev() {
        schedule.insert(id, times[id as usize], Class::Late);
    }
    for (id, time) in (0..).zip(times) {
        assert_eq!(schedule.pop_before(Moment::LAST), Some(Entry::of(id)));
        assert_eq!(schedule.now().to_bits(), (time + 0.0).to_bits());
    }
    assert!(Moment::start_of(-0.0) == Moment::start_of(0.0));
}

#[test]
fn the_usual_way_takes_only_a_delay_that_moves_the_clock_to_a_finite_time() {
    let schedule = schedule_at(1e15);
    let later = Moment::start_of(1e15 + 0.125).instant();
    assert_eq!(schedule.instant_after(0.1), Some(later));
    for delay in [0.0, 0.01, -1.0, f64::INFINITY, f64::NAN] {
        assert_eq!(schedule.instant_after(delay), None);
    }
}

#[test]
fn the_mark_rises_even_when_the_sequence_numbers_run_out() {
    let mut schedule = schedule_at(0.0);
    let later = schedule.instant_after(1.0).unwrap();
    for id in [0, 2] {
        schedule.sequence = u32::MAX - 1;
        let before = schedule.mark();
        assert!(schedule.insert_later(id, later) && !schedule.insert_later(id + 1, later));
        let last = schedule.mark();
        schedule.insert(id + 1, 1.0, Class::Normal);
        assert!(before < last && last < schedule.mark());
    }
    assert_eq!(drain(&mut schedule), [0, 1, 2, 3].map(Entry::of));
}

#[test]
fn an_entry_goes_beside_another_when_the_sequence_numbers_have_run_out() {
    let mut schedule = schedule_at(0.0);
    schedule.sequence = u32::MAX - 1;
    schedule.insert(0, 1.0, Class::Normal);
    schedule.insert_beside(1, 0, true);
    assert_eq!(drain(&mut schedule), [0, 1].map(Entry::of));
}

#[test]
fn it_counts_those_that_queue_in_the_present_instant() {
    let mut schedule = schedule_at(0.0);
    (0..3).for_each(|id| schedule.insert(id, 0.0, Class::Urgent));
    (3..7).for_each(|id| schedule.insert(id, 0.0, Class::Normal));
    assert_eq!(schedule.due_now(), 2 + 3);
}

#[test]
fn the_clock_skips_ahead_only_to_before_the_limit_and_every_entry() {
    let mut schedule = schedule_at(1.0);
    let skips = |schedule: &mut Schedule, time| {
        let (before, has_skipped) = (
            schedule.now(),
            schedule.skip_ahead(Moment::start_of(time).instant()),
        );
        assert_eq!(schedule.now(), if has_skipped { time } else { before });
        has_skipped
    };
    schedule.set_limit(Moment::start_of(9.0));
    assert!(!skips(&mut schedule, 9.0) && skips(&mut schedule, 2.0));
    schedule.insert(0, 5.0, Class::Late);
    assert!(!skips(&mut schedule, 5.0) && skips(&mut schedule, 3.0));
    schedule.insert(1, 3.0, Class::Normal);
    assert!(!skips(&mut schedule, 4.0));
    schedule.cancel(1);
    schedule.advance_to(5.0);
    assert_eq!((schedule.now(), schedule.instant_after(0.0)), (5.0, None));
}

#[test]
fn it_tells_what_is_in_the_lanes() {
    let mut schedule = schedule_at(0.0);
    schedule.insert(0, 1.0, Class::Urgent);
    assert!(schedule.has_just(1) && !schedule.has_just(0) && !schedule.has_urgent());
    schedule.insert(1, 0.0, Class::Normal);
    assert!(schedule.has_only(1) && !schedule.has_only(0) && !schedule.has_just(1));
    schedule.insert(2, 0.0, Class::Normal);
    schedule.insert(3, 0.0, Class::Urgent);
    assert!(!schedule.has_only(1) && schedule.has_urgent() && !schedule.take_if_next(1));
    schedule.cancel(3);
    assert!(!schedule.take_if_next(2) && schedule.take_if_next(1) && schedule.has_only(2));
}

#[test]
fn an_errand_outlives_its_node_and_is_no_id() {
    let errand = Entry::new(NONE, ID_LIMIT + 1);
    let mut schedule = schedule_at(0.0);
    for id in 0..2 {
        schedule.push_urgent(errand);
        schedule.push_normal(Entry::new(id, 7));
    }
    schedule.push_normal(Entry::new(2, 8));
    assert_eq!([0, 1].map(|id| schedule.cancel(id)), [Some(0.0); 2]);
    assert_eq!(schedule.next_where(None, |_| true), Some(2));
    let left = drain(&mut schedule)
        .into_iter()
        .map(|it| (it.id(), it.errand()));
    let urgent = (NONE, ID_LIMIT + 1);
    assert!(left.eq([urgent, urgent, (NONE, 7), (NONE, 7), (2, 8)]));
}

#[test]
fn a_large_schedule_tells_what_comes_after_the_next() {
    let mut schedule = schedule_at(0.0);
    (0..9).for_each(|id| schedule.insert(id, id.into(), Class::Late));
    assert!(schedule.upcoming(2).iter().map(|it| it.node()).eq([2, 1]));
}
