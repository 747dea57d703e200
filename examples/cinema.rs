//! One box office sells seats for three films. When a film sells out, all who queue for it leave.
//!
//! It shows shared state, and one event that many processes race against. Times are in minutes.

use desim_runtime::prelude::*;

const TITLES: [&str; 3] = ["The Long Wait", "Deadlock", "Last In, First Out"];
const SEATS: u32 = 50;
const MEAN_GAP: f64 = 0.5;
const CLOSING_TIME: f64 = 120.0;

#[derive(Clone)]
struct Film {
    seats: u32,
    /// Its value is the time.
    sold_out: Event<f64>,
    turned_away: u32,
}

#[process]
fn party(env: &mut Env, film: Shared<Film>, size: u32, box_office: Resource) {
    with_!(turn = box_office.request(), {
        let (served, _) = yield_!(turn | env[film].sold_out);
        if served.is_none() {
            env[film].turned_away += 1;
        } else if env[film].seats < size {
            yield_!(timeout(0.5));
        } else {
            env[film].seats -= size;
            // A single seat is not worth selling.
            if env[film].seats < 2 {
                env[film].seats = 0;
                env[film].sold_out.succeed(env, env.now());
            }
            yield_!(timeout(1.0));
        }
    });
}

#[process]
fn street(env: &mut Env, films: [Shared<Film>; 3], box_office: Resource) {
    loop {
        yield_!(timeout(env.exp(MEAN_GAP)));
        let (film, size) = (env.choose(&films), env.uniform(1..=6));
        if env[film].seats > 0 {
            env.process(party(film, size, box_office));
        }
    }
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let box_office = Resource::new(&mut env, 1);
    let films = TITLES.map(|_| {
        let film = Film {
            seats: SEATS,
            sold_out: env.event(),
            turned_away: 0,
        };
        env.shared(film)
    });
    env.process(street(films, box_office));
    env.run_until(CLOSING_TIME)?;
    for (title, film) in TITLES.into_iter().zip(films) {
        if let Some(Ok(time)) = env[film].sold_out.outcome(&mut env) {
            let parties = env[film].turned_away;
            println!("\"{title}\" sold out after {time:.1} min; parties turned away: {parties}");
        }
    }
    Ok(())
}
