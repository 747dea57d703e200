use desim_runtime::factory::{Fate, Plant};
use desim_runtime::prelude::*;

use super::{SMALL_FACTORY, run};

fn refusal(text: &str) -> String {
    let built = Plant::from_toml(text).and_then(|it| it.build(&mut Env::new()));
    built.unwrap_err().to_string()
}

#[test]
fn a_slip_in_a_file_is_refused_with_its_name_and_line() {
    let text = std::fs::read_to_string(SMALL_FACTORY).unwrap();
    let slips = [
        (
            r#""bake", time"#,
            r#""baek", time"#,
            "`J1` names the unknown operation `baek`",
        ),
        (
            r#"equipment = ["O"]"#,
            r#"equipment = ["0"]"#,
            "unknown equipment `0`",
        ),
        (
            "time = 70",
            r#"time = 70, pinned_to = "O""#,
            "pinned to `O`, which does not serve `test`",
        ),
        (
            "[0, 200]",
            "[300, 200]",
            "of the job `J4` has an empty move-in window",
        ),
        ("[0, 200]", "200", "`move_in` takes `[from, to]`"),
        (r#"name = "C2""#, r#"name = "C1""#, "`C1` is used twice"),
        (
            "name = \"bake\"\nequipment = [\"O\"]",
            "name = \"bake\"",
            "`bake` has no equipment",
        ),
        ("ports = 2", "prots = 2", "equipment has no key `prots`"),
        ("ports = 2", "move_time = 2", "above the first table"),
        ("stop_at = 1000", "stop_at = -1", "cannot stop at -1"),
        ("ports = 2", "ports = -2", "`ports` takes a whole number"),
        ("ports = 2", "ports = 2.5", "not `2.5`"),
        (
            "ports = 2",
            "channels = 4000000000",
            "more than 1000000 channels",
        ),
        ("ports = 2", "max_wait = 2", "needs `batch`"),
        ("ports = 2", "ports = 2 2", "not valid TOML"),
        (
            "time = 70",
            r#"time = "expo(70)""#,
            r#""expo(70)" is not a distribution"#,
        ),
        ("time = 70", r#"time = "normal(70, 9)""#, "can be negative"),
        ("time = 70", "time = nan", "`time` takes a number"),
        (
            r#"name = "J2""#,
            r#"name = "J\u001b2""#,
            r"`J\u{1b}2` has a control character",
        ),
        ("move_time = 10", r#"rule = "lifo""#, r#"one of "fifo""#),
    ];
    for (right, wrong, words) in slips {
        let line = text[..text.find(right).unwrap()].matches('\n').count() + 1;
        let refusal = refusal(&text.replacen(right, wrong, 1));
        assert!(
            refusal.starts_with(&format!("line {line}: ")) && refusal.contains(words),
            "{refusal}"
        );
    }
}

#[test]
fn empty_nested_and_endless_files_get_a_short_refusal() {
    assert_eq!(refusal(""), "the plant has no operations");
    let texts = [
        format!("job = {}", "[".repeat(50_000)),
        format!("job = {}", "{a = ".repeat(20_000)),
        format!("{}b = 1", "a.".repeat(20_000)),
        format!("{} = 1", "a".repeat(50_000)),
    ];
    for text in texts {
        assert!(refusal(&text).len() < 400);
    }
    assert!(refusal(&"a.".repeat(2_000_001)).contains("2000000 of the marks"));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(33 << 20).unwrap();
    assert!(
        Plant::read(file.path())
            .unwrap_err()
            .to_string()
            .contains("32 MiB at most")
    );
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_a_smaller_plant_or_refused() {
    let text = std::fs::read_to_string(SMALL_FACTORY).unwrap();
    for end in 0..text.len() {
        let built = Plant::from_toml(&text[..end]).and_then(|it| it.build(&mut Env::new()));
        let is_in_steps = text[..end].matches('[').count() > text[..end].matches(']').count();
        assert!(built.is_err() || !is_in_steps, "{end}");
    }
}

#[test]
fn a_file_reads_the_same_as_windows_saves_it() {
    let text = std::fs::read_to_string(SMALL_FACTORY)
        .unwrap()
        .replace("\r\n", "\n");
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [
        text.clone().into_bytes(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        std::fs::write(file.path(), bytes).unwrap();
        assert_eq!(
            run(Plant::read(file.path()).unwrap()).end("J3"),
            (Fate::Done, 645.0)
        );
    }
    std::fs::write(file.path(), b"\nname = \"K\xf6ln\"").unwrap();
    let error = Plant::read(file.path()).unwrap_err();
    assert_eq!((error.path(), error.line()), (Some(file.path()), Some(2)));
}

#[test]
fn a_file_reaches_each_feature() {
    let text = r#"
        name = "shop"
        rule = "Priority"
        stop_when_empty = 100
        dates = { start = 2025-03-01T06:00:00, seconds_per_unit = 60 }
        drain = { from = 0, every = 50, max_queue_time = 10, deadline = 900 }
        move = [{ from = "cut", to = "coat", time = "uniform(2, 2)" }]
        operation = [
            { name = "cut", equipment = ["spare", "saw"] },
            { name = "coat", equipment = ["track"] },
        ]

        [[equipment]]
        name = "spare"
        enabled = false

        [[equipment]]
        name = "saw"
        channels = [{ batch_size = 2, extra_time = 1 }]
        extra_time = 2
        reserved_for = ["rush"]
        down = [{ state = "scheduled_down", windows = [[5, 9]], repeating = 1_000 }]

        [[equipment]]
        name = "track"
        ports = 2
        first_step = 1
        time = 20
        down = [{ state = "unscheduled down", up = 30, down = 5, by_busy_time = true }]

        [[route]]
        name = "part"
        steps = [
            { operation = "cut", time = 7, pinned_to = "saw", min_wait = { finish = 3 } },
            { operation = "coat", name = "finish", move_out = [0, inf] },
        ]

        [[job]]
        name = "rush"
        route = "part"
        quantity = 3
        release_at = 1
        due = 40

        [[source]]
        name = "bought"
        route = "part"
        enter_at = "finish"
        every = "60"
        limit = 2
    "#;
    let run = run(Plant::from_toml(text).unwrap());
    assert_eq!(
        run.steps("rush"),
        [
            ("saw", [1.0, 1.0, 1.0, 25.0, 25.0]),
            ("track", [27.0, 28.0, 28.0, 53.0, 53.0])
        ]
    );
    assert_eq!(
        run.endings(),
        [("bought#1", 20.0), ("rush", 53.0), ("bought#2", 80.0)]
    );
    assert_eq!(run.env.figures()["shop_tardiness"], Some(13.0));
    assert_eq!(
        run.factory.date(&run.env, run.env.now()).unwrap(),
        "2025-03-01 07:40:00"
    );
}

#[test]
fn the_manuals_file_runs() {
    let page = std::fs::read_to_string("docs/factory-files.md").unwrap();
    let text = page.split("```").find_map(|it| it.strip_prefix("toml"));
    let run = run(Plant::from_toml(text.unwrap()).unwrap());
    assert_eq!(run.end("rush").0, Fate::Done);
    assert_eq!(run.states("oven")[5], 480.0);
}
