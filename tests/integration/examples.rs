//! The examples print what is stored in `examples/output`, and that agrees with their models.
//!
//! The stored text matches what SimPy's versions report when they are fed the same random numbers.

use std::process::{Command, Output};

fn launch(example: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO"));
    command.args(["run", "--quiet", "--example", example, "--"]);
    command.args(arguments).output().unwrap()
}

/// Runs an example, checks its output against the stored one, and gives it.
fn run(example: &str) -> String {
    let output = launch(example, &[]);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
    let text = String::from_utf8(output.stdout).unwrap();
    let stored = std::fs::read_to_string(format!("examples/output/{example}.txt")).unwrap();
    assert!(text.lines().eq(stored.lines()), "it now prints:\n{text}");
    text
}

/// The numbers in each line that contains `words`.
fn rows(text: &str, words: &str) -> Vec<Vec<f64>> {
    let numbers = |line: &str| {
        let pieces = line.split(|it: char| !it.is_ascii_digit() && it != '.');
        pieces.filter_map(|it| it.parse().ok()).collect()
    };
    let lines = text.lines().filter(|it| it.contains(words));
    lines.map(numbers).collect()
}

fn column(text: &str, words: &str, index: usize) -> Vec<f64> {
    rows(text, words).iter().map(|row| row[index]).collect()
}

#[test]
fn the_page_on_debugging_shows_real_output() {
    let page = std::fs::read_to_string("docs/debugging.md").unwrap();
    for (example, arguments, succeeds) in [
        ("inspect", &[][..], true),
        ("inspect", &["mermaid"], true),
        ("deadlock", &[], false),
        ("stuck_clock", &[], false),
    ] {
        let output = launch(example, arguments);
        assert_eq!(output.status.success(), succeeds);
        let text = if succeeds {
            output.stdout
        } else {
            output.stderr
        };
        let text = String::from_utf8(text).unwrap();
        assert!(
            text.len() > 100 && page.contains(&text),
            "it now prints:\n{text}"
        );
    }
}

#[test]
fn school_bell() {
    let text = run("school_bell");
    for words in ["rings", "Ada", "Ben", "Cem"] {
        assert_eq!(column(&text, words, 0), [45.0, 90.0, 135.0, 180.0]);
    }
}

#[test]
fn car() {
    let text = run("car");
    assert_eq!(column(&text, "plugged in", 0), [0.0, 5.0, 12.0]);
    assert_eq!(column(&text, "early", 0), [3.0]);
    assert_eq!(column(&text, "road", 0), [3.0, 10.0]);
}

/// `tests/theory/law.rs` checks every cost against the book.
#[test]
fn inventory() {
    let text = run("inventory");
    assert_eq!(
        rows(&text, ".")[0],
        [20.0, 40.0, 126.61, 99.26, 9.25, 18.10]
    );
}

#[test]
fn bank() {
    let text = run("bank");
    let (starts, ends) = (column(&text, "served", 0), column(&text, "done", 0));
    let patience = column(&text, "gives up", 2);
    assert_eq!((ends.len() + patience.len(), starts.len()), (6, ends.len()));
    assert!(!patience.is_empty() && patience.iter().all(|it| (1.0..=3.0).contains(it)));
    assert!(ends.iter().zip(&starts[1..]).all(|(end, next)| end <= next));
}

#[test]
fn car_wash() {
    let text = run("car_wash");
    let starts = column(&text, "drives in", 0);
    // A car starts when it has arrived and the car two ahead of it has had its five minutes.
    for (car, arrived) in column(&text, "arrives", 0).into_iter().enumerate() {
        let bay_free = car.checked_sub(2).map_or(0.0, |ahead| starts[ahead] + 5.0);
        assert_eq!(starts[car], arrived.max(bay_free));
    }
    assert!(starts.len() > 4);
}

/// Takács's formula for the repair of ten machines by one fitter, in a constant time.
#[test]
fn machine_shop() {
    let (load, mut term, mut sum) = (30.0 / 300.0_f64, 1.0, 1.0);
    for k in (1..10).map(f64::from) {
        term *= (10.0 - k) / k * (k * load).exp_m1();
        sum += term;
    }
    let fitter_busy = 1.0 - 1.0 / (1.0 + 10.0 * load * sum);
    let expected = fitter_busy / load * 40_320.0 / 10.0;
    let parts: f64 = column(&run("machine_shop"), "made", 1).iter().sum();
    // One run's total has a standard deviation of about 1.4%.
    assert!((parts / expected - 1.0).abs() < 0.03, "{parts}, {expected}");
}

#[test]
fn cinema() {
    let times = column(&run("cinema"), "sold out", 0);
    let last = times.iter().copied().fold(0.0, f64::max);
    // Each film takes at least nine sales of up to six seats, and a sale takes a minute.
    assert_eq!(times.len(), 3);
    assert!(times.iter().all(|&it| it >= 8.0) && last >= 26.0);
}

#[test]
fn petrol_station() {
    let text = run("petrol_station");
    let (called, delivery) = (column(&text, "sent for", 0)[0], &rows(&text, "delivers")[0]);
    assert_eq!(delivery[0], called + 300.0);
    // A car draws its fuel before it starts to fill up, at two litres a second.
    let cars = rows(&text, "leaves");
    let drawn_before = |time| {
        let earlier = cars.iter().filter(|car| car[0] - car[2] / 2.0 < time);
        earlier.map(|car| car[2]).sum::<f64>()
    };
    assert!(drawn_before(called - 10.0) <= 150.0 && drawn_before(called + 0.1) > 150.0);
    assert_eq!(delivery[1], drawn_before(delivery[0]));
}

