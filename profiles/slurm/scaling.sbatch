#!/bin/bash
# The scaling study. Usage: sbatch profiles/slurm/scaling.sbatch [FLAGS OF scaling.py]
# Threads and GPUs are those of the first node; ranks go up to the tasks of the whole job.
#SBATCH --job-name=optmc-scaling
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=16
#SBATCH --exclusive
#SBATCH --time=30
set -euo pipefail
source profiles/slurm/common.sh

tasks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * SLURM_NTASKS_PER_NODE))}
ranks=$tasks
for ((count = 2; count < tasks; count *= 2)); do
    ranks+=,$count
done

# Each step takes as few nodes as hold its ranks.
profiles/scaling.py --optmc "$optmc" --out "scaling-$SLURM_JOB_ID" --ranks "$ranks" \
    --launcher "${launch[*]} --nodes=1-$SLURM_JOB_NUM_NODES --distribution=block,Pack --ntasks" "$@"
