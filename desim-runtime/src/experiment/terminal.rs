//! What a study program writes to standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::error::{Result, StudyError, StudyErrorKind};

/// It draws on standard error, and only if that is a terminal. After Ctrl-C it stays there.
pub(super) fn progress_bar(can_resume: bool) -> ProgressBar {
    let template = "{wide_bar} {human_pos}/{human_len} runs, {eta} left{msg}";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let advice = if can_resume {
        "; if stopped, --resume carries on"
    } else {
        ""
    };
    ProgressBar::new(0).with_style(style).with_message(advice)
}

/// Does `work`, and calls `remark` once if the bar stands still for a whole `patience`.
pub(super) fn watching<T>(
    bar: &ProgressBar,
    patience: Duration,
    remark: impl FnOnce() + Send,
    work: impl FnOnce() -> T,
) -> T {
    let (working, end) = channel::<()>();
    let watch = move || {
        let mut position = bar.position();
        while end.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) && !bar.is_finished() {
            if std::mem::replace(&mut position, bar.position()) == position {
                return bar.suspend(remark);
            }
        }
    };
    thread::scope(|scope| {
        let _working = working;
        // If the system has no thread to spare, only the remark is lost.
        let _ = thread::Builder::new().spawn_scoped(scope, watch);
        work()
    })
}

/// A reader that has gone away, as `head` does, is no error.
pub(super) fn say(text: impl Display) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => Err(StudyError::new(
            StudyErrorKind::Io,
            format!("cannot print the results: {why}"),
        )),
        _ => Ok(()),
    }
}

/// Unlike `eprintln!`, it does not panic when its reader has gone or its disk is full.
pub(super) fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

#[test]
fn work_that_stands_still_gets_a_remark_and_quick_work_none() {
    let (bar, (remark, heard)) = (ProgressBar::hidden(), channel());
    let remark = || remark.send(()).unwrap();
    watching(&bar, Duration::MAX, remark, || ());
    assert!(heard.try_recv().is_err());
    assert!(watching(&bar, Duration::ZERO, remark, || heard.recv()).is_ok());
}
