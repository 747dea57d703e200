//! Buffers and pipelines.

use super::*;

#[test]
fn a_buffer_is_a_bounded_queue() {
    let mut env = Env::new();
    let buffer = Buffer::new(&mut env, 2);
    buffer.push(&mut env, 'a');
    buffer.push(&mut env, 'b');
    assert_eq!((buffer.len(&env), buffer.capacity(&env)), (2, 2));
    assert_eq!(
        (buffer.can_push(&env), buffer.peek(&env)),
        (false, Some(&'a'))
    );
    assert_eq!(buffer.pop(&mut env), Some('a'));
    assert!(buffer.can_push(&env));
    buffer.clear(&mut env);
    assert_eq!(buffer.pop(&mut env), None);
}

#[test]
fn a_full_sink_stalls_the_pipeline() {
    let mut env = Env::new();
    let sink = Buffer::new(&mut env, 2);
    let mut pipeline = Pipeline::new(&mut env, 1, 3, sink);
    let rows = (1..=8).map(|cycle| {
        if cycle == 8 {
            assert_eq!(sink.pop(&mut env), Some(1));
        }
        let before = sink.len(&env);
        let has_progressed = pipeline.tick(&mut env);
        let accepts = pipeline.can_accept(&env);
        if accepts {
            pipeline.accept(&mut env, cycle);
        }
        (has_progressed, sink.len(&env) - before, accepts)
    });
    let (filling, flowing, stalled) = ((true, 0, true), (true, 1, true), (false, 0, false));
    let rows: Vec<_> = rows.collect();
    assert_eq!(rows[..3], [(false, 0, true), filling, filling]);
    assert_eq!(rows[3..], [flowing, flowing, stalled, stalled, flowing]);
    assert_eq!(pipeline.len(), 3);
}

/// The items, which are their own delays, and the tick in which each reaches the sink.
fn arrivals(stages: usize, cycles: u64, delays: &[u64]) -> Vec<(u64, u64)> {
    let mut env = Env::new();
    let sink = Buffer::new(&mut env, 9);
    let pipeline = Pipeline::new(&mut env, delays.len(), stages, sink);
    let mut pipeline = pipeline.with_cycles_per_stage(&mut env, cycles);
    for &delay in delays {
        assert!(pipeline.can_accept(&env));
        pipeline.accept_with_delay(&mut env, delay, delay);
    }
    let mut arrivals = Vec::new();
    for tick in 0.. {
        arrivals.extend(std::iter::from_fn(|| sink.pop(&mut env)).map(|item| (item, tick)));
        if !pipeline.tick(&mut env) {
            break;
        }
    }
    assert!(pipeline.is_empty());
    arrivals
}

#[test]
fn latency_is_stages_times_cycles_plus_delay() {
    assert_eq!(arrivals(3, 1, &[0]), [(0, 3)]);
    assert_eq!(arrivals(3, 4, &[0]), [(0, 12)]);
    assert_eq!(arrivals(2, 2, &[5, 0, 1]), [(0, 4), (1, 5), (5, 9)]);
    assert_eq!(arrivals(0, 1, &[0]), [(0, 0)]);
}

#[test]
fn the_lowest_lane_fills_and_empties_first() {
    let mut env = Env::new();
    let sink = Buffer::new(&mut env, 1);
    let mut pipeline = Pipeline::new(&mut env, 2, 1, sink);
    pipeline.accept(&mut env, 'a');
    let mut order = String::new();
    for item in ['b', 'c', 'd'] {
        pipeline.accept(&mut env, item);
        assert!(!pipeline.can_accept(&env) && pipeline.tick(&mut env));
        order.extend(sink.pop(&mut env));
    }
    assert_eq!(order, "acd");
}
