# shellcheck shell=bash
# What the job files share. They are submitted from the repository's root.

optmc=${OPTMC:-build/release/bin/optmc}
if [[ ! -x $optmc ]]; then
    echo "$optmc is missing: build it with scripts/run.sh, or name the program in OPTMC" >&2
    exit 1
fi

# Since SLURM 22.05, srun does not always inherit --cpus-per-task from sbatch.
# shellcheck disable=SC2034 # the job files use these
launch=(srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
# shellcheck disable=SC2034
price=("$optmc" price --config profiles/headline.ini)
