#!/bin/bash
# A run longer than its time limit: it saves shortly before the limit, and requeues until done.
# Usage: sbatch profiles/slurm/requeue.sbatch --paths 1e15 [FLAGS OF optmc price]
#SBATCH --job-name=optmc-requeue
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=8
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
source profiles/slurm/common.sh

# srun passes the signal on to the ranks, which save and exit with 3.
out_of_time=false
trap 'out_of_time=true; kill -USR1 $! || true' USR1

# A requeued job keeps its id, and so finds its checkpoint, after pre-emption too.
"${launch[@]}" "${price[@]}" --checkpoint "${CHECKPOINT:-optmc-$SLURM_JOB_ID.checkpoint}" "$@" &
wait $! || true # returns early when the signal comes
status=0
wait $! || status=$?

# Exit 3 alone is no reason to requeue: scancel and the cap of --target-error also give it.
if $out_of_time && ((status == 3)); then
    echo "Saved before the time limit; requeueing job $SLURM_JOB_ID." >&2
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
