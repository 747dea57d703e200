//! A small borrow checker, which says what a body may do with its locals at each point.

use super::{Type, Writer};

/// So few that shadowing is common.
const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// Which locals surely have a value. `None` where control cannot arrive.
pub type Flow = Option<Vec<bool>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lock {
    Free,
    Shared,
    Unique,
    /// Part of it has moved, and the template in hand uses the rest.
    Split,
}

#[derive(Clone)]
pub struct Local {
    pub name: &'static str,
    pub ty: Type,
    pub is_mutable: bool,
    pub lock: Lock,
    /// Code that is yet to be written names it, so it must not be shadowed.
    pub is_pinned: bool,
}

#[derive(Clone, PartialEq)]
pub enum Construct {
    /// With which locals must have a value at its head.
    Loop(Vec<bool>),
    Block,
    Try,
}

/// Something that control can leave early.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Target {
    pub construct: Construct,
    pub label: String,
    /// The type of the value that it is left with.
    pub ty: Type,
    /// How many locals are declared outside it.
    pub depth: usize,
    pub exit: Flow,
    /// Whether a jump names it.
    pub is_named: bool,
    /// The code in hand is bound to leave it, so never goes round it again.
    pub is_sealed: bool,
    /// The code in hand is its condition, where a jump needs a label.
    pub is_in_head: bool,
    /// This round has used up some fuel, so a `continue` cannot go on for ever.
    pub has_paid: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub locals: Vec<Local>,
    pub flow: Flow,
    pub targets: Vec<Target>,
    /// In code that may not yield, how many locals were declared before it.
    pub quiet_from: Option<usize>,
    /// Inside a closure that returns a number, how many targets are out of its reach.
    pub calm_from: Option<usize>,
}

pub fn join(first: Flow, second: Flow) -> Flow {
    match (first, second) {
        (Some(first), Some(second)) => {
            Some(first.iter().zip(second).map(|it| *it.0 && it.1).collect())
        }
        (first, second) => first.or(second),
    }
}

impl Scope {
    pub fn is_live(&self, local: usize) -> bool {
        self.flow.as_ref().is_some_and(|live| live[local])
    }

    pub fn set_live(&mut self, local: usize, is_live: bool) {
        if let Some(live) = &mut self.flow {
            live[local] = is_live;
        }
    }

    pub fn declare(&mut self, local: Local, is_live: bool) {
        self.locals.push(local);
        if let Some(live) = &mut self.flow {
            live.push(is_live);
        }
    }

    pub fn truncate(&mut self, depth: usize) {
        self.locals.truncate(depth);
        if let Some(live) = &mut self.flow {
            live.truncate(depth);
        }
    }

    /// The flow of the first `depth` locals.
    pub fn flow_outside(&self, depth: usize) -> Flow {
        self.flow.as_ref().map(|live| live[..depth].to_vec())
    }

    /// Notes that control may go from here to the end of a target.
    pub fn leave(&mut self, target: usize) {
        let flow = self.flow_outside(self.targets[target].depth);
        let target = &mut self.targets[target];
        target.exit = join(target.exit.take(), flow);
    }

    /// No borrow is used after a yield, or after anything has changed.
    pub fn end_borrows(&mut self) {
        for local in 0..self.locals.len() {
            if self.locals[local].ty.borrows() {
                self.set_live(local, false);
            }
        }
    }

    pub fn consume(&mut self, local: usize) {
        if !self.locals[local].ty.is_copy() {
            self.set_live(local, false);
            self.end_borrows();
        }
    }

    fn is_visible(&self, local: usize) -> bool {
        let name = self.locals[local].name;
        self.locals[local + 1..].iter().all(|it| it.name != name)
    }

    /// Whether a loop may come round to where the local is needed again.
    fn is_outside_loop(&self, local: usize) -> bool {
        let repeats = |it: &Target| matches!(it.construct, Construct::Loop(_)) && !it.is_sealed;
        self.targets
            .iter()
            .any(|it| repeats(it) && local < it.depth)
    }

