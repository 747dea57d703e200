#!/bin/sh
# Submits a study's {{ shards }} shards as a job array, and a merge that waits for them.
#
#   sh submit.sh                every shard
#   sh submit.sh --array=2,5    only these, which resume where they stopped
#
# Any other option, such as --time=2:00:00, is passed to sbatch for both jobs.
set -eu
here={{ here }}
# The folder of logs, as a file name pattern of Slurm's.
logs={{ logs }}

indices=1-{{ shards }}
for word; do
    shift
    case $word in
        --array=*) indices=${word#*=} ;;
        -a* | --ar*) echo "error: write the indices as --array=2,5" >&2; exit 2 ;;
        *) set -- "$@" "$word" ;;
    esac
done

array=$(sbatch --parsable --output="$logs/shard-%a-%A.out" "$@" \
    --array="$indices" "$here/shards.sbatch")
array=${array%%;*}
echo "Submitted shards $indices as job $array"

# afterany: a shard with a failed replication is still complete, and the merge names what is not.
# singleton: the shards of an earlier submission, which has the same name, may still be running.
merge=$(sbatch --parsable --output="$logs/merge-%j.out" "$@" \
    --dependency="afterany:$array,singleton" "$here/merge.sbatch")
echo "Submitted the merge as job ${merge%%;*}"
printf 'Their logs will be in %s\n' "$here/logs"
