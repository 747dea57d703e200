//! A file as a spreadsheet saves it gives the rows of a clean one, or its line and the cause.

use std::process::Command;

use desim_runtime::Csv;
use desim_runtime::prelude::*;
use proptest::prelude::{any, proptest};

#[derive(Debug, PartialEq, Row)]
struct Job {
    #[row(ascending, min = 0)]
    arrival: f64,
    #[row(min = 0, max = 1e6)]
    service: f64,
}

fn jobs(contents: impl AsRef<[u8]>) -> Result<Vec<[f64; 2]>, InputError> {
    let rows = Csv::new().parse::<Job>(contents)?;
    Ok(rows.iter().map(|it| [it.arrival, it.service]).collect())
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let clean = "arrival,service\n0,2.375\n1200.5,1500\n";
    let expected = Ok(vec![[0.0, 2.375], [1200.5, 1500.0]]);
    for text in [
        clean,
        "\u{feff}arrival,service\r\n0,2.375\r\n1200.5,1500",
        "arrival,service\r0,2.375\r1200.5,1500\r",
        "ARRIVAL ;Service\n0;2,375\n1200,5;1500\n",
        "arrival;service\n0;2.375\n1200.5;1500\n",
        "arrival;service\n0;2,375\n1.200,5;1.500\n",
        "arrival;service\n0;2,375\n1\u{a0}200,5;1 500\n",
        "arrival;service\n0;2.375\n1'200.5;1'500\n",
        "arrival,service\n0,2.375\n\"1,200.5\",\"1,500\"\n",
        "arrival,service\n0,\"2,375\"\n\"1200,5\",1500\n",
        "arrival\tservice\n0\t2,375\n1,2005E+03\t1,5E3\n",
        "sep=|\nservice|arrival\n2.375|0\n1500|1200.5\n",
        "\"arrival\", \"service\"\n\"0\", \"2.375\"\n1200.5 , 1500\n",
        "Arrival, service; March,\n,\n\narrival,service,\n\n0,2.375,\n  \n1200.5,1500,\n,,\n",
        "Arrival\n,arrival,note,service\n1,0,\"a;b,\n\"\"c\"\"\",2.375\n2,1200.5,5\" nail,1500\n",
        "```csv\narrival,service\n0,2.375\n1200.5,1500\n```",
        "arrival,service\n0,2.375,\n1200.5,1500,\n",
    ] {
        assert_eq!(jobs(text), expected, "{text:?}");
    }
    let units = "\u{feff}".encode_utf16().chain(clean.encode_utf16());
    let utf16: Vec<_> = units.flat_map(u16::to_le_bytes).collect();
    assert_eq!(jobs(utf16), expected);
    let windows = b"arrival,service,who\n0,2.375,Ren\xe9\n1200.5,1500,\n";
    assert_eq!(jobs(windows), expected);
}

#[test]
fn a_mark_before_three_digits_is_decimal_only_where_the_table_shows_it() {
    let service = |text: &str| jobs(text).map(|rows| rows[0][1]);
    for (text, expected) in [
        ("arrival,service\n0,1.250", 1.25),
        ("arrival;service\n0;1,250", 1.25),
        ("arrival;service\n0.5;1.250", 1.25),
        ("arrival;service\n0,5;1.250", 1250.0),
        ("arrival;service\n0;0.250", 0.25),
        ("arrival;service\n0;1234.250", 1234.25),
    ] {
        assert_eq!(service(text), Ok(expected), "{text}");
    }
    for text in [
        "arrival;service\n0;1.250",
        "arrival;service;code\n0;1.250;2.5",
        "arrival,service\n0,\"1,250\"",
        "arrival\tservice\n0\t1,250",
        "arrival;service\n0,5;1.250\n0.5;1",
    ] {
        let error = service(text).unwrap_err().to_string();
        let both = error.contains("1.250 or 1250") || error.contains("1250 or 1.250");
        assert!(both && error.starts_with("line 2: `service`"), "{error}");
    }
}

