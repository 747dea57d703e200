//! The readable log, the CSV log, their filters, and the memory that all three logs take.

use std::io;

use desim_runtime::prelude::*;

use super::{Page, customer, queue};

/// The first three columns of the log of the usual queue and some reports at time 0.
fn filtered(filter: impl FnOnce(Resource) -> Filter) -> Vec<String> {
    let (mut env, page) = (Env::new(), Page::default());
    let desk = queue(&mut env);
    env.observe(EventLog::to(page.clone()).filter(filter(desk)));
    env.process(customer(desk, 1.0)).named(&mut env, "Ada");
    env.report(|| Happening::begin("read", 1).about("Cache.Top"));
    env.report(|| Happening::begin("read", 2).about("Cachet"));
    env.report(|| Happening::end("read", 2));
    env.report(|| Happening::end("read", 1));
    env.run().unwrap();
    drop(env);
    let start = |line: &str| {
        line.split_whitespace()
            .take(3)
            .collect::<Vec<_>>()
            .join(" ")
    };
    page.text().lines().map(start).collect()
}

#[test]
fn conditions_of_one_sort_are_alternatives_and_different_sorts_all_apply() {
    let lines = filtered(|_| Filter::new().during(2.0..6.0).kind("grant").kind("end"));
    let expected = [
        "2 customer#0 end",
        "2 customer#1 grant",
        "4 customer#1 end",
        "4 customer#2 grant",
    ];
    assert_eq!(lines, expected);
    let lines = filtered(|desk| Filter::new().subject(desk).process("Ada"));
    assert_eq!(lines, ["0 Ada request", "6 Ada grant", "7 Ada release"]);
}

#[test]
fn a_name_stands_for_its_family_and_for_no_longer_word() {
    let ends = |name| filtered(|_| Filter::new().process(name).kind("end")).len();
    assert_eq!(["customer", "customer#1", "Ada"].map(ends), [4, 1, 1]);
    let lines = filtered(|_| Filter::new().subject("Cache"));
    assert_eq!(lines, ["0 - span_begin", "0 - span_end"]);
    assert_eq!(filtered(|_| Filter::new().kind("read")).len(), 4);
    assert_eq!(
        filtered(|_| Filter::new().process("custom")),
        ["(nothing passed the"]
    );
}

#[test]
fn text_cannot_forge_a_line_or_steer_a_terminal() {
    let (mut env, page) = (Env::new(), Page::default());
    env.observe(EventLog::to(page.clone()));
    env.report(|| Happening::instant("note").text("a\n9 end\r\u{1b}[2J"));
    assert!(page.text().contains("note: a\\n9 end\\r\\u{1b}[2J"));
}

#[test]
fn a_csv_log_has_a_row_for_each_field_exact_numbers_and_text_that_stays_text() {
    let (mut env, page) = (Env::new().starting_at(0.1 + 0.2), Page::default());
    env.observe(CsvLog::to(page.clone()));
    env.report(|| {
        let span = Happening::begin("job", 4)
            .parent(3)
            .about("=1+1")
            .text("say \"a,b\"");
        let span = span.field("part", u64::MAX).field("code", "007");
        span.field("late", true).field("due", f64::NEG_INFINITY)
    });
    let text = page.text();
    let rows: Vec<_> = text
        .lines()
        .map(|it| it.rsplitn(3, ',').last().unwrap())
        .collect();
    let expected = [
        "record,time,kind,name,process,process_id,by,subject,subject_id,id,parent,value,text",
        r#"1,0.30000000000000004,span_begin,job,,,,'=1+1,,4,3,,"say ""a,b""""#,
        "1,0.30000000000000004,field,part,,,,'=1+1,,4,3,18446744073709551615,",
        "1,0.30000000000000004,field,code,,,,'=1+1,,4,3,,'007",
        "1,0.30000000000000004,field,late,,,,'=1+1,,4,3,1,",
        "1,0.30000000000000004,field,due,,,,'=1+1,,4,3,'-inf,",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_csv_log_of_nothing_still_has_its_header() {
    let (mut env, page) = (Env::new(), Page::default());
    env.observe(CsvLog::to(page.clone()));
    env.run().unwrap();
    drop(env);
    assert!(page.text().starts_with("record,") && page.text().lines().count() == 1);
}

#[test]
fn memory_does_not_grow_with_the_number_of_processes_that_have_come_and_gone() {
    #[process]
    fn visitor(env: &mut Env, desk: Resource, number: u64) {
        env.report(|| Happening::begin("visit", number).about(desk));
        yield_from_!(customer(desk, 2.5));
        env.report(|| Happening::end("visit", number));
    }
    #[process]
    fn door(env: &mut Env, desk: Resource) {
        for number in 0.. {
            env.process(visitor(desk, number));
            yield_!(timeout(1.0));
        }
    }
    let mut env = Env::new();
    let never = Filter::new().subject("desk").during(1e9..);
    env.observe(EventLog::to(io::sink()));
    env.observe(CsvLog::to(io::sink()));
    env.observe(Timeline::to(io::sink()));
    env.observe(Timeline::to(io::sink()).filter(never));
    let desk = Resource::new(&mut env, 3).named(&mut env, "desk");
    env.process(door(desk));
    env.run_until(100.0).unwrap();
    let used = allocation_counter::measure(|| env.run_until(3_100.0).unwrap());
    assert!(desk.statistics(&env).finished > 3_000);
    // Less than a byte for each visitor.
    assert!(
        used.bytes_current < 3_000 && used.bytes_max < 10_000,
        "{used:?}"
    );
}
