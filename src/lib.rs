//! Runs the Rust in the README and the manual as doctests.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../", $path))]
            mod $module {}
        )*

        #[cfg(test)]
        const PAGES: &[&str] = &[$($path),*];
    };
}

pages! {
    readme: "README.md",
    coming_from_simpy: "docs/coming-from-simpy.md",
    debugging: "docs/debugging.md",
    errors: "docs/errors.md",
    event_order: "docs/event-order.md",
    extending: "docs/extending.md",
    factory: "docs/factory.md",
    factory_files: "docs/factory-files.md",
    forking: "docs/forking.md",
    generators: "docs/generators.md",
    guide: "docs/guide.md",
    inputs: "docs/inputs.md",
    memory: "docs/memory.md",
    observing: "docs/observing.md",
    process_bodies: "docs/process-bodies.md",
    randomness: "docs/randomness.md",
    simula: "docs/simula.md",
    resources: "docs/resources.md",
    studies: "docs/studies.md",
    study_folders: "docs/study-folders.md",
    statistics: "docs/statistics.md",
    ticking: "docs/ticking.md",
    tutorial: "docs/tutorial.md",
    waits: "docs/waits.md",
}

#[test]
fn every_page_with_rust_in_it_is_listed() {
    for page in std::fs::read_dir("docs").unwrap() {
        let name = page.unwrap().file_name().into_string().unwrap();
        let path = format!("docs/{name}");
        let has_rust = std::fs::read_to_string(&path).is_ok_and(|it| it.contains("```rust"));
        assert!(!has_rust || PAGES.contains(&&*path), "list {path} above");
    }
}
