//! The manual tells the truth. Its Rust is run as doctests, from `src/lib.rs`.

use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};
use std::process::Command;

use desim_difftest::toolchain::Toolchain;

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    read_dir(folder).unwrap().map(|it| it.unwrap().path())
}

fn pages() -> impl Iterator<Item = PathBuf> {
    files_in("docs").filter(|it| it.extension().is_some_and(|it| it == "md"))
}

/// The language and the text of each block of code.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.map(|it| it.split_once('\n').unwrap())
}

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

fn has_heading(page: &str, anchor: &str) -> bool {
    let spell = |heading: &str| {
        let text = heading.trim_start_matches('#').trim().to_lowercase();
        text.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "")
            .replace(' ', "-")
    };
    (prose(page).lines()).any(|it| it.starts_with('#') && spell(it) == anchor)
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let page = read_to_string("docs/tutorial.md").unwrap();
    let (toolchain, folder) = (
        Toolchain::new("tutorial").unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let (mut source, mut program, mut runs) = ("", None, 0);
    for (language, text) in blocks(&page) {
        if language.starts_with("rust") {
            source = text;
        } else if language == "console" {
            let (command, shown) = text.split_once('\n').unwrap();
            let arguments = command.split(' ').skip_while(|it| *it != "--").skip(1);
            let built = program.insert(toolchain.compile(source, &[]).unwrap().ok().unwrap());
            let mut run = Command::new(built);
            let output = run.args(arguments).current_dir(&folder).output().unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            let mut rows = printed.lines().map(str::split_whitespace);
            let mut shown = shown.lines().map(str::split_whitespace);
            let is_excerpt = shown.all(|row| rows.any(|it| it.eq(row.clone())));
            assert!(is_excerpt, "`{command}` now prints:\n{printed}");
            runs += 1;
        }
    }
    assert_eq!(runs, 2);
    assert!(folder.path().join("results/report.html").exists());

    // The further questions, with few days to keep them quick.
    let options = page
        .lines()
        .filter_map(|it| it.split_once("? | `")?.1.strip_suffix("` |"));
    let statuses = options.map(|options| {
        let mut run = Command::new(program.as_ref().unwrap());
        run.args(options.split(' ')).current_dir(&folder);
        if !options.contains("--precision") {
            run.args(["--replications", "7"]);
        }
        run.output().unwrap().status.code()
    });
    assert_eq!(statuses.collect::<Vec<_>>(), [Some(0); 4]);
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for path in pages().chain(["README.md", "CHANGELOG.md"].map(PathBuf::from)) {
        let text = prose(&read_to_string(&path).unwrap());
        let outside_code: String = text.split('`').step_by(2).collect();
        let links = outside_code
            .split("](")
            .skip(1)
            .map(|it| it.split(')').next().unwrap());
        for link in links.filter(|it| !it.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => path.clone(),
                _ => path.with_file_name(file),
            };
            let is_there =
                |it: &Path| anchor.is_empty() || has_heading(&read_to_string(it).unwrap(), anchor);
            if !target.exists() || !is_there(&target) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn every_page_and_example_is_listed() {
    let readme = read_to_string("README.md").unwrap();
    for page in pages() {
        let name = page.file_name().unwrap().display();
        assert!(readme.contains(&format!("](docs/{name})")), "{name}");
    }
    let index = read_to_string("docs/examples.md").unwrap();
    for example in files_in("examples").filter(|it| it.is_file() || it.join("main.rs").exists()) {
        let name = example.file_stem().unwrap().display();
        assert!(index.contains(&format!("[`{name}`]")), "{name}");
    }
}
