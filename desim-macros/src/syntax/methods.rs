//! What the names of std's methods, and our own, suggest.
//!
//! A name is only ever a hint. Where a model's own method of that name does something else, the
//! generated code fails to compile; it does not take on another meaning.

use proc_macro2::Ident;

/// Whether a name is in a list that is separated by spaces.
pub fn is_in(name: &Ident, names: &str) -> bool {
    let name = name.to_string();
    names.split(' ').any(|it| it == name)
}

/// Takes `&self`.
pub fn only_reads(name: &Ident) -> bool {
    is_in(
        name,
        "len is_empty clone iter contains contains_key to_string to_owned to_vec as_str as_slice \
         as_ref as_bytes chars bytes keys values front back first is_some is_none is_ok is_err \
         starts_with ends_with to_lowercase to_uppercase",
    )
}

/// Takes `&mut self`.
pub fn mutates(name: &Ident) -> bool {
    is_in(
        name,
        "push push_back push_front push_str pop pop_back pop_front insert remove swap_remove clear \
         extend extend_from_slice append retain sort sort_by sort_by_key sort_unstable truncate \
         iter_mut get_mut last_mut as_mut entry drain next resize dedup replace get_or_insert \
         get_or_insert_with",
    )
}

/// Puts an item in a collection.
pub fn adds_item(name: &Ident) -> bool {
    is_in(name, "push push_back push_front insert")
}

/// Takes `&mut self`, and is not a name that builders or states give to a method that takes `self`.
pub fn always_borrows(name: &Ident) -> bool {
    mutates(name) && !is_in(name, "next append insert")
}

/// Always takes `self`, through a blanket trait.
pub fn consumes(name: &Ident) -> bool {
    is_in(name, "into try_into interruptible fallible")
}

/// Takes `self` on std's types. For a field that is safe to assume, as it is checked.
pub fn consumes_fields(name: &Ident) -> bool {
    surely_consumes_fields(name) || is_in(name, "map expect")
}

/// The same, for the names that no type gives another meaning.
pub fn surely_consumes_fields(name: &Ident) -> bool {
    name.to_string().starts_with("into_")
        || is_in(
            name,
            "unwrap unwrap_or unwrap_or_default unwrap_or_else map_or map_or_else and_then ok_or \
             ok_or_else is_some_and is_none_or",
        )
}

/// Makes one iterator from another.
pub fn is_lazy_adapter(name: &Ident) -> bool {
    is_in(
        name,
        "map filter filter_map flat_map flatten enumerate zip rev skip skip_while take take_while \
         map_while step_by chain cloned copied peekable scan cycle fuse inspect into_iter",
    )
}

/// The same, with some of the very items that the first has.
pub fn keeps_items(name: &Ident) -> bool {
    is_in(name, "filter rev skip skip_while take take_while step_by")
}

/// Gives one of an iterator's items.
pub fn picks_item(name: &Ident) -> bool {
    is_in(
        name,
        "min max min_by max_by min_by_key max_by_key find last next nth",
    )
}

/// Advances an iterator through `&mut self`.
pub fn advances(name: &Ident) -> bool {
    is_in(
        name,
        "next next_back nth find find_map any all position rposition peek",
    )
}

/// Gives an iterator that borrows from its receiver, if that is one of std's collections.
pub fn lends_iterator(name: &Ident) -> bool {
    is_in(
        name,
        "iter iter_mut keys values values_mut drain chars char_indices bytes lines windows chunks \
         split splitn rsplit split_terminator split_whitespace chunks_exact chunks_mut range",
    )
}

/// Gives anything that borrows from its receiver, if that is one of std's collections or cells.
pub fn lends(name: &Ident) -> bool {
    lends_iterator(name)
        || is_in(
            name,
            "as_str as_slice as_mut_slice as_bytes entry borrow borrow_mut lock first last front \
             back get peek first_mut last_mut front_mut back_mut get_mut as_ref as_mut as_deref trim",
        )
}

/// Gives what an `Option` or a `Result` holds.
pub fn unwraps(name: &Ident) -> bool {
    is_in(name, "unwrap expect")
}

/// Which of std's types take `self` for a method of this name. The runtime has a probe for each.
pub fn family(name: &Ident) -> &'static str {
    if name == "into_iter" {
        "iterable"
    } else if is_in(name, "max min clamp") {
        "ordered"
    } else if is_in(
        name,
        "map filter flatten zip inspect cloned copied unwrap expect unwrap_or unwrap_or_else \
         unwrap_or_default map_or map_or_else map_err and and_then or or_else ok err ok_or \
         ok_or_else is_some_and is_none_or is_ok_and is_err_and",
    ) {
        "combinator"
    } else if is_lazy_adapter(name)
        || is_in(
            name,
            "collect count sum product fold reduce last for_each partition unzip max_by \
             max_by_key min_by min_by_key eq ne lt le gt ge cmp partial_cmp is_sorted",
        )
    {
        "adapter"
    } else {
        "other"
    }
}

/// A method of `Env` that leaves shared state as it is.
pub fn leaves_state_alone(name: &Ident) -> bool {
    is_in(
        name,
        "now exp normal uniform chance sample choose active_process peek",
    ) || makes_handle(name)
}

/// A method of a handle that takes `&Env`.
pub fn only_reads_env(name: &Ident) -> bool {
    is_in(
        name,
        "len is_empty count queue_len level is_open is_granted is_triggered is_processed is_alive",
    )
}

/// A method of `Env` that makes something, and gives the active process a claim on it.
pub fn makes_handle(name: &Ident) -> bool {
    is_in(
        name,
        "process passive event event_no_fork timer timer_at call_after shared shared_no_fork",
    )
}

/// A method of a handle that gives the same handle back.
pub fn returns_handle(name: &Ident) -> bool {
    is_in(name, "named indexed defuse")
}

/// A method of a handle that keeps no copy of it.
pub fn only_uses_handle(name: &Ident) -> bool {
    is_in(
        name,
        "succeed succeed_as fail trigger is_triggered is_processed outcome on_processed is_alive \
         interrupt interrupt_with cancel move_to due name",
    )
}
