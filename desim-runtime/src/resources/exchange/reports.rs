//! What a store or a container tells observers.

use std::any::Any;

use super::{Exchange, Stock};
use crate::kernel::env::Env;
use crate::kernel::facility::Side;
use crate::kernel::observer::happening::Happening;
use crate::kernel::shared::Shared;

impl<S: Stock> Exchange<S> {
    fn transfer<'a>(
        me: Shared<Self>,
        side: Side,
        asked: &dyn Any,
        moved: &'a dyn Any,
    ) -> Happening<'a> {
        Happening::transfer(side, S::amount(asked))
            .about(me)
            .item(moved)
    }

    /// Comes before a put that does not wait.
    #[inline]
    #[track_caller]
    pub(super) fn report_put_now(env: &Env, me: Shared<Self>, item: &S::Item) {
        env.report(move || Self::transfer(me, Side::Puts, item, item));
    }

    /// Comes before a waiting request is tried, since a put's item is out of reach afterwards.
    #[cold]
    #[inline(never)]
    pub(super) fn report_attempt(
        env: &mut Env,
        me: Shared<Self>,
        side: Side,
        ticket: u32,
    ) -> &mut Self {
        env.report_counters(me);
        let Self { stock, puts, .. } = &env[me];
        if side == Side::Puts
            && let Some(item) = &puts[ticket].item
            && stock.has_room_for(item)
        {
            let process = env.process_of(puts[ticket].waiter);
            env.report(|| Self::transfer(me, side, item, item).process(process));
        }
        &mut env[me]
    }

    /// Comes after a waiting get has been tried.
    #[cold]
    #[inline(never)]
    pub(super) fn report_get(env: &Env, me: Shared<Self>, ticket: u32) {
        let getter = &env[me].gets[ticket];
        if let Some(got) = &getter.got {
            let process = env.process_of(getter.waiter);
            env.report(|| Self::transfer(me, Side::Gets, &getter.want, got).process(process));
        }
    }

    /// Comes before a get is withdrawn. If it had been granted, that is a put.
    pub(super) fn report_return(env: &Env, me: Shared<Self>, ticket: u32) {
        let getter = &env[me].gets[ticket];
        if let Some(got) = &getter.got {
            env.report(|| Self::transfer(me, Side::Puts, &getter.want, got).text("given back"));
        }
    }

    pub(super) fn show_counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        show("level", self.stock.level());
        show("waiting gets", self.gets.len() as f64);
        show("waiting puts", self.puts.len() as f64);
    }
}
