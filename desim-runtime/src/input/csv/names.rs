//! Names as people type them.

/// Whether two names differ at most in letter case, spaces and punctuation.
pub(super) fn same_name(one: &str, other: &str) -> bool {
    fn essence(name: &str) -> impl Iterator<Item = char> {
        let is_filler = |it: &char| it.is_whitespace() || "_-.,;:|#\"()（）[]".contains(*it);
        let letters = name.chars().filter(move |it| !is_filler(it));
        letters.flat_map(char::to_lowercase)
    }
    one == other || essence(one).next().is_some() && essence(one).eq(essence(other))
}