    pub fn can_read(&self, local: usize) -> bool {
        let it = &self.locals[local];
        let is_in_loop = |target: &Target| {
            matches!(target.construct, Construct::Loop(_)) && local < target.depth
        };
        self.is_visible(local)
            && self.is_live(local)
            && it.lock < Lock::Unique
            && !(it.ty.borrows() && self.targets.iter().any(is_in_loop))
    }

    pub fn can_assign(&self, local: usize) -> bool {
        let it = &self.locals[local];
        self.is_visible(local) && it.is_mutable && it.lock == Lock::Free && it.ty.is_nameable()
    }

    pub fn can_write(&self, local: usize) -> bool {
        self.can_read(local) && self.can_assign(local)
    }

    /// Inside a loop, only a local that can be given a new value before the next round.
    pub fn can_move(&self, local: usize) -> bool {
        let it = &self.locals[local];
        let is_free =
            it.lock == Lock::Free && (!self.is_outside_loop(local) || self.can_assign(local));
        self.can_read(local) && (it.ty.is_copy() || is_free)
    }

    /// Whether what is left of the local after a partial move would cross no yield.
    pub fn can_split(&self, local: usize) -> bool {
        self.quiet_from.is_some_and(|first| local >= first)
    }

    /// The locals that must be assigned before a loop goes round again.
    pub fn owed(&self, target: usize) -> Vec<usize> {
        let Construct::Loop(head) = &self.targets[target].construct else {
            return Vec::new();
        };
        let is_owed = |&it: &usize| head[it] && !self.is_live(it) && !self.locals[it].ty.borrows();
        (0..head.len()).filter(is_owed).collect()
    }

    pub fn locks(&self) -> Vec<Lock> {
        self.locals.iter().map(|it| it.lock).collect()
    }

    pub fn unlock(&mut self, locks: Vec<Lock>) {
        for (local, lock) in self.locals.iter_mut().zip(locks) {
            local.lock = lock;
        }
    }

    pub fn lock(&mut self, local: usize, lock: Lock) {
        self.locals[local].lock = self.locals[local].lock.max(lock);
    }
}

impl Writer {
    /// A local of this type, or of any that can be printed, that passes a test.
    pub(super) fn local(
        &mut self,
        ty: Option<Type>,
        test: impl Fn(&Scope, usize) -> bool,
    ) -> Option<usize> {
        let scope = &self.scope;
        let fits = |it: Type| ty.map_or(it.is_nameable(), |ty| ty == it);
        let found: Vec<_> = (0..scope.locals.len())
            .filter(|&it| fits(scope.locals[it].ty) && test(scope, it))
            .collect();
        self.dice.pick(&found)
    }

    /// A local to be declared together with `others`.
    pub(super) fn invent(&mut self, ty: Type, others: &[Local]) -> Local {
        let scope = &self.scope;
        let is_needed = |local: usize| {
            let it = &scope.locals[local];
            let is_in_loop = scope.targets.iter().any(|target| local < target.depth);
            it.is_pinned || (it.is_mutable && is_in_loop && !scope.is_live(local))
        };
        let is_free = |name: &&str| {
            others.iter().all(|it| it.name != *name)
                && !(0..scope.locals.len())
                    .any(|it| scope.locals[it].name == *name && is_needed(it))
        };
        let names: Vec<_> = NAMES.into_iter().filter(is_free).collect();
        let spare = ["p", "q", "r"][others.len() % 3];
        Local {
            name: self.dice.pick(&names).unwrap_or(spare),
            ty,
            is_mutable: !names.is_empty() && ty.is_nameable() && self.dice.percent(55),
            lock: Lock::Free,
            is_pinned: false,
        }
    }
}

impl Local {
    pub fn binding(&self) -> String {
        format!("{}{}", if self.is_mutable { "mut " } else { "" }, self.name)
    }
}