#[test]
fn a_bad_row_is_refused_with_its_line_and_the_cause() {
    for (row, words) in [
        (
            "1,1",
            "`arrival` is \"1\", which is out of order: the row above has 2",
        ),
        ("3,-1", "`service` is \"-1\", but must be at least 0"),
        ("3,\u{2212}1", "must be at least 0"),
        ("3,2e6", "must be at most 1000000"),
        ("3,", "`service` is empty"),
        ("3", "`service` is empty"),
        ("3,NaN", "\"NaN\", which is not a number"),
        ("inf,1", "not a number"),
        ("#DIV/0!,1", "not a number"),
        ("3,1 2", "not a number"),
        ("3,1.2.3", "not a number"),
        ("3,\u{ff11}", "plain digits"),
        ("1e999,1", "too large"),
        ("08:30,1", "in the model's unit"),
        ("3,5,1,", "the row has 4 cells, but the header has 3"),
        ("3,1,\"open", "does not close it"),
        ("3,1,\"open\n4,1,\"again", "does not close it"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = format!("Log\n\narrival,service,note\n2,1,\"a\nb\"\n\n{row}\n9,1,\n");
            let error = jobs(text.replace('\n', end)).unwrap_err();
            assert_eq!(error.line(), Some(7), "{error}");
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}

#[test]
fn a_file_without_the_table_is_refused_with_the_cause() {
    for (text, message) in [
        (&b" \n\n"[..], "the file is empty"),
        (
            b"arrival,service\n,\n",
            "line 1: there are no rows below the header",
        ),
        (
            b"Log\narrival;servise\n0;1",
            "line 2: found no column `service` in the header, which has \"arrival\", \"servise\"",
        ),
        (
            b"0,1\n2,3",
            "line 1: found no column `arrival` or `service`",
        ),
        (
            b"arrival,service,Service\n0,1,2",
            "more than one column `service`",
        ),
        (b"arrival,service\n0,5,1", "line 2: the row has 3 cells"),
        (
            b"id,arrival,service\na,1,1\nTotal,1,1",
            "line 3: the row \"Total\" looks like a summary",
        ),
        (b"arrival,service\nmin,min\n0,1", "a row of units"),
        (b"PK\x03\x04\xff\xfe", "not UTF-8"),
        (b"a\0r\0r\0", "not UTF-8"),
        (
            b"arrival,service\n1,2\n3,\"4",
            "line 3: a cell opens a quote",
        ),
        (b"arrival,service\n1,2\n\"", "line 3: a cell opens a quote"),
        (
            b"arrival,service,\"note\n0,1,\n2,3,\"x\"\n4,5,\n",
            "line 1: a cell opens a quote",
        ),
        (
            b"arrival,service,note\n1,25,a\n3,2",
            "line 3: the file seems to be cut short",
        ),
    ] {
        let error = jobs(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let error = read_csv::<Job>("no/such.csv").unwrap_err();
    assert!(error.to_string().starts_with("no/such.csv: "), "{error}");
}

#[test]
fn one_column_does_not_fill_two_fields_with_like_names() {
    #[derive(Debug, PartialEq, Row)]
    struct Chances {
        p1_12: Option<u8>,
        #[row(optional)]
        p11_2: Option<u8>,
    }

    let read = |text| Csv::new().parse::<Chances>(text);
    let both = |text| read(text).map(|it| (it[0].p1_12, it[0].p11_2));
    assert_eq!(both("p1_12\n1"), Ok((Some(1), None)));
    assert_eq!(both("p11_2,P1_12\n2,1"), Ok((Some(1), Some(2))));
    for (text, words) in [
        ("p11_2\n2", "found no column `p1_12`"),
        ("P1_12,P11_2\n1,2", "may be `p1_12` or `p11_2`"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_row_or_a_file_beyond_its_limit_is_refused() {
    let long = format!("arrival,service\n1,2\n3,{}\n5,6", "4".repeat(4 << 20));
    let error = jobs(long).unwrap_err().to_string();
    assert!(error.starts_with("line 3: the row is longer than 4 MiB"));

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    let error = read_csv::<Job>(file.path()).unwrap_err().to_string();
    assert!(error.ends_with("1 GiB at most"), "{error}");
}

#[test]
fn a_study_refuses_to_read_what_it_could_not_read_again() {
    #[derive(Parameters)]
    struct Plain {
        #[param(default = 0)]
        unused: u8,
    }

    let study = Study::new(|_: &mut Env, _: &Plain| read_csv::<Job>("docs").map(drop));
    let error = study.run_length(1.0).run().unwrap_err().to_string();
    assert!(error.contains("it must be a file"), "{error}");
}

#[derive(Debug, PartialEq, FromCell)]
enum Route {
    WalkIn,
    #[row(name = "999")]
    Ambulance,
}

#[derive(Debug, PartialEq, Row)]
struct Patient {
    case_id: u64,
    r#type: Route,
    #[row(name = "Seen before?")]
    is_known: bool,
    #[row(min = 1)]
    bed: Option<u8>,
    #[row(optional)]
    note: String,
}

#[test]
fn a_row_may_hold_text_choices_and_blanks() {
    let read = |rows: &[u8]| {
        let header = &b"Case ID,Type,seen before?,Bed\n"[..];
        Csv::new().parse::<Patient>([header, rows].concat())
    };
    let patient = |case_id, r#type, is_known, bed| Patient {
        case_id,
        r#type,
        is_known,
        bed,
        note: String::new(),
    };
    let expected = vec![
        patient(u64::MAX, Route::WalkIn, true, Some(12)),
        patient(1500, Route::Ambulance, false, None),
    ];
    let rows = b"18446744073709551615,walk-in,TRUE,12.0\n1.5E+03,999,no,";
    assert_eq!(read(rows), Ok(expected));
    for (row, words) in [
        (&b"1.5,999,no,"[..], "not a whole number"),
        (b"1.23457E+17,999,no,", "lost digits"),
        (b"1,bus,no,", "none of WalkIn, 999"),
        (b"1,caf\xe9,no,", "not UTF-8"),
        (b"1,999,maybe,", "`Seen before?` is \"maybe\""),
        (b"1,999,no,256", "not from 0 to 255"),
        (b"1,999,no,0", "at least 1"),
    ] {
        let error = read(row).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn one_column_is_read_alone_or_from_among_others() {
    #[derive(Row)]
    struct Stay {
        days: f64,
    }

    for text in [
        "days\n1,5\n2",
        "days\n1.5\n2",
        "days,\n1.5,\n2,",
        "\tdays\n0\t1,5\n1\t2",
        "days,ward\n1.5,7\n2,8",
    ] {
        let stays = Csv::new().parse::<Stay>(text).unwrap();
        assert!(stays.iter().map(|it| it.days).eq([1.5, 2.0]), "{text}");
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn any_number_survives_either_decimal_mark(arrival in 0.0..1e12, service in 0.0..1.0) {
        let text = format!("arrival;service\n{arrival};{service:e}");
        assert_eq!(jobs(&text), Ok(vec![[arrival, service]]));
        assert_eq!(jobs(text.replace('.', ",")), Ok(vec![[arrival, service]]));
    }

    #[test]
    fn no_file_panics(bytes in any::<Vec<u8>>(), rows in "[-0-9.,;\"eé\u{feff} \t\r\n]{0,40}") {
        assert!(jobs(bytes).is_err());
        let read = jobs(format!("arrival,service\n{rows}"));
        assert!(read.is_ok() || read.unwrap_err().line().is_some());
    }
}

#[test]
fn the_replay_example_serves_a_trace_and_refuses_one_out_of_order() {
    let replay = |file: &str| {
        let arguments = ["run", "--quiet", "--example", "replay", "--", file];
        let output = Command::new(env!("CARGO"))
            .args(arguments)
            .output()
            .unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        (output.status.success(), out, err)
    };
    let trace = "examples/data/jobs.csv";
    let (is_served, ends, complaint) = replay(trace);
    assert!(is_served, "{complaint}");
    let expected = [
        "job 1 waits 0 and ends at 3",
        "job 2 waits 1 and ends at 4",
        "job 3 waits 2 and ends at 8",
    ];
    assert!(ends.lines().eq(expected), "{ends}");

    let late = concat!(env!("CARGO_TARGET_TMPDIR"), "/late.csv");
    std::fs::write(late, std::fs::read_to_string(trace).unwrap() + "1,1\n").unwrap();
    let (is_served, ends, complaint) = replay(late);
    assert!(!is_served && ends.is_empty());
    let cause = "late.csv, line 5: `arrival` is \"1\", which is out of order";
    assert!(complaint.contains(cause), "{complaint}");
}
