#!/bin/sh
#SBATCH --job-name={{ name }}
#SBATCH --nodes=1
#SBATCH --ntasks=1
{%- if let Some(threads) = threads %}
#SBATCH --cpus-per-task={{ threads }}
{%- endif %}
{%- if let Some(shards) = shards %}
#SBATCH --array=1-{{ shards }}
{%- endif %}
set -eu

# The study's paths are relative to this.
cd {{ start }}
{%- if shards.is_some() %}
# The number of shards is written out, since Slurm would count only those that are resubmitted.
{%- endif %}
exec {{ command }} \
    --threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}" \
{%- if let Some(shards) = shards %}
    --shard "$SLURM_ARRAY_TASK_ID/{{ shards }}"
{%- else %}
    --merge
{%- endif %}