#[test]
fn process_communication() {
    let text = run("process_communication");
    let (_, broadcast) = text.split_once("Ada and Ben").unwrap();
    let sent = column(broadcast, "Ada", 1);
    assert_eq!(sent, column(broadcast, "Ben", 1));
    let is_gap = |pair: &[f64]| (6.0..=10.0).contains(&(pair[1] - pair[0]));
    assert!(sent.len() >= 9 && sent.windows(2).all(is_gap));
}

#[test]
fn event_latency() {
    let expected = (1..18).map(|n| vec![f64::from(5 * n + 10), f64::from(5 * n)]);
    assert!(rows(&run("event_latency"), "").into_iter().eq(expected));
}

/// `factory::reference` checks every time of this plant.
#[test]
fn factory() {
    let text = run("factory");
    assert_eq!(column(&text, "done at", 1), [395.0, 475.0, 645.0]);
    assert_eq!(column(&text, "held (", 1), [215.0]);
    assert_eq!(rows(&text, "46.5%"), [[46.5, 465.0, 535.0]]);
}

#[test]
fn fab() {
    let arguments = "run --quiet --example fab -- --replications 2 --warm-up 200 --run-length 800 --set load=0.8";
    let output = Command::new(env!("CARGO"))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    let [throughput, flow_time, wip] =
        ["  throughput", "  flow_time", "  wip"].map(|it| column(&text, it, 1));
    assert_eq!(flow_time.len(), 4, "{text}");
    // Lots start at 0.28 an hour, and Little's law holds under each rule.
    assert!((throughput[0] - 0.28).abs() < 0.05, "{text}");
    for (flow_time, wip) in flow_time.into_iter().zip(wip) {
        assert!(
            (throughput[0] * flow_time / wip - 1.0).abs() < 0.05,
            "{text}"
        );
    }
}

#[test]
fn emergency() {
    let text = run("emergency");
    let figure = |name: &str| column(&text, &format!("{name} "), 0)[0];
    // 123 patients a day for 28 days, with a standard deviation of 59.
    assert!((figure("arrived") - 3_444.0).abs() < 180.0);
    assert_eq!(figure("arrived"), figure("treated") + figure("went_home"));
    assert_eq!(figure("doctors_abandoned_wait"), 120.0);
    assert!(
        ["critical_wait", "urgent_wait", "minor_wait"]
            .map(figure)
            .is_sorted()
    );
    // Each doctor at work is in a room. There are 4 rooms, and 3 doctors on average over the 28
    // days. The rest falls in a night, which has 2, or in the evening before it.
    let (days, end) = (28.0 * 1_440.0, figure("closed in minute"));
    assert!((end - days).abs() < 480.0);
    let on_duty = 3.0 * end - (end - days).max(0.0);
    let doctor_minutes = on_duty + figure("doctors_overtime");
    let in_rooms = figure("rooms_utilisation") * 4.0 * end;
    assert!((figure("doctors_utilisation") - in_rooms / doctor_minutes).abs() < 2e-4);
}

#[test]
fn ping() {
    let expected = [[0.0, 1.0, 5.0], [1.0, 2.0, 5.0]].repeat(2);
    assert_eq!(rows(&run("ping"), "round trip"), expected);
}

#[test]
fn memory() {
    let text = run("memory");
    // In ns. A hit takes five fast cycles. A fetch waits 1.5 for the bus and 2 for the memory's
    // next edge, takes 20 there, and is seen one fast cycle later.
    let (hit, fetch) = (2.5, 1.5 + 2.0 + 20.0 + 0.5);
    assert_eq!(rows(&text, "fetches")[0][..2], [16.0, fetch]);
    assert_eq!(rows(&text, "reads")[0][..2], [128.0, hit + fetch / 8.0]);
}

/// Two tokens are there at first, and then one comes every 10.
#[test]
fn custom_wait() {
    let text = run("custom_wait");
    assert_eq!(column(&text, "sends", 0), [0.0, 0.0, 10.0, 20.0, 10.0]);
    assert_eq!(column(&text, "gives up", 0), [5.0]);
    assert_eq!(column(&text, "api_wait", 0), [7.5, 3.3333]);
    assert!(text.contains("Dee waits for a token from api"));
}

/// On the same calls, more agents or fewer callers can only shorten the queue.
#[test]
fn what_if() {
    let text = run("what_if");
    let carrying_on = &rows(&text, "carry on")[0];
    assert_eq!(carrying_on[1..], [0.0, 0.0]);
    for decision in ["fifth", "three more", "divert"] {
        let [queue, fall, half_width] = rows(&text, decision)[0][..] else {
            panic!("{text}");
        };
        assert!((carrying_on[0] - fall - queue).abs() < 0.11 && fall > 4.0 * half_width);
    }
}

/// Two climbs have a standard error of 11%. `.ci/run` holds the whole run to 10%.
#[test]
fn rare_event() {
    let output = Command::new(env!("CARGO"))
        .args("run --quiet --example rare_event -- 0 2".split(' '))
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let estimate = text.lines().last().unwrap().strip_prefix("estimate=");
    let ratio = estimate.unwrap().parse::<f64>().unwrap() * (30_f64.exp2() - 1.0);
    assert!((ratio - 1.0).abs() < 0.35, "{text}");
}
