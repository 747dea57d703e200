//! Calls rustc on a generated crate. Cargo builds only the libraries that it links to.

use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// An error from rustc.
pub struct Complaint {
    pub message: String,
    pub rendered: String,
    /// Every line of the generated crate that it points at, its own first.
    pub lines: Vec<usize>,
}

pub struct Toolchain {
    /// Each library's name and file.
    libraries: Vec<(String, PathBuf)>,
    directory: PathBuf,
}

fn json_lines(output: &[u8]) -> impl Iterator<Item = Value> {
    let lines = output.split(|byte| *byte == b'\n');
    lines.filter_map(|line| serde_json::from_slice(line).ok())
}

impl Toolchain {
    /// Makes a directory under `target` for the crates, which is removed with the toolchain.
    ///
    /// # Errors
    /// Cargo fails, or the directory cannot be made.
    pub fn new(name: &str) -> Result<Self> {
        // Asking for an example too gives the features that the tests have, and so their libraries.
        let output = Command::new(env!("CARGO"))
            .args(["build", "--workspace", "--lib", "--example", "bank"])
            .arg("--message-format=json-render-diagnostics")
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .output()?;
        let library = |artifact: Value| {
            let name = artifact["target"]["name"].as_str()?;
            let file = artifact["filenames"][0].as_str()?;
            matches!(name, "desim_runtime" | "desim_difftest")
                .then(|| (name.to_owned(), PathBuf::from(file)))
        };
        let libraries: Vec<_> = json_lines(&output.stdout).filter_map(library).collect();
        let harness = libraries.iter().find(|it| it.0 == "desim_difftest");
        let Some((_, harness)) = harness.filter(|_| output.status.success()) else {
            return Err(Error::other(String::from_utf8_lossy(&output.stderr)));
        };
        let directory = harness.with_file_name(format!("difftest-{name}-{}", std::process::id()));
        std::fs::create_dir_all(&directory)?;
        Ok(Self {
            libraries,
            directory,
        })
    }

    /// Gives the program, or the errors that stood in its way.
    ///
    /// # Errors
    /// rustc cannot be run, or fails without saying why.
    pub fn compile(
        &self,
        source: &str,
        options: &[&str],
    ) -> Result<std::result::Result<PathBuf, Vec<Complaint>>> {
        let program = self
            .directory
            .join(format!("main{}", std::env::consts::EXE_SUFFIX));
        std::fs::write(self.directory.join("main.rs"), source)?;
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc
            .current_dir(&self.directory)
            .arg("main.rs")
            .arg("-o")
            .arg(&program);
        rustc.args(["--edition=2024", "--error-format=json", "--cap-lints=allow"]);
        rustc.args(options);
        for (name, file) in &self.libraries {
            rustc.arg(format!("--extern={name}={}", file.display()));
        }
        let dependencies = self.directory.with_file_name("deps");
        let output = rustc
            .arg(format!("-Ldependency={}", dependencies.display()))
            .output()?;
        if output.status.success() {
            return Ok(Ok(program));
        }
        let errors = json_lines(&output.stderr).filter(|it| it["level"] != "warning");
        let complaints = complaints(errors);
        if complaints.is_empty() {
            return Err(Error::other(String::from_utf8_lossy(&output.stderr)));
        }
        Ok(Err(complaints))
    }
}

impl Drop for Toolchain {
    fn drop(&mut self) {
        // What is left behind is under `target`, and does no harm.
        let _ = std::fs::remove_dir_all(&self.directory);
    }
}

/// An error in a generic function is followed by a note that points at its caller.
fn complaints(diagnostics: impl Iterator<Item = Value>) -> Vec<Complaint> {
    let mut all = Vec::<Complaint>::new();
    let mut latest = String::new();
    for diagnostic in diagnostics {
        let text = |key: &str| diagnostic[key].as_str().unwrap_or_default().to_owned();
        if diagnostic["level"] == "error" {
            latest = text("message");
        }
        let mut lines = Vec::new();
        collect_lines(&diagnostic, &mut lines);
        if !lines.is_empty() {
            let (message, rendered) = (latest.clone(), text("rendered"));
            all.push(Complaint {
                message,
                rendered,
                lines,
            });
        }
    }
    all
}

fn collect_lines(value: &Value, lines: &mut Vec<usize>) {
    if value["file_name"]
        .as_str()
        .is_some_and(|it| Path::new(it) == Path::new("main.rs"))
    {
        lines.extend(
            value["line_start"]
                .as_u64()
                .and_then(|it| usize::try_from(it).ok()),
        );
    }
    for key in ["spans", "children"] {
        for inner in value[key].as_array().into_iter().flatten() {
            collect_lines(inner, lines);
        }
    }
    if value["expansion"].is_object() {
        collect_lines(&value["expansion"]["span"], lines);
    }
}
