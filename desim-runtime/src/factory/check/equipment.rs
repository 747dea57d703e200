//! Checking a piece of equipment.

use std::collections::HashSet;

use super::Checked;
use crate::factory::equipment::{Channel, Channels, Equipment};
use crate::factory::layout::{Kind, Tool};
use crate::factory::limits::MOST_CHANNELS;
use crate::factory::origin::require;
use crate::factory::plant::Plant;
use crate::factory::policy::{Pulling, Rule, Timing};

/// `room` is the number of channels that the plant may still have.
pub(super) fn tool(plant: &Plant, equipment: &Equipment, room: &mut usize) -> Checked<Tool> {
    let name = &equipment.name;
    let (kind, usual) = kind(equipment)?;
    let unsaid = equipment
        .batch
        .as_ref()
        .map_or(&name.origin, |it| &it.0.origin)
        .of(Channels::Alike(usual));
    let given = equipment.channels.as_ref().unwrap_or(&unsaid);
    let count = match &given.value {
        Channels::Alike(count) => *count,
        Channels::Listed(channels) => channels.len(),
    };
    require!(given, count > 0, "the equipment {name} has no channels");
    require!(
        given,
        count <= *room,
        "with {name}, the plant has more than {MOST_CHANNELS} channels"
    );
    *room -= count;
    let ports = equipment.ports.as_ref().map_or(usual, |it| it.value);
    if let Some((jobs, _)) = &equipment.batch {
        require!(
            jobs,
            (ports, count) == (usual, usual),
            "{name} takes a batch of {usual}, so it has that many ports and channels"
        );
    }
    let mut reserved = HashSet::new();
    for job in &equipment.reserved_for {
        require!(
            job,
            ports > 0,
            "{name} has unlimited ports, so none need be reserved for {job}"
        );
        require!(
            job,
            reserved.insert(&job.value),
            "{name} is reserved twice for {job}"
        );
        require!(
            job,
            reserved.len() <= ports,
            "{name} has no port left to reserve for {job}"
        );
    }
    equipment
        .extra_time
        .check(format_args!("the extra time of {name}"))?;
    let mut channels = match &given.value {
        Channels::Alike(count) => vec![Channel::default(); *count],
        Channels::Listed(channels) => channels.clone(),
    };
    for channel in &mut channels {
        given
            .origin
            .of(channel.extra_time)
            .check(format_args!("the extra time of a channel of {name}"))?;
        channel.extra_time += equipment.extra_time.value;
        let mut sizes = [channel.batch_size, equipment.batch_size].into_iter();
        channel.batch_size = sizes.find(|&it| it > 0).unwrap_or(u32::MAX);
    }
    if let Some(Timing::Drawn(time)) = &equipment.timing {
        time.check(format_args!("the time of {name}"))?;
    }
    for (state, _) in &equipment.down_times {
        require!(
            state,
            state.is_down(),
            "{name} cannot be down in the state `{}`",
            state.value
        );
    }
    Ok(Tool {
        name: name.value.clone(),
        ports: if ports == 0 { usize::MAX } else { ports },
        channels,
        kind,
        timing: equipment.timing.clone().or_else(|| plant.timing.clone()),
        pulling: equipment.pulling.as_ref().unwrap_or(&plant.pulling).clone(),
        links: Vec::new(),
    })
}

/// Also gives how many ports and channels that kind has, unless it is said.
fn kind(equipment: &Equipment) -> Checked<(Kind, usize)> {
    let name = &equipment.name;
    if let Some(first_step) = &equipment.first_step {
        require!(
            first_step,
            equipment.batch.is_none(),
            "{name} cannot be both batch and pipelined"
        );
        require!(
            first_step,
            equipment.ports.is_some(),
            "{name} is pipelined, so say with `ports` how many jobs may be inside it"
        );
        first_step.check(format_args!("the first step of {name}"))?;
        return Ok((
            Kind::Pipelined {
                first_step: first_step.value,
            },
            1,
        ));
    }
    let Some((jobs, max_wait)) = &equipment.batch else {
        return Ok((Kind::Standard, 1));
    };
    require!(
        jobs,
        jobs.value > 0,
        "{name} needs a batch of 1 job or more"
    );
    require!(
        max_wait,
        max_wait.value >= 0.0,
        "{name} cannot have the maximum wait {}",
        max_wait.value
    );
    Ok((
        Kind::Batch {
            max_wait: max_wait.value,
        },
        jobs.value,
    ))
}

/// Is equal for tools that put any jobs in the same order.
pub(super) fn queue_order(tool: &Tool, index: usize) -> (Rule, Option<usize>, u32, u64) {
    match tool.pulling {
        Pulling::Rule(rule @ Rule::ShortestTime) => {
            let (own, first) = (tool.timing.is_some().then_some(index), tool.channels[0]);
            (rule, own, first.batch_size, first.extra_time.to_bits())
        }
        _ => (tool.rule(), None, 0, 0),
    }
}
